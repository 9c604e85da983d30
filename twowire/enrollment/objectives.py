"""The paper's objectives for picking the target's side from every call, eqs. 2-7.

Each returns the log of F(i) for every combination i of the sides, shape (sides₁, ..., sides_R).
"""

import itertools
import math

import numpy as np

from twowire.enrollment.candidates import ABSENT, Candidates
from twowire.types import Array


def like(candidates: Candidates) -> Array:
    """Eq. 3, the likelihood of the chosen sides as one speaker. With cosines for likelihoods it is eq. 2."""
    choices = candidates.complete_choices()
    return candidates.evidence(choices) + candidates.apart(choices)


def like_bar(candidates: Candidates) -> Array:
    """Eq. 4: the same, times the likelihood of each other side alone."""
    return candidates.evidence(candidates.complete_choices()) + candidates.alone.sum()


def post(candidates: Candidates) -> Array:
    """Eq. 6, the posterior that the chosen sides are one speaker."""
    return _log_posterior(candidates.evidence(candidates.every_choice()), 1)


def post_bar(candidates: Candidates) -> Array:
    """Eq. 7: the same, times the posterior that the other sides all differ."""
    evidence = candidates.evidence(candidates.every_choice())
    return _log_posterior(evidence, 1) + _others_differ(evidence)


def _log_posterior(evidence: Array, speakers: int) -> Array:
    """Return log p(s = speakers | i) of eq. 5 for every combination, from the evidence for each of its subsets.

    Every likelihood is divided by that of R lone speakers, and every prior multiplied by 2^R; both cancel.
    """
    calls = evidence.ndim
    shape = tuple(size - 1 for size in evidence.shape)
    joint = {calls: np.full(shape, math.log(calls + 1))}
    for count in range(1, calls):
        ways = [
            evidence[tuple(slice(ABSENT, None) if call in lone else slice(ABSENT) for call in range(calls))]
            for lone in itertools.combinations(range(calls), count - 1)
        ]
        # The paper sums over the ways and also counts them in the prior.
        joint[count] = np.logaddexp.reduce([np.broadcast_to(way, shape) for way in ways]) + math.log(len(ways))
    own = joint.pop(speakers)
    # Written as -log(1 + rest), posteriors that round to 1 can still be told apart.
    return -np.logaddexp.reduce([np.zeros(shape), *(other - own for other in joint.values())])


def _others_differ(evidence: Array) -> Array:
    """Return log p(s = R | j) for every combination i, where j holds the sides that i leaves.

    The paper's calls have two sides. A call with one adds nothing to j; with more, the mean over its others is taken.
    """
    shape = [size - 1 for size in evidence.shape]
    if sum(size > 1 for size in shape) < 2:
        return np.zeros(shape)
    with_others = evidence[tuple(slice(None) if size > 1 else ABSENT for size in shape)]
    table = _log_posterior(with_others, with_others.ndim)
    for axis, size in enumerate(table.shape):
        table = np.moveaxis(np.tensordot((1 - np.eye(size)) / (size - 1), table, (1, axis)), 0, axis)
    return table.reshape(shape)
