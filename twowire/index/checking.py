"""One call against an index's list, and against the usual voice of its account."""

import math
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from twowire.analysis.driver import Analysis
from twowire.analysis.live import looks
from twowire.analysis.together import analyse_together
from twowire.collection.accounts import MOST_CALLS, Callers, UsualVoices
from twowire.collection.decisions import ACCOUNT_ANSWERS, FIRST, LOOKS, NO
from twowire.collection.following import Speakers, follow
from twowire.collection.matches import in_words
from twowire.collection.watchlist import Watchlist
from twowire.diarization.repeats import Repeats
from twowire.enrollment.sides import Block, Side, find_copies
from twowire.errors import InputError, blame
from twowire.evaluation.detection import DecisionOptions
from twowire.index import adding, analysing
from twowire.index.accounts import account_column
from twowire.index.ageing import CallDates
from twowire.index.catalogue import Catalogue
from twowire.index.files import resolved
from twowire.index.fingerprints import read_repeats
from twowire.index.metadata import Metadata, Sheet, column_of, store_metadata
from twowire.index.questions import Here
from twowire.index.search import Judge, read_sought
from twowire.index.shards import read_calls
from twowire.io import audio
from twowire.io.audio import decoders
from twowire.io.audio.streams import read_stream
from twowire.io.kaldi.sources import Hints, Source, parse_channel, useful_rate
from twowire.io.places import BinaryFile
from twowire.reports.wording import printable
from twowire.threads import one_blas_thread

STREAM = "-"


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

    def __init__(self, catalogue: Catalogue, about: About = About(), costs: DecisionOptions | None = None) -> None:
        self._catalogue, self._about, self._channel = catalogue, about, parse_channel(about.channel)
        with catalogue.reading():
            asked = Here(catalogue)
            self._agents, self._gender, self._people = asked.agents, asked.gender, read_sought(catalogue)
            if not asked.collections:
                raise InputError(
                    f"{catalogue.given}: it has no calls to show what strangers score; steps/index_calls.sh adds some"
                )
            if not (self._people or about.account):
                raise InputError(
                    f"{catalogue.given}: nobody is on its list; steps/add_person.sh adds people, or give --account"
                )
            self._model, self._judge = asked.collections[self._gender], Judge(asked, self._people, costs)
            sought = self._agents.sought(self._people)
            self._watchlist = Watchlist(catalogue.system.verifiers, asked.collections, sought, self._agents.by_gender)
            self._history = self._read_history() if about.account else []
            self._known = Repeats(read_repeats(catalogue).recordings)

    def check(self, path: Path) -> list[Checked]:
        """Return the account's line, and then each person's, the likeliest first."""
        with blame(path):
            if isinstance(analysis := self._analyse(Source.of_file(path, Hints(self._channel))), InputError):
                raise analysis
        with self._catalogue.reading():
            names = [self._about.agent] if self._about.agent else self._agents.names_of(path)
        return self._answer(printable(path), _speakers(analysis), names, is_over=True)

    def listen(self, stream: BinaryFile, raw_format: str = "") -> Iterator[Checked]:
        """Yield a line whenever an answer changes. A person begins as `no`.

        The account's holder begins as `unsure`, and has a line at the end if that never changes.
        """
        said = {person.name: "no" for person in self._people}
        with blame("standard input"):
            for second, lines, is_over in self._answers(stream, raw_format):
                for line in lines:
                    if said.get(line.person, "" if is_over else "unsure") != line.decision:
                        said[line.person] = line.decision
                        yield line._replace(second=round(second, 1))

    def _answers(self, stream: BinaryFile, raw_format: str) -> Iterator[tuple[float, list[Checked], bool]]:
        closed: Speakers = {}
        speakers, second, names = closed, 0.0, [self._about.agent]
        for second, analysis, closes in looks(read_stream(stream, raw_format), self._analyse_window):
            speakers = follow(self._model, self._gender, closed, _speakers(analysis))
            closed = speakers if closes else closed
            yield second, self._answer(STREAM, speakers, names, is_over=False), False
        if not speakers:
            raise InputError("nobody speaks in it")
        yield second, self._answer(STREAM, speakers, names, is_over=True), True

    def _analyse_window(self, blocks: Sequence[decoders.Block]) -> Analysis | InputError:
        sound = audio.from_blocks(blocks, useful_rate(self._catalogue.system.rate, blocks[0].rate), self._channel)
        return self._analyse(Source(STREAM, STREAM, "", Hints(), sound.samples), sound.rate)

    @one_blas_thread()
    def _analyse(self, source: Source, rate: int = 0) -> Analysis | InputError:
        system, analysis = self._catalogue.system, {}
        for gender in system.genders:
            models = system.models_for(gender)._replace(rate=rate or system.rate)
            [call], _ = analyse_together(models, [source], self._known)
            if isinstance(call, InputError):
                return call
            analysis[gender] = call
        return analysis

    def _answer(self, name: str, speakers: Speakers, agents: Sequence[str], is_over: bool) -> list[Checked]:
        """In a live call, scores are discounted for the repeated checks, and flaws such as brevity are ignored."""
        lines, discount = [], 0 if is_over else math.log(LOOKS)
        if self._people:
            blocks = {gender: Block.of([sides]) for gender, sides in speakers.items()}
            hits = self._watchlist.score(np.zeros(1), blocks, self._agents.clues([speakers[self._gender]], [agents]))[
                :, 0
            ]
            hits["score"] -= discount
            hits["flaw"] = hits["flaw"] if is_over else NO
            for person, score, probability, answer in zip(
                self._people, hits["score"], *self._judge(hits, 1), strict=True
            ):
                decision, _ = in_words(answer, person.enrollment)
                lines.append(Checked(name, person.name, decision, float(probability), float(score)))
        lines.sort(key=lambda line: -line.score)
        if self._about.account:
            verdict = self._as_holder(speakers[self._gender], agents, discount)
            lines.insert(0, Checked(name, f"holder of {self._about.account}", *verdict))
        return lines

    def _as_holder(self, sides: Sequence[Side], agents: Sequence[str], discount: float) -> tuple[str, float, float]:
        """The index may have this very call, which must not be compared with itself."""
        others = [(call, names) for call, names in self._history if not find_copies({"one": call, "other": sides})]
        if not others:
            return ACCOUNT_ANSWERS[FIRST], math.nan, math.nan
        usual = UsualVoices(self._model, self._callers(*zip(*others, strict=True)), np.zeros(len(others), int))
        [verdict] = usual.judge(self._callers([sides], [agents]), np.zeros(1, int), discount)
        return ACCOUNT_ANSWERS[verdict["answer"]], float(verdict["probability"]), float(verdict["score"])

    def _callers(self, calls: Sequence[Sequence[Side]], agents: Sequence[Sequence[str]]) -> Callers:
        block = Block.of(calls)
        return Callers.of(block, self._model.describe(block), self._agents.find(self._gender, calls, agents).is_agent)

    def _read_history(self) -> list[tuple[list[Side], list[str]]]:
        """Return the account's latest calls, the earliest first, each with its agents."""
        catalogue, dates = self._catalogue, CallDates(self._catalogue)
        files = catalogue.files_with(account_column(catalogue, self._about.column), self._about.account, MOST_CALLS)
        numbers = [x.call for x in sorted(files, key=lambda file: (dates.best_guess(file), file.name)) if x.call]
        calls = read_calls(catalogue, numbers, with_turns=False)
        by_key = {calls[number].name: calls[number].sides for number in numbers}
        copies = find_copies(by_key)
        return [(sides, self._agents.names_in(key)) for key, sides in by_key.items() if key not in copies]


def add_checked(catalogue: Catalogue, paths: Sequence[Path], about: About) -> None:
    """Index some files, with the account and the agent as their metadata."""
    with catalogue.writing():
        headings = column_of(catalogue, "account", about.column) or "account", column_of(catalogue, "agent") or "agent"
        cells = {heading: value for heading, value in zip(headings, (about.account, about.agent), strict=True) if value}
        for path in paths:
            adding.begin(catalogue, path, channel=about.channel)
            if cells:
                store_metadata(catalogue, Metadata(Sheet(path), [*cells], {resolved(path): [cells]}, None))
        analysing.analyse_waiting(catalogue)
        adding.end(catalogue)


def _speakers(analysis: Analysis) -> Speakers:
    return {gender: call.sides for gender, call in analysis.items()}
