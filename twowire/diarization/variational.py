"""Variational Bayes in total-variability space (section 2 of the paper).

Each of S speakers has an i-vector y_s ~ N(0, I), and segment m is spoken by speaker s with probability π_s. The
posterior is taken to factor into q(y_s) = N(a_s, Λ_s⁻¹) and responsibilities q_ms.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from twowire.ivector import packed
from twowire.types import Array

MAX_ITERATIONS = 20
TOLERANCE = 0.01  # on the bound's rise, for each segment


class Evidence(NamedTuple):
    """All that M stretches of speech say about an i-vector y: log p(speech | y) = yᵀb − ½ yᵀP y + a constant."""

    linear: Array  # (M, R): b
    precisions: Array  # (M, R (R + 1) / 2): P, packed

    def pool(self, weights: Array) -> "Evidence":
        """Return the S sums of the stretches that the columns of weights (M, S) describe."""
        rows = weights.T.astype(np.float32)
        return Evidence(rows @ self.linear, rows @ self.precisions)


class Speakers(NamedTuple):
    """The posteriors q(y_s)."""

    means: Array  # (S, R): a
    covariances: Array  # (S, R (R + 1) / 2): Λ⁻¹, packed
    log_likelihoods: Array  # (S,): of each speaker's speech, with y integrated out


class Fit(NamedTuple):
    responsibilities: Array  # (M, S): q
    speakers: Speakers
    bound: float


def infer_speakers(pooled: Evidence) -> Speakers:
    """Λ = I + P and a = Λ⁻¹ b, for each speaker's pooled evidence."""
    factors = [packed.Cholesky(precision, ridge=1.0) for precision in pooled.precisions]
    means = np.concatenate([factor.solve(linear[None]) for factor, linear in zip(factors, pooled.linear, strict=True)])
    log_determinants = np.array([factor.log_determinant() for factor in factors])
    covariances = np.stack([factor.inverse() for factor in factors])
    return Speakers(means, covariances, 0.5 * (np.vecdot(means, pooled.linear) - log_determinants))


def iterate(segments: Evidence, responsibilities: Array) -> Iterator[Fit]:
    """Update the speakers and the responsibilities (M, S) in turn, without end. The bound never falls."""
    while True:
        speakers = infer_speakers(segments.pool(responsibilities))
        log_priors = np.log(responsibilities.mean(axis=0) + 1e-30)
        divergence = np.sum(responsibilities * (np.log(responsibilities + 1e-30) - log_priors))
        yield Fit(responsibilities, speakers, float(speakers.log_likelihoods.sum() - divergence))

        # log q_ms = log π_s + a_sᵀ b_m − ½ tr(P_m (Λ_s⁻¹ + a_s a_sᵀ)) + a constant
        moments = packed.unpack(speakers.covariances) + speakers.means[:, :, None] * speakers.means[:, None, :]
        traces = segments.precisions @ packed.pack_for_trace(moments).T
        scores = log_priors + segments.linear @ speakers.means.T - 0.5 * traces
        responsibilities = np.exp(np.maximum(scores - scores.max(axis=1, keepdims=True), -40))  # never denormal
        responsibilities /= responsibilities.sum(axis=1, keepdims=True)


def converge(segments: Evidence, responsibilities: Array) -> Fit:
    """Iterate from the given responsibilities (M, S) until the bound settles."""
    fits = iterate(segments, responsibilities)
    fit = next(fits)
    for _ in range(MAX_ITERATIONS):
        previous, fit = fit, next(fits)
        if fit.bound - previous.bound < TOLERANCE * len(responsibilities):
            break
    return fit
