"""A recording as rows of 10 ms, from which stretches can be picked without copying the rest."""

import numpy as np

from twowire.turns import FRAMES_PER_SECOND
from twowire.types import Array

_BLOCK_FRAMES = 4096


def to_frames(samples: Array, rate: int) -> Array:
    """Return samples (n,) as float32 (T, rate / 100)."""
    samples, size = np.asarray(samples, np.float32), rate // FRAMES_PER_SECOND
    return samples[: len(samples) // size * size].reshape(-1, size)


def splice(frames: Array, rows: Array) -> Array:
    """Join some rows of frames into samples (n,). Cuts are faded: a click would fill the bands that a line lacks."""
    picked, size = frames[rows], frames.shape[1]
    rise, cuts = np.hanning(2 * size)[:size].astype(np.float32), np.diff(rows) != 1
    picked[np.append(True, cuts)] *= rise
    picked[np.append(cuts, True)] *= rise[::-1]
    return picked.ravel()


def log_energy(frames: Array) -> Array:
    """Return the natural log of the power in the 30 ms around each frame, (T,), over a floor of one 16-bit step."""
    power = np.ones(len(frames))
    for start in range(0, len(frames), _BLOCK_FRAMES):
        power[start : start + _BLOCK_FRAMES] += frames[start : start + _BLOCK_FRAMES].var(axis=1)
    padded = np.concatenate([power[:1], power, power[-1:]])
    return np.log((padded[:-2] + padded[1:-1] + padded[2:]) / 3)
