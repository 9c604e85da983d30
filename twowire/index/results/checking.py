"""One call against an index's list, and against the usual voice of its account."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from twowire.analysis.live import looks
from twowire.analysis.together import analyse_together
from twowire.collection.decisions import ACCOUNT_ANSWERS
from twowire.diarization.repeats import Repeats
from twowire.enrollment.sides import Call, Side, find_copies
from twowire.errors import InputError, blame
from twowire.evaluation.detection import DecisionOptions
from twowire.index.archive import MOST_CALLS, Archives, IndexArchive
from twowire.index.calls import adding
from twowire.index.calls.ageing import CallDates
from twowire.index.calls.files import resolved
from twowire.index.calls.fingerprints import read_repeats
from twowire.index.calls.metadata import Metadata, Sheet, column_of, store_metadata
from twowire.index.calls.shards import read_calls
from twowire.index.directory import IndexDir
from twowire.index.results.accounts import account_column
from twowire.index.results.search import read_sought
from twowire.io import audio
from twowire.io.audio import decoders
from twowire.io.audio.streams import read_stream
from twowire.io.kaldi.sources import Hints, Source, parse_channel, useful_rate
from twowire.io.places import BinaryFile
from twowire.jobs.launcher import Launcher
from twowire.reports.wording import printable
from twowire.threads import one_blas_thread

STREAM = "-"
Speakers = Mapping[IndexArchive, Sequence[Side]]  # the same speakers, as each archive's models hear them


class Checked(NamedTuple):
    """A line of steps/check_call.sh. A live call's has the `second` at which it came to be the answer."""

    file: str
    person: str
    decision: str
    probability: float
    score: float
    second: float | None = None


class About(NamedTuple):
    """What the user knows of a call. `column` is the one of the index's metadata that has the accounts."""

    account: str = ""
    agent: str = ""
    channel: str = "auto"
    column: str = ""


class Checker:
    """Reads all that it needs at once, so that a long call does not keep the index's writers waiting."""

    def __init__(self, index: IndexDir, about: About = About(), costs: DecisionOptions | None = None) -> None:
        self._index, self._about, self._channel = index, about, parse_channel(about.channel)
        with index.reading():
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
            self._history = self._read_history() if about.account else []
            self._known = Repeats(read_repeats(index).recordings)

    def check(self, path: Path) -> list[Checked]:
        """Return the account's line, and then each person's, the likeliest first."""
        with blame(path):
            if isinstance(call := self._analyse(Source.of_file(path, Hints(self._channel))), InputError):
                raise call
        with self._index.reading():
            agents = [self._about.agent] if self._about.agent else self._first.agents_of(path)
        return self._answer(printable(path), self._follow({}, call), agents, is_over=True)

    def listen(self, stream: BinaryFile, raw_format: str = "") -> Iterator[Checked]:
        """Yield a line whenever an answer changes. A person begins as `no`.

        The account's holder begins as `unsure`, and has a line at the end if that never changes.
        """
        said = dict.fromkeys(self._names, "no")
        with blame("standard input"):
            for second, lines, is_over in self._answers(stream, raw_format):
                for line in lines:
                    if said.get(line.person, "" if is_over else "unsure") != line.decision:
                        said[line.person] = line.decision
                        yield line._replace(second=round(second, 1))

    def _answers(self, stream: BinaryFile, raw_format: str) -> Iterator[tuple[float, list[Checked], bool]]:
        closed: Speakers = {}
        speakers, second, names = closed, 0.0, [self._about.agent]
        for second, call, closes in looks(read_stream(stream, raw_format), self._analyse_window):
            speakers = self._follow(closed, call)
            closed = speakers if closes else closed
            yield second, self._answer(STREAM, speakers, names, is_over=False), False
        if not speakers:
            raise InputError("nobody speaks in it")
        yield second, self._answer(STREAM, speakers, names, is_over=True), True

    def _analyse_window(self, blocks: Sequence[decoders.Block]) -> Call | InputError:
        sound = audio.from_blocks(blocks, useful_rate(self._index.system.rate, blocks[0].rate), self._channel)
        return self._analyse(Source(STREAM, STREAM, "", Hints(), sound.samples), sound.rate)

    @one_blas_thread()
    def _analyse(self, source: Source, rate: int = 0) -> Call | InputError:
        system = self._index.system
        return analyse_together(system, system.extractor, [source], self._known, rate)[0][0]

    def _follow(self, earlier: Speakers, call: Call) -> Speakers:
        """Add the speakers of a call's latest window. Each archive takes its gender's part of their vectors."""
        genders = self._index.system.genders

        def sides(gender: str) -> list[Side]:
            part = genders.index(gender)
            return [replace(side, vector=np.split(side.vector, len(genders))[part]) for side in call.sides]

        return {each: each.follow(earlier.get(each, ()), sides(each.gender)) for each in self._archives}

    def _answer(self, name: str, speakers: Speakers, agents: Sequence[str], is_over: bool) -> list[Checked]:
        lines = []
        for archive, people, watchlist in self._lists:
            found = archive.check(watchlist, archive.batch_of([speakers[archive]], [agents]), self._costs, not is_over)
            for person, score, probability, answer in zip(people, *(each.tolist() for each in found), strict=True):
                lines.append(Checked(name, person.name, person.enrollment.in_words(answer)[0], probability, score))
        lines.sort(key=lambda line: -line.score)
        if self._about.account:
            archive, sides = self._first, speakers[self._first]
            # The index may have this very call, which must not be compared with itself.
            others = [each for each in self._history if not find_copies({"one": each[0], "other": sides})]
            history = archive.batch_of(*zip(*others, strict=True)) if others else None
            answer, probability, score = archive.check_caller(history, archive.batch_of([sides], [agents]), not is_over)
            holder = f"holder of {self._about.account}"
            lines.insert(0, Checked(name, holder, ACCOUNT_ANSWERS[answer], probability, score))
        return lines

    def _read_history(self) -> list[tuple[list[Side], list[str]]]:
        """Return the account's latest calls, the earliest first, each with its agents."""
        index, dates = self._index, CallDates(self._index)
        files = index.files.having(account_column(index, self._about.column), self._about.account, MOST_CALLS)
        numbers = [x.call for x in sorted(files, key=lambda file: (dates.best_guess(file), file.name)) if x.call]
        calls = read_calls(index, numbers, self._first.gender, with_turns=False)
        by_key = {calls[number].name: calls[number].sides for number in numbers}
        copies = find_copies(by_key)
        return [(sides, self._first.agents_in(key)) for key, sides in by_key.items() if key not in copies]


def add_checked(index: IndexDir, paths: Sequence[Path], about: About) -> None:
    """Index some files, with the account and the agent as their metadata."""
    with index.writing():
        headings = column_of(index, "account", about.column) or "account", column_of(index, "agent") or "agent"
        cells = {heading: value for heading, value in zip(headings, (about.account, about.agent), strict=True) if value}
        for path in paths:
            listing = adding.list_folder(index, path, channel=about.channel)
            if cells:
                store_metadata(index, Metadata(Sheet(path), [*cells], {resolved(path): [cells]}, None))
        adding.finish(index, listing, Launcher())
