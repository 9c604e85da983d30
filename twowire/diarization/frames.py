"""A call's speech frames, aligned to the UBM once and then used for both segments and frames."""

from dataclasses import dataclass

import numpy as np
import scipy

from twowire.diarization.variational import Evidence
from twowire.gmm.model import DiagGmm
from twowire.ivector.model import BATCH_SIZE, TotalVariability
from twowire.types import Array

SEGMENT_FRAMES = 100
FRAME_WEIGHT = 0.5  # frames overlap, so each counts for less than an independent observation


def subdivide(edges: Array, length: int) -> Array:
    """Add edges so that the stretches between them fall into equal parts of about `length` frames."""
    parts = np.maximum(np.rint(np.diff(edges) / length), 1)
    return np.asarray(np.rint(np.interp(np.arange(parts.sum() + 1), np.cumsum([0, *parts]), edges)), int)


@dataclass(frozen=True)
class AlignedFrames:
    """T frames, and their shares of the C Gaussians of a total-variability model."""

    model: TotalVariability
    moments: Array  # (T, 1 + D): 1 and x
    posteriors: "scipy.sparse.csr_array"  # (T, C)

    @classmethod
    def align(cls, ubm: DiagGmm, model: TotalVariability, frames: Array) -> "AlignedFrames":
        blocks = [_narrow(block.posteriors) for block in ubm.align(frames)]
        return cls(model, np.insert(frames, 0, 1, axis=1), scipy.sparse.vstack(blocks, format="csr"))

    def evidence(self, edges: Array, weights: Array) -> Evidence:
        """Return b and P of the M segments between `edges` (M + 1,), with frames weighted by (T,) `weights`."""
        num_segments, rank = len(edges) - 1, self.model.rank
        evidence = Evidence(*(np.empty((num_segments, size), np.float32) for size in (rank, self.model.grams.shape[1])))
        for first in range(0, num_segments, BATCH_SIZE):
            stats = self._stats(edges[first : first + BATCH_SIZE + 1], weights)
            evidence.linear[first : first + BATCH_SIZE] = self.model.linear(stats)
            evidence.precisions[first : first + BATCH_SIZE] = self.model.precisions(stats)
        return evidence

    def scores(self, ivector: Array) -> Array:
        """Return each frame's log-likelihood (T,) for this speaker (R,), less a term that all speakers share."""
        means = self.model.adapted_means(ivector)
        slopes = means / self.model.variances
        coefficients = np.column_stack([-0.5 * np.vecdot(means, slopes), slopes])
        return np.asarray(np.vecdot(self.posteriors @ coefficients, self.moments))

    def _stats(self, edges: Array, weights: Array) -> Array:
        """Return Baum-Welch statistics (M, C, 1 + D) by one sparse product, with a row for each segment's Gaussian."""
        span, num_segments = slice(edges[0], edges[-1]), len(edges) - 1
        posteriors, num_gauss = self.posteriors[span], self.posteriors.shape[1]
        segments = np.repeat(np.arange(num_segments), np.diff(self.posteriors.indptr[edges]))
        entries = posteriors.data, segments * num_gauss + posteriors.indices, posteriors.indptr
        spread = scipy.sparse.csc_array(entries, (num_segments * num_gauss, posteriors.shape[0]))
        return np.reshape(
            spread @ (self.moments[span] * (FRAME_WEIGHT * weights[span, None])), (num_segments, num_gauss, -1)
        )


def _narrow(matrix: "scipy.sparse.csr_array") -> "scipy.sparse.csr_array":
    """Use 32-bit indices, which are the bulk of a long call's memory."""
    matrix.indices, matrix.indptr = matrix.indices.astype(np.int32), matrix.indptr.astype(np.int32)
    return matrix
