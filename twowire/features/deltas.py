"""Time derivatives of features, as Kaldi's add-deltas computes them."""

import numpy as np

from twowire.errors import InputError
from twowire.types import Array

MAX_ORDER = 10
MAX_WINDOW = 100


def add_deltas(feats: Array, order: int = 2, window: int = 2) -> Array:
    """Return float32 (T, D * (order + 1)): feats (T, D), then each derivative.

    Every order filters the original frames, whose first and last are repeated beyond the ends.
    """
    if not (0 <= order <= MAX_ORDER and 1 <= window <= MAX_WINDOW):
        raise InputError(
            f"deltas need an order from 0 to {MAX_ORDER} and a window from 1 to {MAX_WINDOW}, not {order} and {window}"
        )
    num_frames, dim = feats.shape
    if num_frames == 0:
        return np.empty((0, dim * (order + 1)), np.float32)
    reach = order * window
    offsets = np.arange(-window, window + 1)
    slope = offsets / (offsets @ offsets)
    kernels = [np.eye(2 * reach + 1)[reach]]
    for _ in range(order):
        kernels.append(np.convolve(kernels[-1], slope, mode="same"))
    padded = np.pad(feats.astype(np.float32, copy=False), ((reach, reach), (0, 0)), mode="edge")
    contexts = np.lib.stride_tricks.sliding_window_view(padded, (2 * reach + 1, dim))[:, 0]
    return np.matmul(np.array(kernels, np.float32), contexts).reshape(num_frames, -1)
