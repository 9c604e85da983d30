"""Kaldi's i-vector model, in which Gaussian c is N(M_c w, Σ_c) with w ~ N(w₀, I), and w₀ = (offset, 0, ..., 0).

With Σ_c⁻¹ = L_c L_cᵀ, the frames L_cᵀ x follow our own model: unit variances, means L_cᵀ M_c w₀ and loadings L_cᵀ M_c.
Its i-vector is w − w₀, which is what ivector-extract writes.
"""

from dataclasses import dataclass

import numpy as np
import scipy

from twowire.ivector import packed
from twowire.ivector.model import TotalVariability
from twowire.types import Array

# Stop where Kaldi stops, short of the optimum, since back ends that were trained with Kaldi expect that result.
WEIGHT_UPDATES, SETTLED = 4, 0.1


@dataclass(frozen=True, eq=False)
class KaldiVariability:
    whitened: TotalVariability
    factors: Array  # (C, D, D): L
    offset: float
    weight_loadings: Array | None  # (C, R): the mixture's weights are softmax(W w), if it was trained so

    @classmethod
    def of(cls, loadings: Array, precisions: Array, offset: float, weight_loadings: Array | None) -> "KaldiVariability":
        """Take float32 M (C, D, R), which is overwritten, and Σ⁻¹ (C, D, D)."""
        factors = np.linalg.cholesky(precisions).astype(np.float32)
        for factor, loading in zip(factors, loadings, strict=True):
            loading[:] = factor.T @ loading
        means = np.float32(offset) * loadings[:, :, 0]
        return cls(TotalVariability(means, np.ones_like(means), loadings), factors, offset, weight_loadings)

    @property
    def batch_size(self) -> int:
        return self.whitened.batch_size

    def extract(self, stats: Array) -> Array:
        """Return the i-vectors (B, R) of Baum-Welch statistics (B, C, 1 + D)."""
        self.whitened.check_stats(stats.shape[1:])
        stats = stats.copy()
        stats[:, :, 1:] = (stats[:, :, 1:].swapaxes(0, 1) @ self.factors).swapaxes(0, 1)
        ivectors = self.whitened.extract(stats)
        if self.weight_loadings is not None:
            for ivector, own in zip(ivectors, stats, strict=True):
                ivector[:] = self._with_weights(ivector, own[None], self.weight_loadings)
        return ivectors

    def _with_weights(self, ivector: Array, stats: Array, loadings: Array) -> Array:
        """Add the evidence of the counts, by the quadratic approximation of the subspace GMM (Povey et al., 2011)."""
        counts, prior_mean = stats[0, :, 0], self.offset * np.eye(len(ivector))[0]
        precision = packed.unpack(self.whitened.precisions(stats)[0]) + np.eye(len(ivector))
        linear = precision @ ivector
        for _ in range(WEIGHT_UPDATES):
            expected = counts.sum() * scipy.special.softmax(loadings @ (prior_mean + ivector))
            curvature = (loadings.T * np.maximum(counts, expected)) @ loadings
            slope = (counts - expected) @ loadings + curvature @ ivector
            previous, ivector = ivector, np.linalg.solve(precision + curvature, linear + slope)
            if np.linalg.norm(ivector - previous) < SETTLED:
                break
        return ivector
