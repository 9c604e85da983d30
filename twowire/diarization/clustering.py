"""How many people speak, and which segments are whose: split a speaker in two for as long as the halves differ."""

from itertools import combinations

import numpy as np

from twowire.diarization.variational import Evidence, Fit, converge, infer_speakers, iterate
from twowire.ivector import packed
from twowire.types import Array

MAX_SPEAKERS = 8  # when they are counted
CAUTION_SECONDS = 5.0  # holds down the separation of a speaker who says little
SECOND_SPEAKER, FURTHER_SPEAKER = 3.7, 10.0  # the separations needed; most calls have exactly two


def cluster(segments: Evidence, seconds: Array, num_speakers: int | None) -> Fit:
    """Share out M segments, which last `seconds` (M,), among that many speakers, or as many as can be told apart."""
    fit = next(iterate(segments, np.ones((len(seconds), 1))))
    for count in range(2, min(num_speakers or MAX_SPEAKERS, len(seconds)) + 1):
        larger = add_speaker(segments, seconds, fit)
        needed = SECOND_SPEAKER if count == 2 else FURTHER_SPEAKER
        if not num_speakers and separation(segments, seconds, larger) < needed:
            break
        fit = larger
    return fit


def add_speaker(segments: Evidence, seconds: Array, fit: Fit) -> Fit:
    """Try splitting each speaker, and return the fit with the highest bound."""
    starts = (_split(segments, seconds, fit, speaker) for speaker in range(len(fit.speakers.means)))
    return max((converge(segments, start) for start in starts), key=lambda larger: larger.bound)


def separation(segments: Evidence, seconds: Array, fit: Fit) -> float:
    """Return how unlike the two most alike speakers are: the log ratio for two voices against one, per second.

    The ratio itself grows with the speech, like n₁ n₂ / (n₁ + n₂), and in a long call would split anyone's moods.
    """
    shares, apart = fit.responsibilities, fit.speakers.log_likelihoods
    first, second = np.array(list(combinations(range(len(apart)), 2))).T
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
