"""The paper's five objectives for picking the target's side from every call, eqs. 1-7."""

import itertools
import math
from collections.abc import Sequence
from typing import Literal

import numpy as np

from twowire.backend.base import Model
from twowire.enrollment.candidates import ABSENT, Candidates
from twowire.types import Array

Objective = Literal["cos", "like", "like-bar", "post", "post-bar"]

GROUP_SIZE = 5


def choose_sides(model: Model, calls: Sequence[Array], objective: Objective) -> Array:
    """Return the side (R,) of each call (sides, k) by eq. 1. Beyond five calls, groups of 3 to 5 choose alone."""
    choice: list[int] = []
    for group in np.array_split(np.arange(len(calls)), math.ceil(len(calls) / GROUP_SIZE)):
        table = objective_table(model, [calls[number] for number in group], objective)
        choice.extend(map(int, np.unravel_index(table.argmax(), table.shape)))
    return np.array(choice)


def objective_table(model: Model, calls: Sequence[Array], objective: Objective) -> Array:
    """Return F(i) for every combination i, shape (sides₁, ..., sides_R); the log of it for eqs. 6 and 7.

    `cos` takes a cosine model, and the others a PLDA.
    """
    candidates = Candidates(model, calls)
    choices = candidates.every_choice()
    complete = choices[(slice(ABSENT),) * len(calls)]
    if objective in ("cos", "like"):  # eqs. 2 and 3
        return candidates.evidence(complete) + candidates.apart(complete)
    if objective == "like-bar":  # eq. 4
        return candidates.evidence(complete) + candidates.alone.sum()
    evidence = candidates.evidence(choices)
    one_speaker = _log_posterior(evidence, 1)  # eq. 6
    return one_speaker if objective == "post" else one_speaker + _others_differ(evidence)  # eq. 7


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
