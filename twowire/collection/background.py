"""From an extractor's views to unit vectors, less what the voices of an archive have in common (eq. 1)."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from twowire.types import Array

CLEAR_AXIS = 2.0  # times what chance gives


class Background(NamedTuple):
    """An archive's `mean` (k,), and orthonormal `axes` (A, k) along which whole calls differ, as by site or codec."""

    mean: Array
    axes: Array

    def remove(self, views: Array) -> Array:
        centred = views - self.mean
        return centred - centred @ self.axes.T @ self.axes if len(self.axes) else centred


def shared_axes(views: Array, sizes: Array) -> Array:
    """Return the axes (A, k) on which two sides of one call agree, given all the sides' views (N, k), call by call.

    Those two are strangers, so such an axis is nobody's voice. By chance they would disagree as much as they agree.
    """
    firsts = (np.cumsum(sizes) - sizes)[sizes > 1]
    if len(firsts) < 2:
        return views[:0]
    one, other = (each - each.mean(axis=0) for each in (views[firsts], views[firsts + 1]))
    agreements, axes = np.linalg.eigh(one.T @ other + other.T @ one)
    return axes.T[agreements > -CLEAR_AXIS * agreements[0]]


def join(views: Sequence[Array], backgrounds: Sequence[Background], weights: Sequence[float]) -> tuple[Array, Array]:
    """Return unit vectors (N, K) whose cosine is the weighted mean of the extractors' cosines, less any `backgrounds`.

    Also returns the share (N,) of each side's variance that was left.
    """
    parts = [own.remove(view) for own, view in zip(backgrounds, views, strict=True)] if backgrounds else views
    left = [np.maximum(np.vecdot(part, part), 1e-12) for part in parts]
    units = [part * np.sqrt(weight / own)[:, None] for part, own, weight in zip(parts, left, weights, strict=True)]
    return np.hstack(units) if len(units) > 1 else units[0], np.average(left, axis=0, weights=weights)
