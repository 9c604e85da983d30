"""Finding the best choices of sides without trying them all."""

import math
from collections.abc import Callable

import numpy as np

from twowire.enrollment.candidates import ABSENT
from twowire.types import Array

Weigh = Callable[[Array], Array]
"""Maps choices (B, R) to their log weights (B,)."""

EXHAUSTIVE_LIMIT = 1000
NUM_SEEDS = 100
NUM_CLIMBS = 12
NUM_KEPT = 300


def search(starts: Array, cosines: Array, weigh: Weigh, allowed: Array) -> Array:
    """Return the most probable choices (B, R), best first, among the sides that the mask `allowed` (N,) leaves.

    `starts` (R,) numbers each call's first side, and `cosines` (N, N) are those between all the sides.
    A few calls are searched in full. Otherwise a side proposes its closest match in each call, and the best
    proposals are improved until no change to one call helps.
    """
    options = [np.append(np.flatnonzero(mask), ABSENT) for mask in np.split(allowed, starts[1:])]
    if math.prod(map(len, options)) <= EXHAUSTIVE_LIMIT:
        choices = np.zeros((1, 0), dtype=int)
        for each in options:
            choices = np.column_stack([np.repeat(choices, len(each), axis=0), np.tile(each, len(choices))])
    else:
        proposals = _propose(starts, cosines, allowed)
        best = proposals[np.argsort(-weigh(proposals), kind="stable")[:NUM_CLIMBS]]
        seen: set[bytes] = set()
        choices = np.unique(np.vstack([best, *(_climb(each, options, weigh, seen) for each in best)]), axis=0)
    return choices[np.argsort(-weigh(choices), kind="stable")[:NUM_KEPT]]


def _propose(starts: Array, cosines: Array, allowed: Array) -> Array:
    """Return choices (B, R) grown around allowed sides: from its 2, 4, 8, ... closest calls, and from all."""
    seeds = np.flatnonzero(allowed)
    # A random sample of the sides is enough, since it will include any voice that is in many of the calls.
    seeds = np.random.default_rng(0).permutation(seeds)[:NUM_SEEDS]
    closeness = np.where(allowed, cosines[seeds], -np.inf)
    closeness[np.arange(len(seeds)), seeds] = np.inf
    by_call = np.split(closeness, starts[1:], axis=1)
    best = np.column_stack([call.max(axis=1) for call in by_call])
    closest = np.where(best > -np.inf, np.column_stack([call.argmax(axis=1) for call in by_call]), ABSENT)
    ranks = np.argsort(np.argsort(-best, axis=1, kind="stable"), axis=1)
    sizes = 2 ** np.arange(1, len(by_call).bit_length() + 1)
    return np.unique(np.vstack([np.where(ranks < size, closest, ABSENT) for size in sizes]), axis=0)


def _climb(choice: Array, options: list[Array], weigh: Weigh, seen: set[bytes]) -> Array:
    """Hill-climb from a choice (R,), and return the best one and its neighbours. Stop early at a choice in `seen`."""
    calls = np.repeat(np.arange(len(options)), [len(each) for each in options])
    ends = np.cumsum([len(each) for each in options])
    while choice.tobytes() not in seen:
        seen.add(choice.tobytes())
        neighbours = np.tile(choice, (len(calls), 1))
        neighbours[np.arange(len(calls)), calls] = np.concatenate(options)
        weights = weigh(neighbours)
        step = neighbours[weights.argmax()]
        if np.array_equal(step, choice):
            return neighbours
        # Changing every call at once usually gets there in one leap.
        leap = np.array([each[own.argmax()] for each, own in zip(options, np.split(weights, ends[:-1]), strict=True)])
        choice = leap if weigh(leap[None])[0] > weights.max() else step
    return choice[None]
