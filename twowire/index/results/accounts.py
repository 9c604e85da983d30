"""Each caller against the usual voice of their account."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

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
from twowire.index.results.alerts import Place, alert_of
from twowire.index.results.search import UNSCORED, Search
from twowire.io.log import warn
from twowire.reports.wording import count

ORDER = "different", "unsure", "same", "first", UNSCORED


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

    The side is -1 if the caller speaks only in other files of the call.
    """

    account: str
    file: int
    decision: str
    probability: float = math.nan
    score: float = math.nan
    side: int = 0
    usual: int = -1
    usual_side: int = 0


class Accounts:
    """Judges every call that has an account, and keeps those added `since` a time. Use it while `reading`.

    With a reader's `place`, it keeps only the alerts that are new to them.
    """

    def __init__(self, archive: IndexArchive, since: float = 0, column: str = "", place: Place | None = None) -> None:
        self.index = index = archive.index
        self.scope, self.column = Scope(since), account_column(index, column)
        dates, calls, judged, wanted, bare = CallDates(index), defaultdict(list), [], set(), 0
        call_of, self._calls, self.notes = call_namer(index), dict[int, int](), replay_notes(index)
        for file in index.files.all():
            accounts, number = values_of(file.metadata.get(self.column)), file.id or 0
            if file.added >= since:
                wanted.add(number)
                bare += not accounts
            for account in accounts:
                if file.call:
                    calls[account].append((dates.best_guess(file), file.name, number))
                    self._calls[number] = hash(call_of(file))
                else:
                    judged.append(Judged(account, number, UNSCORED))
        if bare:
            warn(f"Left out {count(bare, 'file')} with nothing under '{self.column}'")
        names = [name for name, own in calls.items() if any(file in wanted for *_, file in own)]
        histories = [[file for *_, file in sorted(calls[name])] for name in names]
        found = archive.check_accounts(histories, archive.batches, Notes(self._calls, self.notes))
        for account, number, answer, probability, score, *sides in found.tolist():
            said = ACCOUNT_ANSWERS[answer], round(probability, 4), round(score, 4)
            judged.append(Judged(names[account], number, *said, *sides))
        self.listed = defaultdict[int, dict[str, int]](dict)  # by file, the side of each listed person in it
        if any(person.choice.voices and not person.ignored for person in index.people.all()):
            callers = {(each.file, each.side) for each in judged if each.decision == "same"}
            for number, side, name, is_agent in Search(index, None, self.scope, max_rows=1).matches():
                if not is_agent or (number, side) in callers:
                    self.listed[number][name] = side
        self.judged = sorted((each for each in judged if each.file in wanted), key=self._urgency)
        self.place = place
        if place:
            alerts = ((each, self._alert(each)) for each in self.judged)
            self.judged = [x for x, alert in alerts if alert and place.shows(alert, x.decision == "different")]

    def rows(self) -> Iterator[Caller]:
        """Yield the callers, beginning with the listed ones, and then those least like their account's usual voice."""
        for each in self.judged:
            file = self.index.files.numbered(each.file)
            said = SEPARATOR.join(self.listed.get(each.file, ())), self.notes.get(each.file, "")
            own = file.name, each.account, each.decision, each.probability, each.score, file.metadata
            yield Caller(*own, *said, alert.id if (alert := self._alert(each)) else "")

    def count(self) -> Counter[str]:
        """Count the calls that have each decision, and under "listed" those of listed people. Parts count once."""
        calls = {(each.account, self._calls.get(each.file, each.file)): each for each in reversed(self.judged)}.values()
        return Counter([each.decision for each in calls] + ["listed" for each in calls if each.file in self.listed])

    def _alert(self, each: Judged) -> Alert | None:
        if each.decision not in ("different", "unsure"):
            return None
        return alert_of(self.index, "account", each.account, self.index.files.numbered(each.file).digest)

    def _urgency(self, each: Judged) -> tuple[bool, int, float, str, int]:
        score = 0 if math.isnan(each.score) else each.score
        return each.file not in self.listed, ORDER.index(each.decision), score, each.account, each.file
