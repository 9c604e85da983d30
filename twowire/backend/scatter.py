"""Statistics of labelled vectors, and the linear algebra that LDA and both PLDAs share."""

from dataclasses import dataclass

import numpy as np

from twowire.errors import InputError
from twowire.types import Array

# An eigenvalue this far below the largest is the rounding of float32 input, not variance.
NEGLIGIBLE = 1e-10


@dataclass(frozen=True)
class Scatter:
    """Each speaker's number of vectors (S,) and mean (S, D), and the sum of squares around those means (D, D)."""

    counts: Array
    means: Array
    within: Array

    @classmethod
    def of(cls, vectors: Array, speakers: Array) -> "Scatter":
        """Collect the statistics of vectors (N, D) with labels (N,), refusing those that nothing can be learnt from."""
        _, numbers, counts = np.unique(speakers, return_inverse=True, return_counts=True)
        if len(counts) < 2:
            raise InputError(f"a back end needs vectors of at least 2 speakers, but got {len(counts)}")
        if counts.max() < 2:
            raise InputError("every speaker has one vector, so how a speaker varies cannot be learnt")
        if not np.isfinite(vectors).all():
            raise InputError("the training vectors hold NaN or infinity")
        ordered = vectors[np.argsort(numbers, kind="stable")].astype(np.float64)
        means = np.add.reduceat(ordered, np.cumsum(counts) - counts) / counts[:, None]
        ordered -= np.repeat(means, counts, axis=0)
        scatter = cls(counts, means, ordered.T @ ordered)
        if np.trace(scatter.within) <= NEGLIGIBLE * np.trace(scatter.total) or not np.ptp(vectors, axis=0).any():
            raise InputError("each speaker's vectors are all equal, so how a speaker varies cannot be learnt")
        return scatter

    @property
    def mean(self) -> Array:
        """The mean of all vectors, (D,)."""
        return self.counts @ self.means / self.counts.sum()

    @property
    def between(self) -> Array:
        """The sum of squares of each vector's speaker mean around the overall mean, (D, D)."""
        offsets = self.means - self.mean
        return (offsets.T * self.counts) @ offsets

    @property
    def total(self) -> Array:
        """The sum of squares of all vectors around their mean, (D, D)."""
        return self.within + self.between

    @property
    def within_dof(self) -> int:
        """The number of independent observations of how a speaker varies."""
        return int(self.counts.sum()) - len(self.counts)

    def require_full_rank(self) -> None:
        """Refuse statistics from which EM would learn that a speaker never varies in some direction."""
        variances = np.linalg.eigvalsh(self.within)
        if (rank := np.count_nonzero(variances > NEGLIGIBLE * variances[-1])) < len(variances):
            raise InputError(
                f"within speakers, the vectors vary in only {rank} of their {len(variances)} dimensions; "
                "give more vectors, or reduce the dimension with LDA first"
            )

    def ridge(self, share: float) -> Array:
        """Return `share` of the mean variance on a diagonal (D, D), to add to a covariance that is badly known."""
        dim = len(self.within)
        return np.eye(dim) * share * np.trace(self.total) / (dim * self.counts.sum())


def eigh_descending(matrix: Array) -> tuple[Array, Array]:
    """Return the eigenvalues (D,) of a symmetric matrix, largest first, and its eigenvectors as rows (D, D)."""
    values, vectors = np.linalg.eigh(matrix)
    return values[::-1], vectors.T[::-1]


def diagonalize(within: Array, between: Array) -> tuple[Array, Array]:
    """Return A (D, D) and falling ψ (D,) such that A within Aᵀ = I and A between Aᵀ = diag(ψ)."""
    variances, axes = eigh_descending(within)
    if variances[-1] <= NEGLIGIBLE * variances[0]:
        raise InputError("the within-speaker covariance is singular: a dimension is constant, or vectors too few")
    whitening = axes / np.sqrt(variances)[:, None]
    psi, rotation = eigh_descending(whitening @ between @ whitening.T)
    return rotation @ whitening, np.maximum(psi, 0)
