"""The score of a summed call, from the scores of its sides: eqs. 9-11."""

from functools import reduce
from typing import Literal

import numpy as np

from twowire.backend.base import Scorer
from twowire.enrollment.sides import places
from twowire.errors import InputError
from twowire.types import Array

Combine = Literal["sum", "max"]


def can_add(asked: Combine | None, are_ratios: bool) -> bool:
    """Say whether the sides' scores are to be added. By default they are, if they are likelihood ratios."""
    if asked == "sum" and not are_ratios:
        raise InputError("--combine=sum adds likelihood ratios, which raw cosines and s-norm scores are not; use max")
    return are_ratios and asked != "max"


def score_sides(score: Scorer, models: Array, firsts: Array, sizes: Array) -> Array:
    """Score each model (n,) against the `sizes` (n,) sides from `firsts` (n,) on, and return them trial by trial."""
    return score(np.repeat(models, sizes), np.repeat(firsts, sizes) + places(sizes))


def combine_sides(scores: Array, sizes: Array, add: bool) -> Array:
    """Return the scores (..., n) of calls, given those (..., sides) of their `sizes` (n,) sides, call by call."""
    sides = by_place(scores, sizes)
    highest = reduce(np.maximum, sides)  # eqs. 10 and 11
    if not add:
        return highest
    # Eq. 9, divided by the number of sides to be a true ratio.
    return highest + np.log(sum(np.exp(own - highest) for own in sides) / sizes.astype(scores.dtype))


def by_place(scores: Array, sizes: Array) -> list[Array]:
    """Return the scores (..., n) of the calls' first sides, of their second, and so on. A missing side scores -inf."""
    firsts, found = np.cumsum(sizes) - sizes, []
    for place in range(sizes.max(initial=1)):
        found.append(scores.take(firsts + place, axis=-1, mode="clip"))
        found[-1][..., sizes <= place] = -np.inf
    return found


def best_sides(scores: Array, sizes: Array) -> Array:
    """Return the place (n,) of each call's best-scoring side; of equals, the last, as eq. 11 has it."""
    sides = by_place(scores, sizes)
    return (len(sides) - 1 - np.argmax(sides[::-1], axis=0)).astype(np.int8)
