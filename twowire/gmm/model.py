"""The Gaussian mixture with diagonal covariances: UBM, speaker model and speech model alike."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import scipy

from twowire.errors import InputError
from twowire.types import Array

BLOCK_FRAMES = 1024  # scored at once: enough for a fast product, few enough for the cache
BEAM = 8.0  # the components further than this below a frame's best log score hold under 0.1% of it, on average
LOWEST_LOG_RATIO = -40.0  # far lower ones become denormal numbers, which slow all later arithmetic


class Alignment(NamedTuple):
    """A block of B frames shared out among the C components."""

    moments: Array  # (B, 1 + 2D): 1, x and x², with x measured from the mixture's mean
    posteriors: "scipy.sparse.csr_array"  # (B, C), with a dozen or so entries in a row
    log_likelihoods: Array  # (B,), summed over those entries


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

    def component_scores(self, frames: Array) -> Array:
        """Return log p(x, component) (T, C) for frames (T, D)."""
        return np.asarray(self._moments(frames) @ self._natural_parameters)

    def log_likelihoods(self, frames: Array) -> Array:
        """Return log p(x) (T,) for frames (T, D)."""
        result = np.empty(len(frames), np.float32)
        for start in range(0, len(frames), BLOCK_FRAMES):
            ratios, best = _ratios_to_best(self.component_scores(frames[start : start + BLOCK_FRAMES]))
            result[start : start + BLOCK_FRAMES] = best + np.log(np.einsum("tc->t", ratios))
        return result

    def posteriors(self, frames: Array) -> Array:
        """Return p(component | x) (T, C) for frames (T, D). For sums over many frames, `align` is faster."""
        ratios, _ = _ratios_to_best(self.component_scores(frames))
        ratios /= ratios.sum(axis=1, keepdims=True)
        return ratios

    def align(self, frames: Array) -> Iterator[Alignment]:
        """Align frames (T, D) block by block, keeping for each frame only the components within the beam.

        That spares nearly all the exponentials, and makes the statistics a sparse product.
        """
        space = np.empty((min(len(frames), BLOCK_FRAMES), self.num_gauss), np.float32)  # fresh pages are slow
        for start in range(0, len(frames), BLOCK_FRAMES):
            moments = self._moments(frames[start : start + BLOCK_FRAMES])
            scores = np.matmul(moments, self._natural_parameters, out=space[: len(moments)])
            best = scores[np.arange(len(scores)), scores.argmax(axis=1)]  # twice as fast as max
            if not np.isfinite(best).all():
                raise InputError("the features are too large for the GMM to score")
            kept = np.flatnonzero(scores >= (best - BEAM)[:, None])
            bounds = np.searchsorted(kept, np.arange(0, scores.size + 1, self.num_gauss))
            rows = np.repeat(np.arange(len(scores)), np.diff(bounds))
            ratios = np.exp(scores.take(kept) - best[rows])
            totals = np.add.reduceat(ratios, bounds[:-1])
            entries = ratios / totals[rows], kept - rows * self.num_gauss, bounds
            yield Alignment(moments, scipy.sparse.csr_array(entries, scores.shape), best + np.log(totals))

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


def _ratios_to_best(scores: Array) -> tuple[Array, Array]:
    """Turn log scores (T, C), in place, into ratios to each row's best; return them and the best (T,)."""
    best = scores.max(axis=1)
    scores -= best[:, None]
    return np.exp(np.maximum(scores, LOWEST_LOG_RATIO, out=scores), out=scores), best
