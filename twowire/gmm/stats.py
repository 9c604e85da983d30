"""Baum-Welch statistics: all that the total-variability model needs to know about a stretch of speech."""

import numpy as np

from twowire.gmm.model import DiagGmm
from twowire.types import Array


def baum_welch_stats(gmm: DiagGmm, frames: Array) -> Array:
    """Return float32 (C, 1 + D) for frames (T, D): each component's count N, then its first-order sum F.

    They are neither centred nor whitened, so the statistics of two stretches add up to those of both.
    """
    stats = np.zeros((gmm.num_gauss, 1 + gmm.dim), np.float32)
    for block in gmm.align(frames):
        stats += block.posteriors.T @ block.moments[:, : 1 + gmm.dim]
    stats[:, 1:] += stats[:, :1] * gmm.centre
    return stats
