"""Whether the groups into which a call's segments were split are different people, or one person's moods."""

from itertools import combinations

import numpy as np

from twowire.diarization.variational import Evidence, infer_speakers
from twowire.ivector import packed
from twowire.types import Array

ENOUGH_SECONDS = 30.0  # of each speaker, in the separation
CAUTION_SECONDS = 15.0  # holds down the separation of a speaker who says little
WEIGHTS = 1.83, 0.6, -5.84  # of asinh(separation / dispersion), the gap and 1, by logistic regression
WIDEST_GAP = 7.0


def log_odds_of_distinct(segments: Evidence, seconds: Array, responsibilities: Array) -> float:
    """Return the log odds that the two most alike of the S groups in responsibilities (M, S) are two people."""
    pairs = np.array(list(combinations(range(responsibilities.shape[1]), 2)))
    spoken = (seconds @ responsibilities + 1e-6)[pairs]
    spread = np.average(dispersions(segments, responsibilities)[pairs], axis=1, weights=spoken)
    apart = np.arcsinh(separations(segments, seconds, responsibilities, pairs) / np.maximum(spread, 0.5))
    gap = np.clip(gaps(segments, seconds, responsibilities, pairs), 0, WIDEST_GAP)
    return float(np.min(WEIGHTS[0] * apart + WEIGHTS[1] * gap + WEIGHTS[2]))


def separations(segments: Evidence, seconds: Array, responsibilities: Array, pairs: Array) -> Array:
    """Return the log ratio for two voices against one, per second, for each of the pairs (K, 2).

    The ratio itself grows with the speech, like n₁ n₂ / (n₁ + n₂), and in a long call would split anyone's moods.
    """
    shares = responsibilities * ENOUGH_SECONDS / np.maximum(seconds @ responsibilities, ENOUGH_SECONDS)
    apart = infer_speakers(segments.pool(shares)).log_likelihoods[pairs].sum(axis=1)
    together = infer_speakers(segments.pool(shares[:, pairs].sum(axis=2))).log_likelihoods
    spoken = (seconds @ shares + 1e-6)[pairs]
    return np.asarray((apart - together) / (spoken.prod(axis=1) / spoken.sum(axis=1) + CAUTION_SECONDS))


def dispersions(segments: Evidence, responsibilities: Array) -> Array:
    """Return how much more each group's segments scatter than the model expects, (S,); b should have covariance P.

    Lively talk on a clean line scatters several times as much as the training speech, and inflates every ratio alike.
    """
    traces = segments.precisions @ packed.pack_for_trace(np.eye(segments.linear.shape[1], dtype=np.float32))
    found = []
    for own in responsibilities.T:
        residuals = segments.linear - np.outer(traces, own @ segments.linear / (own @ traces + 1e-9))
        found.append(own @ np.vecdot(residuals, residuals) / (own @ traces + 1e-9))
    return np.array(found)


def gaps(segments: Evidence, seconds: Array, responsibilities: Array, pairs: Array) -> Array:
    """Return how many standard deviations lie between the segments of each pair. Moods shade into each other.

    Half of each group's segments are scored by i-vectors from the other half, since any split fits its own data.
    """
    labels = responsibilities.argmax(axis=1)
    odd = np.cumsum(np.eye(responsibilities.shape[1], dtype=int)[labels], axis=0)[np.arange(len(labels)), labels] % 2
    scores = np.empty(responsibilities.shape)
    for half in odd == 0, odd == 1:
        means = infer_speakers(segments.pool(responsibilities * ~half[:, None])).means
        traces = segments.precisions @ packed.pack_for_trace(means[:, :, None] * means[:, None, :]).T
        scores[half] = (segments.linear @ means.T - 0.5 * traces)[half]
    found = []
    for pair in pairs:
        leaning = (scores[:, pair[0]] - scores[:, pair[1]]) / np.maximum(seconds, 0.05)
        weights = responsibilities[:, pair] * seconds[:, None] + 1e-9
        centres = leaning @ weights / weights.sum(axis=0)
        variance = np.average((leaning[:, None] - centres) ** 2, weights=weights)
        found.append((centres[0] - centres[1]) / np.sqrt(variance + 1e-3))
    return np.array(found)
