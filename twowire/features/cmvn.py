"""Mean and variance normalisation over a sliding window, as Kaldi's apply-cmvn-sliding does it."""

import numpy as np

from twowire.errors import InputError
from twowire.types import Array

VARIANCE_FLOOR = 1e-10


def sliding_cmvn(
    feats: Array, window: int = 600, center: bool = False, norm_vars: bool = False, min_window: int = 100
) -> Array:
    """Return float32 (T, D): feats less the mean of each frame's window, and over its standard deviation if asked.

    A centred window slides inwards at the ends rather than shrinking. Otherwise the window ends at the frame,
    but looks ahead at the start to hold min_window frames.
    """
    if window < 1 or min_window < 1:
        raise InputError(f"a normalisation window needs at least one frame, not {min(window, min_window)}")
    if len(feats) == 0:
        return feats.astype(np.float32)
    starts, ends = _windows(len(feats), window, center, min_window)
    values = np.subtract(feats, feats[0], dtype=np.float64)  # constant columns then come out as exact zeros
    means = _window_means(values, starts, ends)
    normalised = values - means
    if norm_vars:
        normalised /= np.sqrt(np.maximum(_window_means(values**2, starts, ends) - means**2, VARIANCE_FLOOR))
    return np.asarray(normalised, np.float32)


def _windows(num_frames: int, window: int, center: bool, min_window: int) -> tuple[Array, Array]:
    """Return each frame's first index and the index past its last."""
    frames = np.arange(num_frames)
    window, min_window = min(window, 2 * num_frames), min(min_window, 2 * num_frames)
    if center:
        starts = np.maximum(frames - window // 2, 0)
        ends = starts + window
    else:
        starts = np.maximum(frames - window, 0)
        ends = np.maximum(frames + 1, min_window)
    overshoot = np.maximum(ends - num_frames, 0)
    return np.maximum(starts - overshoot, 0), ends - overshoot


def _window_means(values: Array, starts: Array, ends: Array) -> Array:
    totals = np.zeros((len(values) + 1, values.shape[1]))
    np.cumsum(values, axis=0, out=totals[1:])
    means = totals.take(ends, axis=0)
    means -= totals.take(starts, axis=0)
    means /= (ends - starts)[:, None]
    return means
