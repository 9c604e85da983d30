"""One call against an index's list, and against the usual voice of its account."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from math import nan
from pathlib import Path
from typing import NamedTuple

import numpy as np

from twowire.analysis.live import looks
from twowire.analysis.together import analyse_together
from twowire.diarization.repeats import Repeats
from twowire.diarization.replays import Replay
from twowire.enrollment.sides import Call, Side
from twowire.errors import InputError, blame
from twowire.evaluation.detection import DecisionOptions
from twowire.index.archive import Archives, IndexArchive
from twowire.index.calls import adding
from twowire.index.calls.conditions import opt_out_test
from twowire.index.calls.files import resolved
from twowire.index.calls.fingerprints import read_repeats
from twowire.index.calls.metadata import Metadata, Sheet, column_of, store_metadata
from twowire.index.directory import IndexDir
from twowire.index.results.accounts import account_column
from twowire.index.results.holder import History
from twowire.index.results.search import UNSCORED, read_sought
from twowire.io.audio.decoders import Block
from twowire.io.audio.streams import read_stream
from twowire.io.kaldi.sources import Hints, Source, parse_channel
from twowire.io.places import BinaryFile
from twowire.jobs.launcher import Launcher
from twowire.reports.wording import call_problem, joined, printable
from twowire.threads import one_blas_thread
from twowire.turns import Turn

STREAM = "-"
OPTED_OUT = "not checked, because of an opt-out"
Speakers = Mapping[IndexArchive, Sequence[Side]]  # the same speakers, as each archive's models hear them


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


class _Heard(NamedTuple):
    """A call so far: its `speakers`, what it has `played` of earlier calls, and any `problem` of its audio."""

    speakers: Speakers
    played: Sequence[Replay] = ()
    problem: str = ""


class Checker:
    """Reads all that it needs at once, so that a long call does not keep the index's writers waiting."""

    def __init__(self, index: IndexDir, about: About = About(), costs: DecisionOptions | None = None) -> None:
        self._index, self._about, self._channel = index, about, parse_channel(about.channel)
        with index.reading():
            cells = {"account": about.account, column_of(index, "agent") or "agent": about.agent}
            self.has_opted_out = opt_out_test(index)(cells | {about.column: about.account})
            if self.has_opted_out:
                return
            archives, people, self._costs = Archives(index), read_sought(index), costs
            self._first = archives[index.system.genders[0]]
            if not self._first.model:
                raise InputError(
                    f"{index.given}: it has no calls to show what strangers score; steps/index_calls.sh adds some"
                )
            if not (people or about.account):
                raise InputError(
                    f"{index.given}: nobody is on its list; steps/add_person.sh adds people, or give --account"
                )
            self._lists = [
                (archive, own, archive.watchlist(archive.sought(own)))
                for archive, places in archives.of_people(people)
                for own in [[people[place] for place in places]]
            ]
            self._archives, self._names = list(archives.values()), [person.name for person in people]
            self._known, self._history = Repeats(read_repeats(index).recordings), None
            if about.account:
                column = account_column(index, about.column)
                self._history = History(self._first, column, about.account, self._known.recordings)

    def check(self, path: Path) -> list[Checked]:
        """Return the account's line, and then each person's, the likeliest first."""
        if self.has_opted_out:
            return [Checked(printable(path), "", UNSCORED, nan, nan, None, OPTED_OUT)]
        with blame(path):
            if isinstance(call := self._analyse(Source.of_file(path, Hints(self._channel))), InputError):
                raise call
        with self._index.reading():
            agents = [self._about.agent] if self._about.agent else self._first.agents_of(path)
        heard = _Heard(self._follow({}, call), self._played_in(call, 0), call_problem(call))
        return self._answer(printable(path), heard, agents, is_over=True)

    def listen(self, stream: BinaryFile, raw_format: str = "") -> Iterator[Checked]:
        """Yield a line whenever an answer changes. A person begins as `no`.

        The account's holder begins as `unsure`, and has a line at the end if that never changes, and whenever
        more of a replay is heard.
        """
        if self.has_opted_out:
            yield Checked(STREAM, "", UNSCORED, nan, nan, 0.0, OPTED_OUT)
            while stream.read(1 << 16):  # so that the sender is not cut off
                pass
            return
        said = dict.fromkeys(self._names, ("no", ""))
        with blame("standard input"):
            for second, heard, is_over in self._looks(stream, raw_format):
                for line in self._answer(STREAM, heard, [self._about.agent], is_over):
                    now = line.decision, line.note if heard.played and line.person not in self._names else ""
                    if said.get(line.person, ("" if is_over else "unsure", "")) != now:
                        said[line.person] = now
                        yield line._replace(second=round(second, 1))

    def _looks(self, stream: BinaryFile, raw_format: str) -> Iterator[tuple[float, _Heard, bool]]:
        """Yield the second of each look, all that was heard by then, and whether the call is over."""
        closed, heard, second = _Heard({}), _Heard({}), 0.0
        for second, call, closes in looks(read_stream(stream, raw_format), self._analyse_window):
            start = second - call.seconds
            # A stream is a new call, so even all of an earlier one is a replay.
            played = [*heard.played, *(each._replace(is_copy=False) for each in self._played_in(call, start))]
            heard = _Heard(self._follow(closed.speakers, call, start), played, call_problem(call))
            closed = heard if closes else closed
            yield second, heard, False
        if not heard.speakers:
            raise InputError("nobody speaks in it")
        yield second, heard, True

    def _analyse_window(self, blocks: Sequence[Block]) -> Call | InputError:
        return self._analyse(Source(STREAM, STREAM, "", Hints(self._channel), tuple(blocks)))

    @one_blas_thread()
    def _analyse(self, source: Source) -> Call | InputError:
        system = self._index.system
        return analyse_together(system, system.extractor, [source], self._known)[0][0]

    def _played_in(self, call: Call, start: float) -> list[Replay]:
        return list(self._history.played_in(call, start)) if self._history else []

    def _follow(self, earlier: Speakers, call: Call, start: float = 0) -> Speakers:
        """Add the speakers of a window, from a `start` in seconds. Each archive takes its gender's part of them."""
        genders = self._index.system.genders
        new = [
            replace(side, turns=[Turn(a + start, b + start, who) for a, b, who in side.turns]) for side in call.sides
        ]

        def sides(gender: str) -> list[Side]:
            part = genders.index(gender)
            return [replace(side, vector=np.split(side.vector, len(genders))[part]) for side in new]

        return {each: each.follow(earlier.get(each, ()), sides(each.gender)) for each in self._archives}

    def _answer(self, name: str, heard: _Heard, agents: Sequence[str], is_over: bool) -> list[Checked]:
        lines = []
        for archive, people, watchlist in self._lists:
            call = archive.batch_of([heard.speakers[archive]], [agents])
            found = archive.check(watchlist, call, self._costs, not is_over)
            for person, score, probability, answer in zip(people, *(each.tolist() for each in found), strict=True):
                lines.append(Checked(name, person.name, person.enrollment.in_words(answer)[0], probability, score))
        lines.sort(key=lambda line: -line.score)
        replay = ""
        if self._history:
            decision, probability, score, replay = self._history.judge(
                heard.speakers[self._first], agents, heard.played, not is_over
            )
            lines.insert(0, Checked(name, f"holder of {self._about.account}", decision, probability, score))
        return [line._replace(note=joined(replay, heard.problem)) for line in lines]


def add_checked(index: IndexDir, paths: Sequence[Path], about: About) -> None:
    """Index some files, with the account and the agent as their metadata."""
    with index.writing():
        headings = column_of(index, "account", about.column) or "account", column_of(index, "agent") or "agent"
        cells = {heading: value for heading, value in zip(headings, (about.account, about.agent), strict=True) if value}
        if opt_out_test(index)(cells):
            return
        for path in paths:
            listing = adding.list_folder(index, path, channel=about.channel)
            if cells:
                store_metadata(index, Metadata(Sheet(path), [*cells], {resolved(path): [cells]}, None))
        adding.finish(index, listing, Launcher())
