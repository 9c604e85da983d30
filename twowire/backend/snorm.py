"""Adaptive symmetric score normalisation."""

from collections.abc import Sequence

import numpy as np

from twowire.backend.base import Backend, Scorer
from twowire.types import Array

COHORT_SIZE = 400
CLOSEST_SHARE = 0.25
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
    model_mean, model_spread = np.hstack(
        [_closest(backend.score_all(enrolled[at : at + BLOCK], cohort)) for at in range(0, len(enrolled), BLOCK)]
    )
    test_mean, test_spread = np.hstack(
        [_closest(backend.score_all(as_speakers, tests[at : at + BLOCK]).T) for at in range(0, len(tests), BLOCK)]
    )

    def normalized(rows: Array, columns: Array) -> Array:
        scores = score(rows, columns)
        by_model = (scores - model_mean[rows]) / model_spread[rows]
        return (by_model + (scores - test_mean[columns]) / test_spread[columns]) / 2

    return normalized


def _closest(scores: Array) -> Array:
    """Return the mean and standard deviation (2, n) of the highest of each row of cohort scores (n, C)."""
    highest = np.sort(scores, axis=1)[:, -max(10, round(CLOSEST_SHARE * scores.shape[1])) :]
    return np.stack([highest.mean(axis=1), np.maximum(highest.std(axis=1), 1e-3)])
