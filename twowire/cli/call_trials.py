"""Trials of stored enrolments against a sides directory, each routed to its model's gender."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from twowire.enrollment.scoring import CallScorer, ScoreOptions
from twowire.errors import InputError
from twowire.io.places import Place
from twowire.io.trials import TrialBlock, encode, read_blocks
from twowire.storage.enrollments import Enrolled
from twowire.storage.sides import SidesDir
from twowire.system import System
from twowire.types import Array


class Scored(NamedTuple):
    """A block of trials, their scores (n,), and the name (n,) of each call's closest side, as a byte string."""

    trials: TrialBlock
    scores: Array
    sides: Array


def score_calls(
    system: System, models: Mapping[str, Enrolled], calls: SidesDir, trials: Place, options: ScoreOptions
) -> Iterator[Scored]:
    """Score trials in their order. One whose model or call is missing is reported."""
    recordings = calls.recordings
    if not recordings:
        raise InputError(f"{calls.folder}: there is no usable recording in it")
    genders = np.array([model.gender for model in models.values()])
    scorers = {}
    for gender, verifier in system.verifiers.items():
        if speakers := [model.enrollment.target.sides for model in models.values() if model.gender == gender]:
            scorer = CallScorer(verifier, speakers, list(calls.by_gender[gender].values()), options)
            scorers[gender] = scorer, genders == gender, np.cumsum(genders == gender) - 1
    sides = calls.by_gender[genders[0]].values()
    names = encode(side.name for own in sides for side in own)
    firsts = np.cumsum([0, *map(len, sides)])
    for block in read_blocks(trials, list(models), recordings, calls.explain):
        scores, closest = np.empty(len(block.rows)), np.empty(len(block.rows), dtype=int)
        for scorer, has_gender, numbers in scorers.values():
            if (own := has_gender[block.rows]).any():
                scores[own], closest[own] = scorer.score(numbers[block.rows[own]], block.columns[own])
        yield Scored(block, scores, names[firsts[block.columns] + closest])
