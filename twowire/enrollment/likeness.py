"""How alike the sides of a few calls are, beyond what those calls share anyway.

A room or a codec raises the cosine between any two sides. The pairs that cannot be one speaker show by how much.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from twowire.backend.base import Model, Scorer
from twowire.backend.preprocessing import unit_length
from twowire.types import Array

SEPARATION = 4.5  # deviations of the cosine from strangers to two sides of one speaker
MOST_CORRELATION = 0.6
# Deviations that strangers of one sex reach on average, and that the luckiest pair of them adds.
CLEAR_FROM, LUCK, STEEPNESS = 2.1, 1.1, 1.5
LEAST_ACROSS = 0.45  # of the likeness within two groups of sides, that between them if they are one speaker's days
PRIOR_PAIRS = 10  # what the system's deviation is worth, in pairs of strangers


@dataclass(frozen=True)
class Likeness(Model):
    """A PLDA without preferred directions, on unit vectors whose cosines start from a `baseline`.

    Above it, strangers' cosines have the deviation `spread`, as in 1 / spread² dimensions.
    """

    baseline: float
    spread: float

    @classmethod
    def among(cls, calls: Sequence[Array], prior_spread: float) -> "Likeness":
        """Learn from calls of unit vectors (sides, k). A speaker in two calls would be closest to himself in each."""
        units, sizes = np.concatenate(calls), [len(call) for call in calls]
        cosines = units @ units.T
        closest = cosines == np.repeat(np.maximum.reduceat(cosines, np.cumsum(sizes) - sizes, axis=1), sizes, axis=1)
        strangers = cosines[np.triu(~(closest & closest.T), 1)]
        if not len(strangers):
            return cls(0.0, prior_spread)
        baseline = min(float(strangers.mean()), 0.95)
        squares = np.sum(((strangers - baseline) / (1 - baseline)) ** 2)
        return cls(
            baseline, float(np.sqrt((squares + PRIOR_PAIRS * prior_spread**2) / (len(strangers) - 1 + PRIOR_PAIRS)))
        )

    def project(self, vectors: Array) -> Array:
        return unit_length(vectors)

    def coherence(self, sets: Array) -> Array:
        """Return the log-likelihood ratio of one speaker against all different."""
        total = sets.sum(axis=1)
        return self._ratio(np.vecdot(total, total), sets.shape[1])

    def scorer(self, enrolled: Sequence[Array], tests: Array) -> Scorer:
        totals, counts = np.array([own.sum(axis=0) for own in enrolled]), np.array([len(own) for own in enrolled])
        squares, products = np.vecdot(totals, totals), totals @ tests.T
        alone = self._ratio(squares, counts)
        return lambda rows, columns: (
            self._ratio(squares[rows] + 2 * products[rows, columns] + 1, counts[rows] + 1) - alone[rows]
        )

    def clarity(self, units: Array) -> float:
        """Return the probability that unit vectors (R, k), picked for being alike, are not just lucky strangers."""
        if (pairs := len(units) * (len(units) - 1)) == 0:
            return 1.0
        return self._clarity((np.sum(units.sum(axis=0) ** 2) - len(units)) / pairs, pairs // 2)

    def divide(self, units: Array) -> list[Array]:
        """Return the rows of each voice among unit vectors (R, k), the largest first.

        Two people who sound a little alike, each in several calls, fit one speaker better than they fit strangers.
        """
        rows = np.arange(len(units))
        if len(units) < 4:
            return [rows]
        centred = units - units.mean(axis=0)
        left = np.linalg.eigh(centred @ centred.T).eigenvectors[:, -1] > 0
        if left.all() or not left.any():
            return [rows]
        cosines, same = units @ units.T, left[:, None] == left
        within, across = (cosines[np.triu(pairs, 1)].mean() - self.baseline for pairs in (same, ~same))
        if across > LEAST_ACROSS * within and self._clarity(self.baseline + across, 3) > 0.5:
            return [rows]
        parts = [own[part] for own in (rows[left], rows[~left]) for part in self.divide(units[own])]
        return sorted(parts, key=lambda part: (-len(part), part[0]))

    def _clarity(self, cosine: float, pairs: int) -> float:
        deviations = (cosine - self.baseline) / ((1 - self.baseline) * min(self.spread, MOST_CORRELATION / SEPARATION))
        return float(1 + np.tanh(STEEPNESS * (deviations - CLEAR_FROM - LUCK / np.sqrt(pairs)))) / 2

    def _ratio(self, square: Array, count: Array | int) -> Array:
        """All that matters of `count` unit vectors is the `square` length of their sum."""
        rho = min(SEPARATION * self.spread, MOST_CORRELATION)
        square = count + (square - count - count * (count - 1) * self.baseline) / (1 - self.baseline)
        shared = 1 + (count - 1) * rho
        trace = (count - rho * square / shared) / (1 - rho)
        return -((count - 1) * np.log1p(-rho) + np.log(shared) + trace - count) / (2 * self.spread**2)
