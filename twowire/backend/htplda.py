"""Heavy-tailed PLDA (Kenny, 2010): Student's t priors on both the speaker and the residual.

    x_r = m + U y + ε_r      y | u ~ N(0, I / u)              u ~ Gamma(n / 2, n / 2)
                             ε_r | v_r ~ N(0, (v_r Λ)⁻¹)      v_r ~ Gamma(ν / 2, ν / 2)

In the coordinates of a Gaussian PLDA, m = 0, Λ = I and U = diag(√ψ), so that q(y) is diagonal.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from twowire.backend.base import Model, Scorer
from twowire.backend.nodes import choose_nodes
from twowire.backend.plda import Plda
from twowire.backend.scatter import NEGLIGIBLE
from twowire.types import Array

# The numbers of iterations are fixed, so that a score does not depend on the trials that share its block. A lone vector
# needs more, because nothing but its shape says whether the speaker or the residual made it long.
NUM_UPDATES, NUM_UPDATES_ALONE = 6, 24
VALUES_IN_CACHE = 1 << 17
TRIALS_AT_ONCE = 8192
MAX_PAIRED = 12  # a model with more vectors is scored directly, since the short cut of `nodes` would be slower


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

    def arrays(self) -> dict[str, Array]:
        return {"dofs": np.array([self.speaker_dof, self.residual_dof]), **self.gaussian.arrays()}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array]) -> Self:
        return cls(Plda(arrays["mean"], arrays["transform"], arrays["psi"]), *arrays["dofs"].tolist())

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
        basis = np.stack([np.ones_like(self.psi), self.psi]).astype(loadings.dtype)
        u, v = np.ones_like(energies[:, 0]), np.ones_like(energies)
        for _ in range(NUM_UPDATES if energies.shape[1] > 1 else NUM_UPDATES_ALONE):
            variances = 1 / (np.column_stack([u, v.sum(axis=1)]) @ basis)
            means = np.vecmat(v, loadings) * variances
            spread, spread_seen = basis @ variances.T
            length, length_seen = basis @ (means * means).T
            misfit = np.maximum(energies - 2 * np.matvec(loadings, means) + length_seen[:, None], 0)
            u, v = self.next_u(u, length, spread), self.next_v(v, misfit, spread_seen[:, None])
        return Posterior(means, variances, length + spread, misfit + spread_seen[:, None])

    def next_u(self, u: Array, length: Array, spread: Array) -> Array:
        """Return ⟨u⟩ = (n + d) / (n + ⟨yᵀy⟩), with the variance term moved to the left as in MacKay's updates.

        That has the same fixed point as plain alternation, and gets there in a few steps instead of dozens.
        """
        return (self.speaker_dof + len(self.psi) - u * spread) / (self.speaker_dof + length)

    def next_v(self, v: Array, misfit: Array, spread: Array) -> Array:
        """Return ⟨v⟩, likewise."""
        return (self.residual_dof + len(self.gaussian.mean) - v * spread) / (self.residual_dof + misfit)

    def bound(self, posterior: Posterior) -> Array:
        """Return the variational lower bound (B,) at q(y), with q(u) and q(v) at their best."""
        return self.bound_of(
            np.log(posterior.variances).sum(axis=1), posterior.speaker_energy, posterior.residual_energy
        )

    def bound_of(self, log_determinant: Array, speaker_energy: Array, residual_energy: Array) -> Array:
        rank, dim = len(self.psi), len(self.gaussian.mean)
        speaker = log_scale_mixture(speaker_energy, self.speaker_dof, rank)
        residuals = log_scale_mixture(residual_energy, self.residual_dof, dim) + self.gaussian.log_normalizer
        return (log_determinant + rank) / 2 + speaker + residuals.sum(axis=1)

    @cached_property
    def nodes(self) -> tuple[Array, Array]:
        """The nodes (K,) of `psi`, and the weights (K, d) that gather a sum onto them, in float32."""
        nodes, weights = choose_nodes(self.psi)
        return nodes.astype(np.float32), weights.astype(np.float32)

    def bound_at_nodes(self, pairs: Array, energies: Array) -> Array:
        """As `bound` after `infer`, from xᵀΛx (R, B) and each two vectors' product at the nodes (R (R + 1) / 2, K, B).

        The pairs are in the order of `np.tril_indices`.
        """
        nodes, weights = self.nodes
        psi, sizes = nodes[:, None], weights.sum(axis=1)
        first, second = np.tril_indices(len(energies))
        twice = np.where(first == second, np.float32(1), np.float32(2))[:, None]
        places = np.empty((len(energies),) * 2, np.intp)
        places[first, second] = places[second, first] = np.arange(len(first))
        u, v = np.ones_like(energies[0]), np.ones_like(energies)
        for _ in range(NUM_UPDATES):
            variances = psi * v.sum(axis=0)
            variances += u
            shares = psi * np.reciprocal(variances, out=variances)
            squares = np.einsum("pkb,pb->kb", pairs, twice * v[first] * v[second])
            squares *= shares
            length, length_seen = (np.einsum("kb,kb->b", squares, each) for each in (variances, shares))
            spread, spread_seen = sizes @ variances, sizes @ shares
            explained = np.einsum("rsb,sb->rb", np.einsum("pkb,kb->pb", pairs, shares)[places], v)
            misfit = np.maximum(energies - 2 * explained + length_seen, 0)
            u, v = self.next_u(u, length, spread), self.next_v(v, misfit, spread_seen)
        return self.bound_of(sizes @ np.log(variances), length + spread, (misfit + spread_seen).T)

    def coherence(self, sets: Array) -> Array:
        """Return the lower bound on the log density of each set's vectors as one speaker's."""
        return self.bound(self.infer(*self.reduce(sets)))

    def scorer(self, enrolled: Sequence[Array], tests: Array) -> Scorer:
        """Score by L(W, x) - L(W) - L(x), eq. 8. Each vector of W has its own weight, so their mean would not do."""
        return _Trials(self, enrolled, tests).score


class _Trials:
    """The vectors of all models and then of all tests, with what each contributes to every trial that it is in."""

    def __init__(self, model: HeavyTailedPlda, enrolled: Sequence[Array], tests: Array) -> None:
        self._model = model
        self._counts = np.array([len(vectors) for vectors in enrolled])
        self._starts, self._first_test = np.cumsum(self._counts) - self._counts, self._counts.sum()
        vectors = np.concatenate([*enrolled, tests]).astype(np.float32)
        self._vectors, self._energies = vectors[:, : len(model.psi)].copy(), np.vecdot(vectors, vectors)
        self._squares = model.nodes[1] @ np.square(self._vectors).T
        self._of_tests = self._bounds(self._first_test + np.arange(len(tests))[:, None])
        self._of_models = np.empty(len(enrolled))
        self._pairs: dict[int, Array] = {}  # (R (R + 1) / 2, K, models of R vectors)
        self._places = np.empty_like(self._counts)  # of each model among those of its size
        for size in set(self._counts.tolist()):
            models = np.flatnonzero(self._counts == size)
            rows = self._starts[models, None] + np.arange(size)
            self._of_models[models], self._places[models] = self._bounds(rows), np.arange(len(models))
            if size <= MAX_PAIRED:
                own = self._vectors[rows.T]
                self._pairs[size] = np.vstack([model.nodes[1] @ (own[: r + 1] * own[r]).mT for r in range(size)])

    def score(self, rows: Array, columns: Array) -> Array:
        joint, sizes = np.empty(len(rows)), self._counts[rows]
        for size in np.flatnonzero(np.bincount(sizes)).tolist():
            alike = np.flatnonzero(sizes == size)
            for trials in np.array_split(alike, 1 + len(alike) // TRIALS_AT_ONCE):
                joint[trials] = self._joint_bounds(size, rows[trials], self._first_test + columns[trials])
        return joint - self._of_models[rows] - self._of_tests[columns]

    def _joint_bounds(self, size: int, models: Array, tests: Array) -> Array:
        rows = np.vstack([self._starts[models] + np.arange(size)[:, None], tests])
        if size > MAX_PAIRED:
            return self._bounds(rows.T)
        weights, known = self._model.nodes[1], len(self._pairs[size])
        pairs = np.empty((known + size + 1, len(weights), len(models)), np.float32)
        # Any other mode copies through a buffer.
        self._pairs[size].take(self._places[models], axis=-1, out=pairs[:known], mode="clip")
        pairs[-1] = self._squares.take(tests, axis=-1)
        step = 1 + VALUES_IN_CACHE // (len(rows) * weights.shape[1])
        for start in range(0, len(models), step):
            vectors = self._vectors.take(rows[:, start : start + step], axis=0)
            vectors[:-1] *= vectors[-1]
            np.matmul(weights, vectors[:-1].mT, out=pairs[known:-1, :, start : start + step])
        return self._model.bound_at_nodes(pairs, self._energies[rows])

    def _bounds(self, rows: Array) -> Array:
        """Return L (B,) of the sets of vectors in `rows` (B, R)."""
        model, roots = self._model, np.sqrt(self._model.psi, dtype=np.float32)
        blocks = np.array_split(rows, 1 + rows.size * len(roots) // VALUES_IN_CACHE)
        return np.concatenate([model.bound(model.infer(self._vectors[b] * roots, self._energies[b])) for b in blocks])
