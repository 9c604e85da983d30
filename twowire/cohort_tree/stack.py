"""Many small mixtures of one shape, held in three arrays so that one matrix product scores them all."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from twowire.gmm.model import LOWEST_LOG_RATIO, DiagGmm
from twowire.types import Array

_BLOCK = 1 << 17  # Gaussian-by-frame values at a time: a block stays in the processor's cache


@dataclass(frozen=True)
class GmmStack:
    """N diagonal mixtures of C Gaussians in D dimensions, in float32."""

    weights: Array  # (N, C)
    means: Array  # (N, C, D)
    variances: Array  # (N, C, D)

    @classmethod
    def of(cls, gmms: Sequence[DiagGmm]) -> "GmmStack":
        """Stack mixtures."""
        columns = [gmm.weights for gmm in gmms], [gmm.means for gmm in gmms], [gmm.variances for gmm in gmms]
        return cls(*(np.array(column, dtype=np.float32) for column in columns))

    @classmethod
    def join(cls, stacks: Iterable["GmmStack"]) -> "GmmStack":
        """Put one or more stacks end to end."""
        columns = zip(*((stack.weights, stack.means, stack.variances) for stack in stacks), strict=True)
        return cls(*(np.concatenate(column) for column in columns))

    def __len__(self) -> int:
        return len(self.weights)

    def __getitem__(self, rows: Array | slice) -> "GmmStack":
        return GmmStack(self.weights[rows], self.means[rows], self.variances[rows])

    def moments(self) -> Array:
        """Return each Gaussian's expectation of (x, x², 1), (N, C, 2D + 1)."""
        ones = np.ones_like(self.weights)[..., None]
        return np.concatenate([self.means, self.means**2 + self.variances, ones], axis=-1)

    def exponents(self) -> Array:
        """Return each Gaussian's -(x - μ)ᵀΣ⁻¹(x - μ) / 2 as coefficients of (x, x², 1), (N, C, 2D + 1)."""
        linear = self.means / self.variances
        constant = -0.5 * np.einsum("ncd,ncd->nc", linear, self.means)
        return np.concatenate([linear, -0.5 / self.variances, constant[..., None]], axis=-1)

    def log_normalisers(self) -> Array:
        """Return the logarithm of the factor before the exponential in eq. 3, (N, C)."""
        return -0.5 * np.log(2 * np.pi * self.variances).sum(axis=-1)

    def log_likelihoods(self, frames: Array) -> Iterator[Array]:
        """Yield log p_i(f_n) of eq. 2 for frames (T, D), a few models at a time, (models, T)."""
        powers = np.concatenate([frames.T, frames.T**2, np.ones((1, len(frames)))], dtype=np.float32)
        step = max(1, _BLOCK // (self.weights.shape[1] * len(frames)))
        for start in range(0, len(self), step):
            block = self[start : start + step]
            terms = block.exponents()
            terms[..., -1] += np.log(block.weights) + block.log_normalisers()
            joint = (terms.reshape(-1, len(powers)) @ powers).reshape(*block.weights.shape, -1)
            best = joint.max(axis=1)
            joint -= best[:, None]
            np.maximum(joint, LOWEST_LOG_RATIO, out=joint)
            yield best + np.log(np.exp(joint, out=joint).sum(axis=1))

    def average_log_likelihoods(self, frames: Array) -> Array:
        """Return log P(O | M_i) of eq. 2 divided by the number of frames, (N,)."""
        return np.concatenate([block.mean(axis=1, dtype=np.float64) for block in self.log_likelihoods(frames)])
