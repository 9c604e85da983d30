"""Trials of stored enrolments against a sides directory, each routed to its model's gender."""

import tempfile
from collections.abc import Container, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Annotated, NamedTuple

import numpy as np

from twowire.collection.archive import Archive
from twowire.collection.enroll import Enrollment, Voice
from twowire.collection.model import Collection
from twowire.collection.scoring import CallScorer, ScoreOptions
from twowire.enrollment.sides import Block, Call
from twowire.errors import InputError
from twowire.evaluation.detection import CostOptions, DecisionOptions
from twowire.io.kaldi.trial_lists import read_trials
from twowire.io.kaldi.trials import TrialBlock, read_blocks
from twowire.io.kaldi.words import encode
from twowire.io.places import Place
from twowire.storage.enrollments import Enrolled
from twowire.storage.system_dir import SystemDir
from twowire.types import Array


@dataclass(frozen=True)
class TrialOptions:
    scoring: ScoreOptions = field(default_factory=ScoreOptions)
    costs: CostOptions = field(default_factory=CostOptions)
    alternative: Annotated[bool, "where several voices recur in an enrolment, score one that was not chosen"] = False
    voice: Annotated[int, "the voice that --alternative scores, or else the last; 1 is the target"] = 2
    collection: Annotated[str, "the archive's model, from fit-collection.py or --write-collection"] = ""

    def check(self, system: SystemDir) -> None:
        """Refuse what the system cannot do, and any option that would make no difference."""
        if self.voice < 2 or (self.voice > 2 and not self.alternative):
            raise InputError("--voice must be 2 or more, and needs --alternative true")
        if self.costs.given() and not self.scoring.calibrate:
            raise InputError("--p-target, --c-miss and --c-fa would change nothing: raw scores get no decisions")
        for verifier in system.verifiers.values():
            self.scoring.check(verifier, bool(self.collection))


def names_utterances(trials: Path, models: Container[str]) -> bool:
    """Whether each utterance is its own model, as in VoxCeleb's lists: the first trials name no enrolled model."""
    return trials.is_file() and all(trial.model not in models for trial in islice(read_trials(trials, models), 1000))


def utterance_models(models: Mapping[str, Enrolled], calls: Mapping[str, Call]) -> dict[str, Enrolled]:
    """Return a model for each side that is enrolled, and for each of the calls that has one speaker."""
    sides = {name: ("any", call.sides[0]) for name, call in calls.items() if len(call.sides) == 1}
    for gender, enrollment in models.values():
        for side in enrollment.target.sides if enrollment.status == "ok" else ():
            # The turns of a segment lie in the recording around it.
            sides[side.name.rpartition("-")[0] if side.turns else side.recording] = gender, side
    return {name: Enrolled(gender, Enrollment(Voice([side], 1.0))) for name, (gender, side) in sides.items()}


class Scored(NamedTuple):
    """A block of trials, their scores (n,), the name (n,) of each call's closest side, and the `flaws` (n,)."""

    trials: TrialBlock
    scores: Array
    sides: Array
    flaws: Array


class TrialScorer:
    """Scores the models' targets against the calls in a `folder`, in an archive for each gender."""

    def __init__(
        self,
        system: SystemDir,
        models: Mapping[str, Enrolled],
        folder: Path,
        options: ScoreOptions,
        collections: Mapping[str, Collection] = {},
    ) -> None:
        self._models, self._genders = list(models), np.array([model.gender for model in models.values()])
        self.archives: dict[str, Archive] = {}
        self._scorers: dict[str, CallScorer] = {}
        for gender in sorted({model.gender for model in models.values()}):
            self._calls = system.read_sides(folder, gender)
            if not self._calls.calls:
                raise InputError(f"{folder}: there is no usable recording in it")
            voices = [model.enrollment.target for model in models.values() if model.gender == gender]
            block = Block.of(call.sides for call in self._calls.calls.values())
            self.archives[gender], self._scorers[gender] = Archive.for_trials(
                system.verifiers[gender], voices, block, options, collections.get(gender)
            )

    def score(self, trials: Place) -> Iterator[Scored]:
        """Score trials in their order. One whose model or call is missing is reported."""
        sides = [call.sides for call in self._calls.calls.values()]
        names, firsts = encode(side.name for own in sides for side in own), np.cumsum([0, *map(len, sides)])
        for block in read_blocks(trials, self._models, list(self._calls.calls), self._calls.explain):
            scores, (closest, flaws) = np.empty(len(block.rows)), np.empty((2, len(block.rows)), dtype=int)
            for gender, own in self._by_gender(block.rows):
                scorer = self._scorers[gender]
                pairs = (np.cumsum(self._genders == gender) - 1)[block.rows[own]], block.columns[own]
                (scores[own], closest[own]), flaws[own] = scorer.score(*pairs), scorer.flaws(*pairs)
            yield Scored(block, scores, names[firsts[block.columns] + closest], flaws)

    def answer(self, trials: Place, costs: DecisionOptions | None) -> Iterator[tuple[Scored, Array, Array]]:
        """As `score`, with each trial's probability (n,) and answer (n,).

        A model's prior depends on all its trials, so they wait in a temporary file until the last is scored.
        """
        counts, likely = np.zeros(len(self._models), int), [(np.empty(0, int), np.empty(0))]
        with tempfile.TemporaryFile() as file:
            for block, scores, *rest in self.score(trials):
                for array in (*block, scores, *rest):
                    np.save(file, array)
                np.add.at(counts, block.rows, 1)
                likely.append((block.rows[scores > 0], scores[scores > 0]))
            people, ratios = map(np.concatenate, zip(*likely, strict=True))
            priors = {gender: each.priors(people, ratios, counts, costs) for gender, each in self.archives.items()}
            file.seek(0)
            for _ in likely[1:]:
                *keys, scores, sides, flaws = (np.load(file) for _ in range(len(TrialBlock._fields) + 3))
                block, probabilities, answers = TrialBlock(*keys), np.empty(len(scores)), np.empty(len(scores), int)
                for gender, own in self._by_gender(block.rows):
                    probabilities[own], answers[own] = self.archives[gender].answers(
                        priors[gender], block.rows[own], scores[own], flaws[own], costs
                    )
                yield Scored(block, scores, sides, flaws), probabilities, answers

    def _by_gender(self, models: Array) -> Iterator[tuple[str, Array]]:
        """Yield each gender that some trials' models (n,) have, and which trials (n,) those are."""
        return ((gender, own) for gender in self.archives if (own := (self._genders == gender)[models]).any())
