"""From an extractor's views to unit vectors, less what the voices of an archive have in common (eq. 1)."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from twowire.backend.preprocessing import unit_length
from twowire.types import Array


class Background(NamedTuple):
    """An archive's `mean` (k,), and its strongest `axis` (k,), whose squared length is the share of it to remove."""

    mean: Array
    axis: Array

    @classmethod
    def fit(cls, views: Array, weights: Array, voices: Array) -> "Background":
        """Take the views (N, k) of some sides, their weights (N,), and the numbers of their voices (N,).

        Sex or site often gives one axis that drowns the rest, so it is shrunk until it is only as strong as the next.
        Those others are as likely to be people, and are left alone. So is what one voice adds to the strongest.
        """
        mean = weights @ views / weights.sum()
        rows = (views - mean) * np.sqrt(weights)[:, None]
        is_wide = len(rows) < rows.shape[1]  # the smaller of the two products has the same eigenvalues
        variances, vectors = np.linalg.eigh(rows @ rows.T if is_wide else rows.T @ rows)
        axis = unit_length(vectors[:, -1] @ rows) if is_wide else vectors[:, -1]
        shared, second = variances[-1] - np.bincount(voices, (rows @ axis) ** 2).max(), max(variances[-2:][0], 1e-12)
        return cls(mean, axis * math.sqrt(1 - math.sqrt(second / max(shared, second))))

    def remove(self, views: Array) -> Array:
        centred = views - self.mean
        centred -= np.outer(centred @ self.axis, self.axis)
        return centred


def join(views: Sequence[Array], backgrounds: Sequence[Background], weights: Sequence[float]) -> tuple[Array, Array]:
    """Return unit vectors (N, K) whose cosine is the weighted mean of the extractors' cosines, less any `backgrounds`.

    Also returns the share (N,) of each side's variance that was left.
    """
    parts = [own.remove(view) for own, view in zip(backgrounds, views, strict=True)] if backgrounds else views
    left = [np.maximum(np.vecdot(part, part), 1e-12) for part in parts]
    units = [part * np.sqrt(weight / own)[:, None] for part, own, weight in zip(parts, left, weights, strict=True)]
    return np.hstack(units) if len(units) > 1 else units[0], np.average(left, axis=0, weights=weights)
