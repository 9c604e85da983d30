"""How far one second of speech strays from its speaker.

The paper gives all of a speaker's segments one i-vector y. Here segment m has y + z_m, with z_m ~ N(0, W), because
words and emphasis move it too. Integrating z_m out discounts the directions in which they do, and leaves evidence of
the same form: b′ = W⁻¹ A b and P′ = W⁻¹ − W⁻¹ A W⁻¹, with A = (P + W⁻¹)⁻¹.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import reduce

import numpy as np

from twowire.diarization.frames import SEGMENT_FRAMES, AlignedFrames, subdivide
from twowire.diarization.variational import Evidence
from twowire.errors import InputError
from twowire.gmm.model import DiagGmm
from twowire.ivector import packed
from twowire.ivector.model import TotalVariability
from twowire.types import Array

INITIAL_VARIANCE = 0.25


def diagonalise(model: TotalVariability, within: Array) -> tuple[TotalVariability, Array]:
    """Turn the model's axes so that W (R, R) is diagonal, and return it with that diagonal (R,)."""
    variances, axes = np.linalg.eigh(within.astype(np.float32))
    return replace(model, loadings=model.loadings @ axes), variances


def discount(segments: Evidence, variances: Array) -> None:
    """Replace b and P by b′ and P′, in place, for a diagonal W (R,)."""
    inverse, scales = packed.pack(np.diag(1 / variances)), packed.pack(np.outer(variances, variances))
    for linear, precision in zip(*segments, strict=True):
        factor = packed.Cholesky(precision + inverse, ridge=0.0)
        linear[:] = factor.solve(linear[None])[0] / variances
        precision[:] = inverse - factor.inverse() / scales


def cut_sides(ubm: DiagGmm, model: TotalVariability, sides: Iterable[Array]) -> list[Evidence]:
    """Return the segments of each side, given its ready features (T, D) with T > 0."""
    return [
        AlignedFrames.align(ubm, model, frames).evidence(
            subdivide(np.array([0, len(frames)]), SEGMENT_FRAMES), np.ones(len(frames), np.float32)
        )
        for frames in sides
    ]


def train_within(sides: Sequence[Evidence], num_iters: int) -> Array:
    """Estimate W (R, R) by EM, given the segments of each of many speakers."""
    if not sides:
        raise InputError("there is no speech to learn from")
    identity = np.eye(sides[0].linear.shape[1], dtype=np.float32)
    num_segments = sum(len(side.linear) for side in sides)
    within = INITIAL_VARIANCE * identity
    for _ in range(num_iters):
        inverse = np.linalg.inv(within)
        within = reduce(np.add, (_moments(side, inverse, identity) for side in sides)) / num_segments
    return within


def _moments(side: Evidence, inverse: Array, identity: Array) -> Array:
    """Return Σ_m ⟨z_m z_mᵀ⟩ (R, R) for one speaker. Given y, z_m ~ N(A (b − P y), A)."""
    precisions = side.precisions + packed.pack(inverse)
    covariances = packed.unpack(np.stack([packed.Cholesky(precision, ridge=0.0).inverse() for precision in precisions]))
    gains = identity - covariances @ inverse  # A P
    offsets = np.einsum("mij,mj->mi", covariances, side.linear)  # A b
    speaker_covariance = np.linalg.inv(identity + inverse @ gains.sum(axis=0))
    offsets -= gains @ (speaker_covariance @ inverse @ offsets.sum(axis=0))
    return np.asarray(offsets.T @ offsets + np.sum(covariances + gains @ speaker_covariance @ gains.mT, axis=0))
