"""How many people speak, and which segments are whose: split a speaker in two for as long as the halves differ."""

from itertools import combinations

import numpy as np

from twowire.diarization.variational import Evidence, Fit, converge, infer_speakers, iterate
from twowire.ivector import packed
from twowire.types import Array

MAX_SPEAKERS = 8
ENOUGH_SECONDS = 10.0
THRESHOLDS = (20.0, 50.0)


def cluster(segments: Evidence, seconds: Array, num_speakers: int | None) -> Fit:
    """Share out M segments, which last `seconds` (M,), among that many speakers, or as many as can be told apart."""
    fit = next(iterate(segments, np.ones((len(seconds), 1))))
    for count in range(2, min(num_speakers or MAX_SPEAKERS, len(seconds)) + 1):
        larger = add_speaker(segments, seconds, fit)
        if not num_speakers and separation(segments, seconds, larger) < THRESHOLDS[count > 2]:
            break
        fit = larger
    return fit


def add_speaker(segments: Evidence, seconds: Array, fit: Fit) -> Fit:
    """Try splitting each speaker, and return the fit with the highest bound."""
    starts = (_split(segments, seconds, fit, speaker) for speaker in range(len(fit.speakers.means)))
    return max((converge(segments, start) for start in starts), key=lambda larger: larger.bound)


def separation(segments: Evidence, seconds: Array, fit: Fit) -> float:
    """Return the log-likelihood ratio of two speakers against one, for the pair that is most alike."""
    shares = fit.responsibilities * ENOUGH_SECONDS / np.maximum(seconds @ fit.responsibilities, ENOUGH_SECONDS)
    first, second = np.array(list(combinations(range(shares.shape[1]), 2))).T
    apart = infer_speakers(segments.pool(shares)).log_likelihoods
    together = infer_speakers(segments.pool(shares[:, first] + shares[:, second])).log_likelihoods
    return float(np.min(apart[first] + apart[second] - together))


def _split(segments: Evidence, seconds: Array, fit: Fit, speaker: int) -> Array:
    """Return responsibilities (M, S + 1) that divide a speaker's segments along their first principal component."""
    own, mean = fit.responsibilities[:, speaker], fit.speakers.means[speaker]
    pulls = segments.linear - seconds[:, None] * ((own @ segments.linear - mean) / (own @ seconds))
    pulls = pulls @ np.linalg.cholesky(packed.unpack(fit.speakers.covariances[speaker]).astype(float))
    pulls *= np.sqrt(own / seconds)[:, None]
    side = pulls @ np.linalg.eigh(pulls.T @ pulls)[1][:, -1] > 0
    responsibilities = np.column_stack([fit.responsibilities, own * side])
    responsibilities[:, speaker] *= ~side
    return responsibilities
