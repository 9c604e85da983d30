"""Each caller against the usual voice of their account."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np

from twowire.collection.archive import Notes
from twowire.collection.decisions import ACCOUNT_ANSWERS
from twowire.errors import InputError
from twowire.index.archive import IndexArchive
from twowire.index.calls.ageing import CallDates
from twowire.index.calls.metadata import call_namer, column_of, values_of
from twowire.index.calls.replays import replay_notes
from twowire.index.calls.scope import Scope
from twowire.index.catalogue.hashes import Alert
from twowire.index.catalogue.records import SEPARATOR
from twowire.index.directory import IndexDir
from twowire.index.marks.verdicts import Spot, Verdicts
from twowire.index.results.alerts import Place, alert_of
from twowire.index.results.budget import DEFERRED, Budget
from twowire.index.results.search import MARKS, UNSCORED, Search
from twowire.io.log import warn
from twowire.reports.wording import IMPLIED, count, joined

ORDER = "different", "unsure", DEFERRED, "same", "first", UNSCORED
ALERTS = "different", "unsure"


class Caller(NamedTuple):
    """A line of accounts.csv. The `probability` is that of the usual voice, or NaN with nothing to compare.

    `listed` names the people on the list who are in the call. A `different` or an `unsure` has the id of its `alert`.
    """

    file: str
    account: str
    decision: str
    probability: float
    score: float
    metadata: Mapping[str, str]
    listed: str
    note: str
    alert: str = ""


def account_column(index: IndexDir, given: str) -> str:
    if not (column := column_of(index, "account", given)):
        raise InputError(
            f"{index.given}: its calls have no column 'account'; name the column with --account-column, "
            "or index them again with --metadata"
        )
    return column


class Judged(NamedTuple):
    """A file's `side` against its account's usual voice, which is also the side `usual_side` of the file `usual`.

    The side is -1 if the caller speaks only in other files of the call. The probability is the sound's alone. Where
    the decision is a `mark`'s, or is deferred, the sound's own is kept `by_sound`.
    """

    account: str
    file: int
    decision: str
    probability: float = math.nan
    score: float = math.nan
    side: int = 0
    usual: int = -1
    usual_side: int = 0
    by_sound: str = ""
    mark: str = ""


class Accounts:
    """Judges the calls of every account, or `only` of one, and keeps those added `since` a time.

    With a reader's `place`, it keeps only the alerts that are new to them. Use it while `reading`.
    """

    def __init__(
        self,
        archive: IndexArchive,
        since: float = 0,
        column: str = "",
        place: Place | None = None,
        alerts_per_day: int | None = None,
        only: str = "",
    ) -> None:
        self.index = index = archive.index
        self.scope, self.column, self.place = Scope(since), account_column(index, column), place
        self.scale, self.budget, self.notes = archive.scale, Budget(index, alerts_per_day), replay_notes(index)
        self._calls, self._analyses = dict[int, int](), dict[int, int]()  # by file: its call's name, and its analysis
        judged, wanted = self._judge(archive, verdicts := Verdicts(index), only)
        judged = self._with_marks(judged, verdicts) if verdicts or verdicts.of_accounts else judged
        self.listed = defaultdict[int, dict[str, int]](dict)  # by file, the side of each listed person in it
        if not only and index.people.has_sought():
            callers = {(each.file, each.side) for each in judged if each.decision == "same"}
            for number, side, name, is_agent in Search(index, None, self.scope, max_rows=1).matches():
                if not is_agent or (number, side) in callers:
                    self.listed[number][name] = side
        judged = sorted(self._within_budget([each for each in judged if each.file in wanted]), key=self._urgency)
        judged = [each for each in judged if self._is_new(each, place)] if place else judged
        self.deferred = list({self._call(x): 1 - x.probability for x in judged if x.decision == DEFERRED}.values())
        self.judged = [each for each in judged if not (place and each.decision == DEFERRED)]

    def rows(self) -> Iterator[Caller]:
        """Yield the callers, beginning with the listed ones, and then those least like their account's usual voice."""
        for each in self.judged:
            file, deferral = self.index.files.numbered(each.file), f"{each.by_sound}, but beyond the day's alerts"
            note = joined(each.mark, deferral * (each.decision == DEFERRED), self.notes.get(each.file, ""))
            chance = float(each.decision == "same") if each.mark else each.probability
            own = file.name, each.account, each.decision, chance, each.score, file.metadata
            alert = self._alert(each).id if {each.decision, each.by_sound} & {*ALERTS} else ""
            yield Caller(*own, SEPARATOR.join(self.listed.get(each.file, ())), note, alert)

    def count(self) -> Counter[str]:
        """Count the calls that have each decision, and under "listed" those of listed people. Parts count once."""
        calls = {self._call(each): each for each in reversed(self.judged)}.values()
        return Counter([each.decision for each in calls] + ["listed" for each in calls if each.file in self.listed])

    def _judge(self, archive: IndexArchive, verdicts: Verdicts, only: str) -> tuple[list[Judged], set[int]]:
        """Return what the sound says of every account that has a wanted file, and the numbers of those files."""
        dates, call_of = CallDates(self.index), call_namer(self.index)
        calls, judged, wanted, bare = defaultdict(list), [], set(), 0
        for file in self.index.files.having(self.column, only) if only else self.index.files.all():
            accounts, number = [only] if only else values_of(file.metadata.get(self.column)), file.id or 0
            if file.added >= self.scope.since:
                wanted.add(number)
                bare += not accounts
            for account in accounts:
                if file.call:
                    calls[account].append((dates.best_guess(file), file.name, number))
                    self._calls[number], self._analyses[number] = hash(call_of(file)), file.call
                else:
                    judged.append(Judged(account, number, UNSCORED))
        if bare:
            warn(f"Left out {count(bare, 'file')} with nothing under '{self.column}'")
        names = [name for name, own in calls.items() if any(file in wanted for *_, file in own)]
        histories = [[file for *_, file in sorted(calls[name])] for name in names]
        marks = {
            (place, file): verdicts.of_accounts[key]
            for place, name in enumerate(names if verdicts.of_accounts else ())
            for file in histories[place]
            if (key := (name, self._analyses[file])) in verdicts.of_accounts
        }
        found = archive.check_accounts(histories, archive.batches, Notes(self._calls, self.notes, marks=marks))
        for account, number, answer, probability, score, *sides in found.tolist():
            said = ACCOUNT_ANSWERS[answer], round(probability, 4), round(score, 4)
            judged.append(Judged(names[account], number, *said, *sides))
        return judged, wanted

    def _with_marks(self, judged: Sequence[Judged], verdicts: Verdicts) -> list[Judged]:
        """A mark on one file holds for its whole call. Marks on other pages may settle a call too."""
        holders, settled = defaultdict[str, set[Spot]](set), dict[tuple[str, int], tuple[bool, str]]()
        analysed = [(each, self._analyses[each.file]) for each in judged if each.file in self._analyses]
        for each, call in analysed:
            if (mark := verdicts.of_accounts.get((each.account, call))) is not None:
                settled[self._call(each)] = mark, MARKS[1 + mark]
            if each.decision == "same" if mark is None else mark:
                holders[each.account].add((call, each.side))
            if each.usual >= 0:
                holders[each.account].add((self._analyses[each.usual], each.usual_side))
        for each, call in analysed:
            if (mark := verdicts.belongs((call, each.side), holders[each.account])) is not None:
                settled.setdefault(self._call(each), (mark, IMPLIED[mark]))
        return [
            each._replace(decision="same" if own[0] else "different", by_sound=each.decision, mark=own[1])
            if (own := settled.get(self._call(each)))
            else each
            for each in judged
        ]

    def _within_budget(self, judged: list[Judged]) -> list[Judged]:
        places = [n for n, each in enumerate(judged) if {each.decision, each.by_sound} & {*ALERTS}]
        alerts = [judged[place] for place in places]
        unlikeness, is_marked = np.array([-x.score for x in alerts]), np.array([bool(x.mark) for x in alerts], bool)
        is_deferred = self.budget.defers([x.file for x in alerts], unlikeness, is_marked, [*map(self._call, alerts)])
        for place in compress(places, is_deferred):
            judged[place] = judged[place]._replace(decision=DEFERRED, by_sound=judged[place].decision)
        return judged

    def _is_new(self, each: Judged, place: Place) -> bool:
        if each.decision == DEFERRED:
            return not place.has_shown(self._alert(each))
        is_open = each.decision in ALERTS and each.mark not in MARKS[1:]
        return is_open and place.shows(self._alert(each), each.decision == "different")

    def _call(self, each: Judged) -> tuple[str, int]:
        return each.account, self._calls.get(each.file, each.file)

    def _alert(self, each: Judged) -> Alert:
        return alert_of(self.index, "account", each.account, self.index.files.numbered(each.file).digest)

    def _urgency(self, each: Judged) -> tuple[bool, int, float, str, int]:
        score = 0 if math.isnan(each.score) else each.score
        return each.file not in self.listed, ORDER.index(each.decision), score, each.account, each.file
