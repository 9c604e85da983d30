"""One call against an index's list, and against the usual voice of its account."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from math import nan
from pathlib import Path
from types import MappingProxyType
from typing import NamedTuple, cast

import numpy as np

from twowire.analysis.together import analyse_together
from twowire.diarization.repeats import Repeats
from twowire.diarization.replays import Replay
from twowire.enrollment.sides import Call, Side
from twowire.errors import InputError, blame
from twowire.evaluation.detection import DecisionOptions
from twowire.index.archive import Archives
from twowire.index.calls.conditions import opt_out_test
from twowire.index.calls.fingerprints import read_repeats
from twowire.index.calls.metadata import column_of
from twowire.index.checks.holder import History
from twowire.index.directory import IndexDir
from twowire.index.results.accounts import account_column
from twowire.index.results.search import UNSCORED, read_sought
from twowire.io.audio.decoders import Block
from twowire.io.kaldi.sources import Hints, Source, parse_channel
from twowire.reports.wording import call_problem, joined, printable
from twowire.threads import one_blas_thread
from twowire.turns import Turn

OPTED_OUT = "not checked, because of an opt-out"
UNSEEN = "the index has never seen this account"
Speakers = Mapping[str, Sequence[Side]]  # the same speakers, as the models of each gender hear them


class Checked(NamedTuple):
    """A line of steps/check_call.sh. A live call's has the `second` at which it came to be the answer.

    The `note` tells of a replay, and of any fault in the audio.
    """

    file: str
    person: str
    decision: str
    probability: float
    score: float
    second: float | None = None
    note: str = ""


class About(NamedTuple):
    """What the user knows of a call. `column` is the one of the index's metadata that has the accounts."""

    account: str = ""
    agent: str = ""
    channel: str = "auto"
    column: str = ""


class Heard(NamedTuple):
    """A call so far: its `speakers`, what it has `played` of earlier calls, and any `problem` of its audio."""

    speakers: Speakers = MappingProxyType({})
    played: Sequence[Replay] = ()
    problem: str = ""


class _Watch:
    """What every call is checked against, as the index had it at one `revision`."""

    def __init__(self, index: IndexDir) -> None:
        self.revision, archives, people = _revision(index), Archives(index), read_sought(index)
        self.archives = [archives[gender] for gender in index.system.genders]
        if not self.archives[0].model:
            raise InputError(
                f"{index.given}: it has no calls to show what strangers score; steps/index_calls.sh adds some"
            )
        self.lists = [
            (archive, own, archive.watchlist(archive.sought(own)))
            for archive, places in archives.of_people(people)
            for own in [[people[place] for place in places]]
        ]
        self.known = Repeats(read_repeats(index).recordings)


def _revision(index: IndexDir) -> tuple[object, ...]:
    return index.events.last(), index.calls.last(), index.settings.get("listed_to_the_end"), index.learnt.names()


class Desk:
    """Keeps an index's models and list at hand, and reads the list again whenever it has changed."""

    def __init__(self, index: IndexDir, costs: DecisionOptions | None = None) -> None:
        self.index, self._costs, self._watch = index, costs, cast(_Watch | None, None)

    def checker(self, about: About, earlier: "Checker | None" = None) -> "Checker":
        """Return the `earlier` checker of a call, unless something has changed since."""
        with self.index.reading():
            if not self._watch or self._watch.revision != _revision(self.index):
                self._watch = _Watch(self.index)
            if earlier and earlier.watch is self._watch and earlier.about == about:
                return earlier
            return Checker(self.index, self._watch, about, self._costs)

    def open(self, about: About) -> "Checker":
        """As `checker`, for a user who must be told if there is nothing to check against."""
        checker = self.checker(about)
        if checker.history:
            account_column(self.index, about.column)
        if not (checker.watch.lists or about.account or checker.has_opted_out):
            raise InputError(
                f"{self.index.given}: nobody is on its list; steps/add_person.sh adds people, or give --account"
            )
        return checker


class Checker:
    """Has read all that one call needs, so any thread may use it, and it keeps no writer waiting."""

    def __init__(self, index: IndexDir, watch: _Watch, about: About, costs: DecisionOptions | None) -> None:
        self._index, self.watch, self.about, self._costs = index, watch, about, costs
        self._hints, self.history = Hints(parse_channel(about.channel)), None
        cells = {"account": about.account, column_of(index, "agent") or "agent": about.agent}
        self.has_opted_out = opt_out_test(index)(cells | {about.column: about.account})
        if about.account and not self.has_opted_out:
            column = column_of(index, "account", about.column)
            self.history = History(watch.archives[0], column, about.account, watch.known.recordings)

    def check(self, path: Path) -> list[Checked]:
        """Return the account's line, and then each person's, the likeliest first. Only this reads the index again."""
        if self.has_opted_out:
            return [Checked(printable(path), "", UNSCORED, nan, nan, None, OPTED_OUT)]
        with blame(path):
            if isinstance(call := self._analyse(Source.of_file(path, self._hints)), InputError):
                raise call
        with self._index.reading():
            agents = [self.about.agent] if self.about.agent else self.watch.archives[0].agents_of(path)
        heard = Heard(self.follow({}, call), self.played_in(call, 0), call_problem(call))
        return self.answer(printable(path), heard, agents, is_over=True)

    def analyse(self, blocks: Sequence[Block]) -> Call | InputError:
        return self._analyse(Source("-", "-", "", self._hints, tuple(blocks)))

    def played_in(self, call: Call, start: float) -> list[Replay]:
        return list(self.history.played_in(call, start)) if self.history else []

    def follow(self, earlier: Speakers, call: Call, start: float = 0) -> Speakers:
        """Add the speakers of a window, from a `start` in seconds. Each archive takes its gender's part of them."""
        archives = self.watch.archives
        new = [
            replace(side, turns=[Turn(a + start, b + start, who) for a, b, who in side.turns]) for side in call.sides
        ]

        def sides(part: int) -> list[Side]:
            return [replace(side, vector=np.split(side.vector, len(archives))[part]) for side in new]

        return {x.gender: x.follow(earlier.get(x.gender, ()), sides(part)) for part, x in enumerate(archives)}

    def answer(self, name: str, heard: Heard, agents: Sequence[str], is_over: bool) -> list[Checked]:
        lines = []
        for archive, people, watchlist in self.watch.lists:
            call = archive.batch_of([heard.speakers[archive.gender]], [agents])
            found = archive.check(watchlist, call, self._costs, not is_over)
            for person, score, probability, answer in zip(people, *(each.tolist() for each in found), strict=True):
                lines.append(Checked(name, person.name, person.enrollment.in_words(answer)[0], probability, score))
        lines.sort(key=lambda line: -line.score)
        replay = ""
        if self.history:
            sides = heard.speakers[self.watch.archives[0].gender]
            decision, probability, score, replay = self.history.judge(sides, agents, heard.played, not is_over)
            unseen = "" if self.history.is_known else UNSEEN
            lines.insert(0, Checked(name, self.holder, decision, probability, score, None, unseen))
        return [line._replace(note=joined(line.note, replay, heard.problem)) for line in lines]

    @property
    def holder(self) -> str:
        return f"holder of {self.about.account}"

    @one_blas_thread()
    def _analyse(self, source: Source) -> Call | InputError:
        system = self._index.system
        return analyse_together(system, system.extractor, [source], self.watch.known)[0][0]
