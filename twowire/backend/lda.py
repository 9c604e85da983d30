"""Linear discriminant analysis."""

import numpy as np

from twowire.backend.scatter import NEGLIGIBLE, Scatter, diagonalize, eigh_descending
from twowire.types import Array


def estimate_lda(scatter: Scatter, dim: int, ridge: float) -> Array:
    """Return the projection (k, D) that whitens within-speaker variation and best separates the speakers.

    k is `dim`, or less where the data span fewer directions. `ridge` is the share of the mean variance that is added
    to the within-speaker covariance, so that a direction in which no speaker happened to vary is not trusted blindly.
    """
    variances, axes = eigh_descending(scatter.total)
    span = axes[variances > NEGLIGIBLE * variances[0]]
    within = scatter.within / scatter.within_dof + scatter.ridge(ridge)
    transform, _ = diagonalize(span @ within @ span.T, span @ scatter.between @ span.T)
    # S speaker means span S - 1 directions. Rounding would decide the order of the rest, so it is all of them or none.
    return transform[: dim if dim >= len(span) else min(dim, len(scatter.counts) - 1)] @ span


def estimate_kaldi_lda(scatter: Scatter, dim: int, total_factor: float, floor: float) -> Array:
    """Return the affine transform (dim, D + 1) that Kaldi's ivector-compute-lda gives.

    It whitens a mixture of the total and within-speaker covariances, whose eigenvalues are floored at `floor` times
    the largest.
    """
    mixture = (scatter.within + total_factor * scatter.between) / scatter.counts.sum()
    variances, axes = eigh_descending(mixture)
    floored = (axes.T * np.maximum(variances, floor * variances[0])) @ axes
    projection = diagonalize(floored, scatter.between)[0][:dim]
    return np.column_stack([projection, -projection @ scatter.mean])
