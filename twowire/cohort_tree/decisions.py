"""Answers to claims, calibrated without labels: all the enrolled speakers but one are impostors to any test.

Calls are also measured from the speaker's end, against the other tests. Here that gains little, and the tests of a
verification may all be true claims.
"""

from typing import Literal

import numpy as np

from twowire.backend.tails import fit_tail, log_ratios
from twowire.cohort_tree.tree import CohortTree
from twowire.types import Array

Answer = Literal["yes", "no", "unsure"]
SAMPLE_SPEAKERS = 256
LEAST_SPEAKERS = 16  # with 9, most true claims fall short of the threshold
SEPARATION = 3.0  # deviations by which true claims exceed impostors, on average


def decide_claims(tree: CohortTree, frames: Array, claims: Array, threshold: float) -> list[tuple[Answer, float]]:
    """Return the answer and the log-likelihood ratio of each claimed leaf (K,), for the frames (T, D) of one test.

    In a small tree, a claim that passes the threshold or fits best of all is only `unsure`.
    """
    size = len(tree.speakers)
    sample = np.linspace(0, size - 1, min(size, SAMPLE_SPEAKERS)).round().astype(np.int64)
    leaves, fits = np.union1d(sample, claims), np.empty(size)
    fits[leaves] = tree.models[leaves].average_log_likelihoods(frames)
    ratios = np.zeros(len(claims))
    if size >= 3:
        ratios = log_ratios(fit_tail(fits[None, sample]).standardise(fits[claims]), SEPARATION)
    passed = ratios > threshold
    if size < LEAST_SPEAKERS:
        passed |= fits[claims] == fits.max()
    found: Answer = "unsure" if size < LEAST_SPEAKERS else "yes"
    return [(found if own else "no", ratio) for own, ratio in zip(passed, ratios.tolist(), strict=True)]
