"""How many people speak, and which segments are whose: split a speaker in two for as long as the halves differ."""

from itertools import combinations

import numpy as np

from twowire.diarization.variational import Evidence, Fit, converge, infer_speakers, iterate
from twowire.ivector import packed
from twowire.types import Array

MAX_SPEAKERS = 8  # when they are counted
ENOUGH_SECONDS = 30.0  # of each speaker, in the separation
CAUTION_SECONDS = 15.0  # holds down the separation of a speaker who says little
SECOND_SPEAKER, FURTHER_SPEAKER = 2.2, 3.8  # the separations needed; most calls have exactly two speakers
FURTHER_SHARE = 0.2  # of the best separation so far, which a further speaker needs as well
FURTHER_SECONDS = 4.0  # less than this is more often a cough or a laugh than a third person


def cluster(segments: Evidence, seconds: Array, num_speakers: int | None, usual: int = 2) -> Fit:
    """Share out M segments, which last `seconds` (M,), among that many speakers, or as many as can be told apart."""
    fit = next(iterate(segments, np.ones((len(seconds), 1))))
    needed, least_seconds = (SECOND_SPEAKER, 0.0) if usual > 1 else (FURTHER_SPEAKER, FURTHER_SECONDS)
    strictness = np.clip((seconds.sum() / 90) ** 0.5, 1, 1.8)  # the longer a voice is heard, the more moods it shows
    for _ in range(1, min(num_speakers or MAX_SPEAKERS, len(seconds))):
        larger = add_speaker(segments, seconds, fit)
        if not num_speakers:
            found = separation(segments, seconds, larger.responsibilities)
            if found < strictness * needed or min(seconds @ larger.responsibilities) < least_seconds:
                break
            needed, least_seconds = max(needed, FURTHER_SPEAKER, FURTHER_SHARE * found), FURTHER_SECONDS
        fit = larger
    return fit


def add_speaker(segments: Evidence, seconds: Array, fit: Fit) -> Fit:
    """Try splitting each speaker, and return the fit with the highest bound."""
    starts = (_split(segments, seconds, fit, speaker) for speaker in range(len(fit.speakers.means)))
    return max((converge(segments, start) for start in starts), key=lambda larger: larger.bound)


def separation(segments: Evidence, seconds: Array, responsibilities: Array) -> float:
    """Return how unlike the two most alike speakers are: the log ratio for two voices against one, per second.

    The ratio itself grows with the speech, like n₁ n₂ / (n₁ + n₂), and in a long call would split anyone's moods.
    """
    shares = responsibilities * ENOUGH_SECONDS / np.maximum(seconds @ responsibilities, ENOUGH_SECONDS)
    first, second = np.array(list(combinations(range(shares.shape[1]), 2))).T
    apart = infer_speakers(segments.pool(shares)).log_likelihoods
    together = infer_speakers(segments.pool(shares[:, first] + shares[:, second])).log_likelihoods
    spoken = seconds @ shares + 1e-6
    effective = spoken[first] * spoken[second] / (spoken[first] + spoken[second])
    return float(np.min((apart[first] + apart[second] - together) / (effective + CAUTION_SECONDS)))


def _split(segments: Evidence, seconds: Array, fit: Fit, speaker: int) -> Array:
    """Return responsibilities (M, S + 1) that divide one speaker's segments in two.

    Each segment pulls that speaker's i-vector its own way. The words change from one second to the next and the voice
    seldom does, so the cut is across the direction in which neighbours' pulls agree most.
    """
    own = fit.responsibilities[:, speaker]
    pulls = segments.linear - np.outer(seconds, own @ segments.linear / (own @ seconds + 1e-6))
    whitening = np.linalg.cholesky(packed.unpack(fit.speakers.covariances[speaker]).astype(np.float64))
    pulls = np.sqrt(own / seconds)[:, None] * pulls @ whitening
    agreement = pulls[1:].T @ pulls[:-1]
    leaving = pulls @ np.linalg.eigh(agreement + agreement.T).eigenvectors[:, -1] > 0
    responsibilities = np.column_stack([fit.responsibilities, own * leaving])
    responsibilities[leaving, speaker] = 0
    return responsibilities
