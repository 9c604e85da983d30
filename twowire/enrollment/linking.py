"""Grouping the sides that share a voice, with no enrolment and no matrix of all pairs.

Pairs are scored by centred cosine, in deviations of strangers' scores. Groups grow by average linkage along a sparse
graph of near neighbours, at ever lower levels. The answer is that of the level whose joins most exceed those that
chance would make. So the bar rises with the number of voices, and falls where many of them recur.
"""

import math
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from twowire.backend.preprocessing import unit_length
from twowire.backend.tails import fit_tail
from twowire.types import Array

LEVELS = (10, 8, *(level / 4 for level in range(30, 13, -1)), *(level / 10 for level in range(34, 24, -1)))
CHANCE_COST = 3  # of a join that chance would make, against a gain of 1 for every join
# Strangers' scores are normal as far as they could be measured. Further out they are taken to spread more.
NORMAL_UP_TO, FAR_SPREAD = 3.5, 1.25
FEW_SIDES = 15  # a cohort this small doubles the variance of a score
LEAST_SIDES, SAMPLE_CALLS = 4, 300
COMMON_FROM, COMMON_LEVEL = 5, 3.5  # a group of so many sides, at this level, is a common voice
MOST_SHARE = 0.03  # of a cohort, for such a voice
SHARED_CALLS = 0.25  # of the smaller group; two voices that keep meeting in one call are two people
NEIGHBOURS, SKETCH_DIM, ROWS = 32, 192, 1024


class Groups(NamedTuple):
    """Each side's group (N,), named by one of its members, and the score (N,) at which it first joined."""

    labels: Array
    scores: Array


def link_sides(vectors: Array, calls: Array) -> Groups:
    """Group raw vectors (N, D), which are overwritten, given each one's call (N,)."""
    best = Groups(np.arange(len(vectors)), np.zeros(len(vectors)))
    if len(vectors) < LEAST_SIDES:
        return best
    cohort = _choose_cohort(vectors, calls)
    forest, caution = _Forest(vectors, calls, cohort), math.sqrt(1 + FEW_SIDES / len(cohort))
    most = 0.0
    for level in forest.grow(LEVELS):
        groups = np.count_nonzero(forest.sizes)
        worth = len(vectors) - groups - CHANCE_COST * groups**2 / 2 * chance(level / caution)
        if worth > most:
            most, best = worth, Groups(forest.labels.copy(), forest.joined_at.copy())
    return best


def _choose_cohort(vectors: Array, calls: Array) -> Array:
    """Return the sides (C, D) of some calls, less most of those of any voice that is common among them.

    Centred on everyone, an agent who is in every call would vanish. But the side of each call that is least like the
    average is a caller's, and against those the agent stands out.
    """
    taken = np.isin(calls, np.random.default_rng(0).permutation(np.unique(calls))[:SAMPLE_CALLS])
    sample, calls = unit_length(vectors[taken]), calls[taken]
    order = np.argsort(sample @ sample.mean(axis=0), kind="stable")
    outer = order[np.unique(calls[order], return_index=True)[1]]
    if len(outer) < COMMON_FROM:
        return sample
    forest = _Forest(sample.copy(), calls, sample[outer])
    list(forest.grow([COMMON_LEVEL]))
    ranks = np.tril(forest.labels[:, None] == forest.labels, -1).sum(axis=1)
    cohort = sample[(forest.sizes[forest.labels] < COMMON_FROM) | (ranks < MOST_SHARE * len(sample))]
    return cohort if len(cohort) >= LEAST_SIDES else sample


def chance(level: float) -> float:
    """Return the probability that two strangers score so high."""
    deviations = min(level, NORMAL_UP_TO + (level - NORMAL_UP_TO) / FAR_SPREAD)
    return math.erfc(deviations / math.sqrt(2)) / 2


def _floor(size: int) -> float:
    """Return the score below which the graph would fill with strangers."""
    return min((level for level in (1.5, *LEVELS) if size * chance(level) <= NEIGHBOURS / 4), default=LEVELS[0])


class _Forest:
    """Each group's mean vector, and the mean of its members' maps from a cosine to a score, in its label's row."""

    def __init__(self, vectors: Array, calls: Array, cohort: Array) -> None:
        cohort = unit_length(cohort).astype(vectors.dtype)
        centre = cohort.sum(axis=0) / (len(cohort) + 1)
        cohort, self.means = unit_length(cohort - centre), vectors
        spread, maps = float(np.median(fit_tail(cohort @ cohort.T).spread)), []
        for rows in _blocks(len(vectors)):
            vectors[rows] = unit_length(unit_length(vectors[rows]) - centre)
            tail = fit_tail(vectors[rows] @ cohort.T, spread)
            maps.append(np.column_stack([1 / tail.spread, -tail.mean / tail.spread]))
        self.maps = np.concatenate(maps)
        self.labels, self.sizes = np.arange(len(vectors)), np.ones(len(vectors), int)
        self.joined_at = np.zeros(len(vectors))
        self._calls, self._members = calls, dict[int, list[int]]()
        self._call_sets: dict[int, set[int]] = {}

    def score(self, first: Array, second: Array) -> Array:
        """Return the mean score (n,) between pairs of groups."""
        products = np.empty(len(first))
        for rows in _blocks(len(first), 256):
            products[rows] = np.vecdot(self.means[first[rows]], self.means[second[rows]])
        slope, offset = (self.maps[first] + self.maps[second]).T / 2
        return slope * products + offset

    def grow(self, levels: Iterable[float]) -> Iterator[float]:
        """Make the joins of each level in turn, and yield it."""
        edges = _neighbours(self)
        scores = self.score(*edges)
        kept = scores > _floor(len(self.labels))
        edges, scores = edges[:, kept], scores[kept]
        for level in levels:
            while changed := self._join(edges, scores, level):
                edges, scores = _contract(self, edges, scores, changed)
            yield level

    def _join(self, edges: Array, scores: Array, level: float) -> list[int]:
        """Join along the edges (2, n) that reach a level, best first, and return the groups that changed."""
        changed: set[int] = set()
        above = np.flatnonzero(scores >= level)
        for number in above[np.argsort(-scores[above], kind="stable")].tolist():
            one, other = pair = self.labels[edges[:, number]]
            if one == other:
                continue
            score = self.score(pair[:1], pair[1:])[0] if one in changed or other in changed else scores[number]
            if score >= level and self._merge(int(one), int(other), score):
                changed.update((int(one), int(other)))
        return list(changed)

    def _merge(self, one: int, other: int, score: float) -> bool:
        small, large = sorted((one, other), key=lambda group: (self.sizes[group], group))
        few, many = (self._call_sets.get(group) or {self._calls[group]} for group in (small, large))
        if len(few & many) > SHARED_CALLS * len(few):
            return False
        for group in (small, large):
            if self.sizes[group] == 1:
                self.joined_at[group], self._members[group] = score, [group]
        share = self.sizes[small] / (self.sizes[small] + self.sizes[large])
        for table in (self.means, self.maps):
            table[large] += share * (table[small] - table[large])
        self.sizes[[large, small]] = self.sizes[small] + self.sizes[large], 0
        self.labels[moved := self._members.pop(small)] = large
        self._members[large] += moved
        many |= few
        self._call_sets[large] = many
        self._call_sets.pop(small, None)
        return True


def _contract(forest: _Forest, edges: Array, scores: Array, changed: list[int]) -> tuple[Array, Array]:
    """Return one edge for each pair of groups that had any, scored anew where a group has changed."""
    first, second = np.sort(forest.labels[edges], axis=0)
    _, kept = np.unique(first * len(forest.labels) + second, return_index=True)
    kept = kept[first[kept] != second[kept]]
    edges, scores = np.stack([first[kept], second[kept]]), scores[kept]
    stale = np.isin(edges, changed).any(axis=0)
    scores[stale] = forest.score(*edges[:, stale])
    return edges, scores


def _neighbours(forest: _Forest) -> Array:
    """Return pairs (2, n): the sides are dealt into heaps, and each takes its nearest in every heap up to its own.

    That costs a product and an argmax. In a large collection it is done on the leading principal axes.
    """
    size, rng = len(forest.means), np.random.default_rng(0)
    sketch, order = forest.means, rng.permutation(size)
    if size > NEIGHBOURS * ROWS and sketch.shape[1] > SKETCH_DIM:
        sample = sketch[order[: 20 * ROWS]]
        sketch = sketch @ np.linalg.eigh(sample.T @ sample)[1][:, -SKETCH_DIM:]
    sketch, pairs, start = sketch[order], [np.empty((2, 0), int)], 0
    for heap in np.array_split(order, min(NEIGHBOURS, size)):
        columns = sketch[start : start + len(heap)].T.copy()
        for rows in _blocks(size, max(ROWS * ROWS // len(heap), 256), start):
            products = sketch[rows] @ columns
            np.fill_diagonal(products[:, rows.start - start :], -np.inf)
            pairs.append(np.stack([order[rows], heap[products.argmax(axis=1)]]))
        start += len(heap)
    edges = np.concatenate(pairs, axis=1)
    return edges[:, edges[0] != edges[1]]


def _blocks(size: int, step: int = ROWS, start: int = 0) -> Iterator[slice]:
    return (slice(at, at + step) for at in range(start, size, step))
