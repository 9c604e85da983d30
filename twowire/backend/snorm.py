"""Adaptive symmetric score normalisation."""

from collections.abc import Sequence

import numpy as np

from twowire.backend.base import Backend, Scorer
from twowire.types import Array

COHORT_SIZE = 400
CLOSEST_SHARE = 0.25
LEAST_SPREAD = 1e-3
BLOCK = 1024


def choose_cohort(vectors: Array, speakers: Array) -> Array:
    """Return at most COHORT_SIZE of the vectors (N, D), taking one from every speaker before a second from any."""
    order = np.argsort(speakers, kind="stable")
    ranks = np.arange(len(order)) - np.searchsorted(speakers[order], speakers[order])
    # Labels often sort by corpus, so where there is no room for all speakers the choice must not follow them.
    ties = np.random.default_rng(0).random(len(order))
    return vectors[order[np.argsort(ranks + ties)[:COHORT_SIZE]]]


def snorm_scorer(backend: Backend, cohort: Array, enrolled: Sequence[Array], tests: Array) -> Scorer:
    """Like `backend.scorer`, in standard deviations above the cohort (C, D) voices closest to each end of a trial."""
    score = backend.scorer(enrolled, tests)
    as_speakers = list(cohort[:, None])
    top = max(10, round(CLOSEST_SHARE * len(cohort)))
    by_model = (backend.score_all(enrolled[at : at + BLOCK], cohort) for at in range(0, len(enrolled), BLOCK))
    by_test = (backend.score_all(as_speakers, tests[at : at + BLOCK]).T for at in range(0, len(tests), BLOCK))
    of_models, of_tests = (np.hstack([closest(scores, top) for scores in blocks]) for blocks in (by_model, by_test))
    return lambda rows, columns: snorm(score(rows, columns), of_models[:, rows], of_tests[:, columns])


def closest(scores: Array, top: int) -> Array:
    """Return the mean and standard deviation (2, n) of the `top` highest of each row of cohort scores (n, C)."""
    highest = np.sort(scores, axis=1)[:, -top:]
    return np.stack([highest.mean(axis=1), np.maximum(highest.std(axis=1), LEAST_SPREAD)])


def snorm(scores: Array, of_models: Array, of_tests: Array) -> Array:
    """Return the mean of two z-scores (n,), given the `closest` (2, n) of each trial's model and of its test."""
    return ((scores - of_models[0]) / of_models[1] + (scores - of_tests[0]) / of_tests[1]) / 2
