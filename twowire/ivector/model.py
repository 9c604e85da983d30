"""The total-variability model: a recording's GMM means are m + Σ^½ T w, with the i-vector w ~ N(0, I)."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from twowire.errors import InputError
from twowire.gmm.model import DiagGmm
from twowire.ivector import packed
from twowire.types import Array

BATCH_SIZE = 128  # recordings whose statistics make the products run near the processor's peak
LARGE_BATCH_SIZE = 512  # enough recordings that rebuilding the Gram matrices for each batch costs little
LARGE_GRAMS = 1 << 28  # numbers; a gigabyte
_GRAMS_AT_ONCE = 128


def has_large_grams(num_gauss: int, rank: int) -> bool:
    return num_gauss * packed.packed_size(rank) > LARGE_GRAMS


@dataclass(frozen=True, eq=False)
class TotalVariability:
    """R factors over C Gaussians in D dimensions, in float32.

    Its methods take a batch of Baum-Welch statistics (B, C, 1 + D), as `gmm.stats` makes them.
    """

    means: Array  # (C, D): m, which minimum divergence moves away from the UBM's means
    variances: Array  # (C, D): Σ, the UBM's
    loadings: Array  # (C, D, R): T, in units of each Gaussian's standard deviation

    @property
    def rank(self) -> int:
        return int(self.loadings.shape[2])

    @property
    def is_large(self) -> bool:
        return has_large_grams(len(self.means), self.rank)

    @property
    def batch_size(self) -> int:
        """How many recordings are worth giving to `extract` at once."""
        return LARGE_BATCH_SIZE if self.is_large else BATCH_SIZE

    def extract(self, stats: Array) -> Array:
        """Return the i-vectors (B, R): the posterior means (I + P)⁻¹ b. No frames give the prior's mean, zero."""
        self.check_stats(stats.shape[1:])
        if self.is_large:
            return self._extract_without_grams(stats)
        ivectors = np.empty((len(stats), self.rank), np.float32)
        for start in range(0, len(stats), BATCH_SIZE):
            batch = stats[start : start + BATCH_SIZE]
            ivectors[start : start + BATCH_SIZE] = self._solve(batch, self.precisions(batch))
        return ivectors

    def _extract_without_grams(self, stats: Array) -> Array:
        """Build the Gram matrices a few at a time, which spares a large model gigabytes."""
        precisions = np.zeros((len(stats), packed.packed_size(self.rank)), np.float32)
        grams = np.empty((_GRAMS_AT_ONCE, precisions.shape[1]), np.float32)
        for start in range(0, len(self.means), _GRAMS_AT_ONCE):
            counts = np.ascontiguousarray(stats[:, start : start + _GRAMS_AT_ONCE, 0].T, np.float32)
            for gram, loading in zip(grams, self.loadings[start:], strict=False):
                packed.add_gram(gram, loading, keep=0.0)
            packed.add_product(precisions, counts, grams[: len(counts)])
        return self._solve(stats, precisions)

    def _solve(self, stats: Array, precisions: Array) -> Array:
        pairs = zip(self.linear(stats), precisions, strict=True)
        return np.concatenate([packed.Cholesky(precision, ridge=1.0).solve(b[None]) for b, precision in pairs])

    def linear(self, stats: Array) -> Array:
        """Return b = Tᵀ F (B, R), with F centred and whitened."""
        return np.asarray(self.whiten(stats) @ self.loadings.reshape(-1, self.rank))

    def precisions(self, stats: Array) -> Array:
        """Return P = Σ_c N_c T_cᵀ T_c as triangles (B, R (R + 1) / 2); see `ivector.packed`."""
        return np.asarray(np.ascontiguousarray(stats[:, :, 0], np.float32) @ self.grams)

    def whiten(self, stats: Array) -> Array:
        """Return Σ^-½ (F - N m) as supervectors (B, C D)."""
        self.check_stats(stats.shape[1:])
        whitened = np.multiply(stats[:, :, :1], -self.means, dtype=np.float32)
        whitened += stats[:, :, 1:]
        whitened /= np.sqrt(self.variances)
        return np.asarray(whitened.reshape(len(stats), self.means.size))

    def adapted_means(self, ivector: Array) -> Array:
        """Return the GMM means (C, D) of the speaker with this i-vector (R,)."""
        offsets = self.loadings.reshape(-1, self.rank) @ ivector.astype(np.float32)
        return np.asarray(self.means + np.sqrt(self.variances) * offsets.reshape(self.means.shape))

    @cached_property
    def grams(self) -> Array:
        """Each T_cᵀ T_c as a triangle (C, R (R + 1) / 2). Rebuilding them is about as quick as reading them."""
        grams = np.zeros((len(self.loadings), packed.packed_size(self.rank)), np.float32)
        for gram, loading in zip(grams, self.loadings, strict=True):
            packed.add_gram(gram, loading)
        return grams

    def check_stats(self, shape: tuple[int, ...]) -> None:
        """Refuse one recording's statistics if their shape is not this model's."""
        num_gauss, dim = self.means.shape
        if shape != (num_gauss, 1 + dim):
            raise InputError(
                f"the statistics are {' x '.join(map(str, shape))} but the extractor needs {num_gauss} x {1 + dim}"
            )

    def check_ubm(self, ubm: DiagGmm) -> None:
        """Refuse a UBM other than the one that this model was trained on."""
        if ubm.variances.shape != self.variances.shape or not np.allclose(ubm.variances, self.variances, rtol=1e-4):
            raise InputError("the extractor was trained on another UBM")
