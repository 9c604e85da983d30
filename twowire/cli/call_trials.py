"""Trials of stored enrolments against a sides directory, each routed to its model's gender."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from twowire.backend.collection import draw_sample
from twowire.enrollment.scoring import CallScorer, ScoreOptions
from twowire.enrollment.sides import vectors_of
from twowire.errors import InputError
from twowire.io.places import Place
from twowire.io.trials import TrialBlock, read_blocks
from twowire.io.words import encode
from twowire.storage.enrollments import Enrolled
from twowire.storage.sides import SidesDir
from twowire.system import System
from twowire.types import Array


class Scored(NamedTuple):
    """A block of trials, their scores (n,), and the name (n,) of each call's closest side, as a byte string."""

    trials: TrialBlock
    scores: Array
    sides: Array


class TrialScorer:
    """Scores the models' targets. `samples` of each gender's vectors stand for the collection; by default, its own."""

    def __init__(
        self,
        system: System,
        models: Mapping[str, Enrolled],
        calls: SidesDir,
        options: ScoreOptions,
        samples: Mapping[str, Array] | None = None,
    ) -> None:
        if not calls.recordings:
            raise InputError(f"{calls.folder}: there is no usable recording in it")
        self._models, self._calls = list(models), calls
        self.samples = samples or {
            gender: draw_sample(vectors_of([side for sides in own.values() for side in sides]))
            for gender, own in calls.by_gender.items()
        }
        genders = np.array([model.gender for model in models.values()])
        self.is_thin, self._scorers = np.zeros(len(models), dtype=bool), []
        for gender, verifier in system.verifiers.items():
            if voices := [model.enrollment.target for model in models.values() if model.gender == gender]:
                sides = list(calls.by_gender[gender].values())
                scorer = CallScorer(verifier, voices, sides, options, self.samples[gender])
                self.is_thin[genders == gender] = scorer.is_thin
                self._scorers.append((scorer, genders == gender, np.cumsum(genders == gender) - 1))

    def score(self, trials: Place) -> Iterator[Scored]:
        """Score trials in their order. One whose model or call is missing is reported."""
        sides = next(iter(self._calls.by_gender.values())).values()
        names = encode(side.name for own in sides for side in own)
        firsts = np.cumsum([0, *map(len, sides)])
        for block in read_blocks(trials, self._models, self._calls.recordings, self._calls.explain):
            scores, closest = np.empty(len(block.rows)), np.empty(len(block.rows), dtype=int)
            for scorer, has_gender, numbers in self._scorers:
                if (own := has_gender[block.rows]).any():
                    scores[own], closest[own] = scorer.score(numbers[block.rows[own]], block.columns[own])
            yield Scored(block, scores, names[firsts[block.columns] + closest])
