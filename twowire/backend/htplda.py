"""Heavy-tailed PLDA (Kenny, 2010): Student's t priors on both the speaker and the residual.

    x_r = m + U y + ε_r      y | u ~ N(0, I / u)              u ~ Gamma(n / 2, n / 2)
                             ε_r | v_r ~ N(0, (v_r Λ)⁻¹)      v_r ~ Gamma(ν / 2, ν / 2)

In the coordinates of a Gaussian PLDA, m = 0, Λ = I and U = diag(√ψ), so that q(y) is diagonal.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from twowire.backend.base import Model, Scorer
from twowire.backend.plda import Plda
from twowire.backend.scatter import NEGLIGIBLE
from twowire.types import Array

# The counts are fixed, so that a score does not depend on the trials that share its block. A lone vector needs more,
# because nothing but its shape says whether the speaker or the residual made it long.
NUM_UPDATES, NUM_UPDATES_ALONE = 6, 24
VALUES_IN_CACHE = 1 << 17


class Posterior(NamedTuple):
    """q(y) for B sets of R vectors, and the two expectations that fix q(u) and q(v)."""

    means: Array  # (B, d)
    variances: Array  # (B, d)
    speaker_energy: Array  # ⟨yᵀy⟩, (B,)
    residual_energy: Array  # ⟨ε_rᵀΛε_r⟩, (B, R)


def log_scale_mixture(energy: Array, dof: float, dim: int) -> Array:
    """Return log E[w^(dim / 2) exp(-w energy / 2)] for w ~ Gamma(dof / 2, dof / 2); it tends to -energy / 2."""
    constant = math.lgamma((dof + dim) / 2) - math.lgamma(dof / 2) - dim / 2 * math.log(dof / 2)
    return constant - (dof + dim) / 2 * np.log1p(energy.astype(np.float64) / dof)


@dataclass(frozen=True)
class HeavyTailedPlda(Model):
    """The covariances of `gaussian`, with n = `speaker_dof` and ν = `residual_dof` degrees of freedom."""

    gaussian: Plda
    speaker_dof: float
    residual_dof: float

    @cached_property
    def psi(self) -> Array:
        """The diagonal (d,) of UᵀΛU. Directions in which speakers do not differ would only loosen the bound."""
        psi = self.gaussian.psi
        return psi[: np.count_nonzero(psi >= NEGLIGIBLE * psi[0])]

    def project(self, vectors: Array) -> Array:
        return self.gaussian.project(vectors)

    def reduce(self, vectors: Array) -> tuple[Array, Array]:
        """Return all that inference needs of projected vectors (..., k): UᵀΛx (..., d) and xᵀΛx (...)."""
        return vectors[..., : len(self.psi)] * np.sqrt(self.psi), np.vecdot(vectors, vectors)

    def infer(self, loadings: Array, energies: Array) -> Posterior:
        """Alternate q(y) with q(u) and q(v), given UᵀΛx (B, R, d) and xᵀΛx (B, R), in the precision of those."""
        n, nu, dim = self.speaker_dof, self.residual_dof, len(self.gaussian.mean)
        basis = np.stack([np.ones_like(self.psi), self.psi]).astype(loadings.dtype)
        u, v = np.ones_like(energies[:, 0]), np.ones_like(energies)
        for _ in range(NUM_UPDATES if energies.shape[1] > 1 else NUM_UPDATES_ALONE):
            variances = 1 / (np.column_stack([u, v.sum(axis=1)]) @ basis)
            means = np.vecmat(v, loadings) * variances
            spread, spread_seen = basis @ variances.T
            length, length_seen = basis @ (means * means).T
            misfit = np.maximum(energies - 2 * np.matvec(loadings, means) + length_seen[:, None], 0)
            # ⟨u⟩ = (n + d) / (n + ⟨yᵀy⟩) with the variance term moved to the left, as in MacKay's updates, and ⟨v⟩
            # likewise: the same fixed point as plain alternation, in a few steps instead of dozens.
            u = (n + len(self.psi) - u * spread) / (n + length)
            v = (nu + dim - v * spread_seen[:, None]) / (nu + misfit)
        return Posterior(means, variances, length + spread, misfit + spread_seen[:, None])

    def bound(self, posterior: Posterior) -> Array:
        """Return the variational lower bound (B,) at q(y), with q(u) and q(v) at their best."""
        rank, dim = len(self.psi), len(self.gaussian.mean)
        entropy = (np.log(posterior.variances).sum(axis=1) + rank) / 2
        speaker = log_scale_mixture(posterior.speaker_energy, self.speaker_dof, rank)
        residuals = log_scale_mixture(posterior.residual_energy, self.residual_dof, dim) + self.gaussian.log_normalizer
        return entropy + speaker + residuals.sum(axis=1)

    def coherence(self, sets: Array) -> Array:
        """Return the lower bound on the log density of each set's vectors as one speaker's."""
        return self.bound(self.infer(*self.reduce(sets)))

    def scorer(self, enrolled: Sequence[Array], tests: Array) -> Scorer:
        """Score by L(W, x) - L(W) - L(x), eq. 8. Each vector of W has its own weight, so their mean would not do."""
        counts = np.array([len(vectors) for vectors in enrolled])
        starts, first_test = np.cumsum(counts) - counts, counts.sum()
        loadings, energies = (part.astype(np.float32) for part in self.reduce(np.concatenate([*enrolled, tests])))

        def bounds(models: Array, extra: Array) -> Array:
            """Return L (n,) of each model's vectors together with the rows in `extra` (n, 0 or 1)."""
            result = np.empty(len(models))
            sizes = counts[models]
            for size in np.unique(sizes):
                trials = np.flatnonzero(sizes == size)
                result[trials] = of_rows(np.hstack([starts[models[trials], None] + np.arange(size), extra[trials]]))
            return result

        def of_rows(rows: Array) -> Array:
            blocks = np.array_split(rows, 1 + rows.size * len(self.psi) // VALUES_IN_CACHE)
            return np.concatenate([self.bound(self.infer(loadings[block], energies[block])) for block in blocks])

        of_models = bounds(np.arange(len(counts)), np.empty((len(counts), 0), dtype=int))
        of_tests = of_rows(first_test + np.arange(len(tests))[:, None])
        return lambda rows, columns: bounds(rows, first_test + columns[:, None]) - of_models[rows] - of_tests[columns]
