"""Variational EM for heavy-tailed PLDA, degrees of freedom included."""

import numpy as np

from twowire.backend.htplda import HeavyTailedPlda, log_scale_mixture
from twowire.backend.plda import Plda
from twowire.backend.scatter import Scatter, diagonalize
from twowire.types import Array

# Steps of 7%, from tails so heavy that a variance barely exists to ones that cannot be told from Gaussian.
CANDIDATE_DOFS = np.geomspace(2.1, 2000, 100)
INITIAL_DOF = 30.0


def train_htplda(start: Plda, vectors: Array, speakers: Array, num_iters: int, ridge: float = 0.0) -> HeavyTailedPlda:
    """Refine a Gaussian PLDA on its training vectors (N, k) with labels (N,). For `ridge` see `Scatter.ridge`."""
    scatter = Scatter.of(vectors, speakers)
    order = np.argsort(speakers, kind="stable")
    starts = np.cumsum(scatter.counts) - scatter.counts
    # Speakers with equally many vectors are inferred together.
    groups = [vectors[order[starts[scatter.counts == size, None] + np.arange(size)]] for size in set(scatter.counts)]
    model = HeavyTailedPlda(start, INITIAL_DOF, INITIAL_DOF)
    for _ in range(num_iters):
        model = _update(model, groups, scatter.ridge(ridge))
    return model


def _update(model: HeavyTailedPlda, groups: list[Array], ridge: Array) -> HeavyTailedPlda:
    """Return the model after one iteration over groups of speakers, each (B, R, k)."""
    rank, dim = len(model.psi), len(ridge)
    posteriors = [model.infer(*model.reduce(model.project(group))) for group in groups]
    speaker_energy = np.concatenate([q.speaker_energy for q in posteriors])
    residual_energy = np.concatenate([q.residual_energy.ravel() for q in posteriors])
    n, nu = _best_dof(speaker_energy, rank), _best_dof(residual_energy, dim)
    u, v = (n + rank) / (n + speaker_energy), (nu + dim) / (nu + residual_energy)

    # A constant factor, appended to y, makes m the last column of U.
    means = np.pad(np.concatenate([q.means for q in posteriors]), [(0, 0), (0, 1)], constant_values=1)
    variances = np.pad(np.concatenate([q.variances for q in posteriors]), [(0, 0), (0, 1)])
    vectors = np.concatenate([group.reshape(-1, dim) for group in groups])
    counts = np.concatenate([np.full(len(group), group.shape[1]) for group in groups])
    starts = np.cumsum(counts) - counts

    def second_moment(weights: Array) -> Array:
        return (means.T * weights) @ means + np.diag(weights @ variances)

    weighted = vectors * v[:, None]
    cross = np.add.reduceat(weighted, starts).T @ means
    loading = np.linalg.solve(second_moment(np.add.reduceat(v, starts)), cross.T).T
    # Dividing by the sum of the weights, not the count, and re-estimating the prior of y are minimum-divergence steps:
    # they leave the fixed point where it is and reach it much sooner.
    within = (weighted.T @ vectors - loading @ cross.T) / v.sum()
    centre = u @ means / u.sum()
    between = loading @ (second_moment(u) / u.sum() - np.outer(centre, centre)) @ loading.T
    return HeavyTailedPlda(Plda(loading @ centre, *diagonalize(within + ridge, between)), n, nu)


def _best_dof(energies: Array, dim: int) -> float:
    """Return the degrees of freedom that maximise the bound, given energies (N,) in `dim` dimensions."""
    return float(max(CANDIDATE_DOFS, key=lambda dof: log_scale_mixture(energies, dof, dim).sum()))
