"""The Gaussian mixture with diagonal covariances: UBM, speaker model and speech model alike."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from twowire.errors import InputError
from twowire.types import Array

BLOCK_SCORES = 1 << 19  # frames times components scored at once
MAX_BLOCK_FRAMES = 2048
LOWEST_LOG_RATIO = -40.0  # far lower ones become denormal numbers, which slow the products down


class Alignment(NamedTuple):
    """A block of B frames shared out among the C components."""

    moments: Array  # (B, 1 + 2D): 1, x and x², with x measured from the mixture's mean
    posteriors: Array  # (B, C)
    log_likelihoods: Array  # (B,)


@dataclass(frozen=True, eq=False)
class DiagGmm:
    """C Gaussians in D dimensions."""

    weights: Array  # (C,)
    means: Array  # (C, D)
    variances: Array  # (C, D)

    @property
    def num_gauss(self) -> int:
        return len(self.weights)

    @property
    def dim(self) -> int:
        return int(self.means.shape[1])

    @cached_property
    def centre(self) -> Array:
        """The mixture's mean (D,). Squares are taken about it, so that float32 suffices for any offset."""
        return np.asarray(self.weights @ self.means, np.float32)

    def log_likelihoods(self, frames: Array) -> Array:
        """Return log p(x) (T,) for frames (T, D)."""
        return np.concatenate([block.log_likelihoods for block in self.align(frames)])

    def posteriors(self, frames: Array) -> Array:
        """Return p(component | x) (T, C) for frames (T, D)."""
        return np.concatenate([block.posteriors for block in self.align(frames)])

    def component_scores(self, frames: Array) -> Array:
        """Return log p(x, component) (T, C) for frames (T, D)."""
        return np.asarray(self._moments(frames) @ self._natural_parameters)

    def align(self, frames: Array) -> Iterator[Alignment]:
        """Align frames (T, D) in blocks that fit the cache. No frames give one empty block."""
        step = min(MAX_BLOCK_FRAMES, 1 + BLOCK_SCORES // self.num_gauss)
        for start in range(0, max(len(frames), 1), step):
            moments = self._moments(frames[start : start + step])
            scores = moments @ self._natural_parameters
            best = scores.max(axis=1)
            scores -= best[:, None]
            np.exp(np.maximum(scores, LOWEST_LOG_RATIO, out=scores), out=scores)
            totals = scores.sum(axis=1)
            scores /= totals[:, None]
            yield Alignment(moments, scores, best + np.log(totals))

    def _moments(self, frames: Array) -> Array:
        if frames.shape[1] != self.dim:
            raise InputError(f"the features have {frames.shape[1]} dimensions but the GMM has {self.dim}")
        centred = np.subtract(frames, self.centre, dtype=np.float32)
        return np.hstack([np.ones((len(frames), 1), np.float32), centred, centred * centred])

    @cached_property
    def _natural_parameters(self) -> Array:
        """The matrix (1 + 2D, C) that turns a frame's moments into log p(x, component)."""
        means, precisions = self.means.astype(np.float64) - self.centre, 1 / self.variances.astype(np.float64)
        log_weights = np.log(np.maximum(self.weights, np.finfo(np.float32).tiny))
        constants = log_weights + 0.5 * (np.log(precisions / (2 * np.pi)) - means**2 * precisions).sum(axis=1)
        return np.ascontiguousarray(np.column_stack([constants, means * precisions, -0.5 * precisions]).T, np.float32)
