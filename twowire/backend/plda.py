"""Gaussian PLDA in its two-covariance form, with the parameters that Kaldi stores."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from twowire.backend.base import Model, Scorer
from twowire.backend.products import product_scorer
from twowire.backend.scatter import Scatter, diagonalize
from twowire.types import Array


@dataclass(frozen=True)
class Plda(Model):
    """After `transform` (k, k) of x - `mean` (k,), speakers have variances `psi` (k,) and their vectors variance 1."""

    mean: Array
    transform: Array
    psi: Array

    @cached_property
    def log_normalizer(self) -> float:
        """What each vector adds to a log density whatever its value: ½ log |Λ| - (k / 2) log 2π."""
        return float(np.linalg.slogdet(self.transform)[1] - len(self.mean) * np.log(2 * np.pi) / 2)

    def project(self, vectors: Array) -> Array:
        return (vectors - self.mean) @ self.transform.T

    def coherence(self, sets: Array) -> Array:
        """Return the log density of each set's vectors as one speaker's."""
        count = sets.shape[1]
        explained = sets.sum(axis=1) ** 2 @ (self.psi / (1 + count * self.psi))
        constant = count * self.log_normalizer - np.log1p(count * self.psi).sum() / 2
        return constant + (explained - np.einsum("brk,brk->b", sets, sets)) / 2

    def scorer(self, enrolled: Sequence[Array], tests: Array) -> Scorer:
        means = np.stack([vectors.mean(axis=0) for vectors in enrolled])
        return self.mean_scorer(means, np.array([len(vectors) for vectors in enrolled]), tests)

    def mean_scorer(self, means: Array, counts: Array, tests: Array) -> Scorer:
        """Score by eq. 8 from each speaker's mean (M, k) and number of vectors (M,), which are sufficient statistics.

        The log ratio of the test's density given the speaker to its prior density is linear in (x², x, 1).
        """
        uncertainty = self.psi / (1 + counts[:, None] * self.psi)
        centres = counts[:, None] * uncertainty * means
        same, different = 1 + uncertainty, 1 + self.psi
        constants = (np.log(different / same) - centres**2 / same).sum(axis=1) / 2
        return product_scorer(
            np.column_stack([(1 / different - 1 / same) / 2, centres / same, constants]),
            np.column_stack([tests**2, tests, np.ones(len(tests))]),
        )

    def to_expected_length(self, means: Array, counts: Array | int = 1) -> Array:
        """Scale projected means (N, k) of `counts` (N,) vectors to the length that the model expects, as Kaldi does."""
        squares = (means**2 / (self.psi + 1 / np.reshape(counts, (-1, 1)))).mean(axis=1, keepdims=True)
        return means / np.sqrt(np.where(squares > 0, squares, 1))


@dataclass(frozen=True)
class KaldiPlda(Plda):
    """Scores as Kaldi's ivector-plda-scoring does, which scales each test and each speaker's mean first."""

    def coherence(self, sets: Array) -> Array:
        return super().coherence(self.to_expected_length(sets.reshape(-1, sets.shape[2])).reshape(sets.shape))

    def mean_scorer(self, means: Array, counts: Array, tests: Array) -> Scorer:
        return super().mean_scorer(self.to_expected_length(means, counts), counts, self.to_expected_length(tests))


def train_plda(scatter: Scatter, num_iters: int, ridge: float = 0.0) -> Plda:
    """Estimate both covariances by EM. With no `ridge` (see `Scatter.ridge`) the result is Kaldi's."""
    mean = scatter.means.mean(axis=0)
    counts = scatter.counts[:, None]
    transform, psi = np.eye(len(mean)), np.ones(len(mean))
    for _ in range(num_iters):
        # Each speaker's posterior is diagonal in the current model's coordinates.
        means = (scatter.means - mean) @ transform.T
        variances = psi / (1 + counts * psi)
        centres = counts * variances * means
        residuals = means - centres
        between = centres.T @ centres + np.diag(variances.sum(axis=0))
        within = (counts * residuals).T @ residuals + np.diag((counts * variances).sum(axis=0))
        back = np.linalg.inv(transform)
        transform, psi = diagonalize(
            (scatter.within + back @ within @ back.T) / counts.sum() + scatter.ridge(ridge),
            back @ between @ back.T / len(counts),
        )
    return Plda(mean, transform, psi)
