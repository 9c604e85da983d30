"""From raw vectors to unit vectors, less what the voices of an archive have in common (eq. 1)."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from twowire.backend.preprocessing import unit_length
from twowire.types import Array

AXIS_VOICES = 2.5  # an axis is halved when it holds this many voices' worth of variance more than chance would


class SharedAxes(NamedTuple):
    """Orthonormal `axes` (A, k) of one extractor's view, such as a site or a sex, and how much (A,) is `removed`."""

    axes: Array
    removed: Array

    @classmethod
    def fit(cls, views: Array, weights: Array, most: int) -> "SharedAxes":
        """Find the `most` strongest among unit vectors (N, k), each of which counts as `weights` (N,) of a voice."""
        scaled, voices = views * np.sqrt(weights, dtype=views.dtype)[:, None], weights.sum()
        if len(views) < views.shape[1]:  # the smaller of the two products has the same eigenvalues
            variances, mixes = np.linalg.eigh(scaled @ scaled.T)
            axes = unit_length(mixes.T @ scaled)
        else:
            variances, columns = np.linalg.eigh(scaled.T @ scaled)
            axes = columns.T
        # The largest variance that unrelated voices would give by chance: the Marchenko-Pastur edge.
        chance = max((1 - variances[-1] / voices) * (1 + np.sqrt(voices / views.shape[1])) ** 2, 1)
        shared = np.flatnonzero(variances > chance)[-most:]
        excess = variances[shared] - chance
        return cls(axes[shared], (excess / (excess + AXIS_VOICES)).astype(views.dtype))

    def remove(self, views: Array) -> Array:
        return views - (views @ self.axes.T * self.removed) @ self.axes


def join(views: Sequence[Array], shared: Sequence[SharedAxes], weights: Sequence[float]) -> tuple[Array, Array]:
    """Return unit vectors (N, K) whose cosine is the weighted mean of the extractors' cosines, without `shared` axes.

    Also returns the share (N,) of each side's variance that was left.
    """
    parts = [own.remove(view) for own, view in zip(shared, views, strict=True)] if shared else views
    left = [np.maximum(np.vecdot(part, part), 1e-12) for part in parts]
    units = [part * np.sqrt(weight / own)[:, None] for part, own, weight in zip(parts, left, weights, strict=True)]
    return np.hstack(units) if len(units) > 1 else units[0], np.average(left, axis=0, weights=weights)
