"""How many people speak, and which segments are whose: split a speaker in two for as long as the halves differ."""

import numpy as np

from twowire.diarization.counting import dispersions, log_odds_of_distinct
from twowire.diarization.variational import Evidence, Fit, converge, iterate
from twowire.ivector import packed
from twowire.types import Array

MAX_SPEAKERS = 8  # when they are counted
USUAL_ODDS, FURTHER_ODDS = -1.6, 0.8  # the log odds that a speaker needs: up to the usual number, and beyond it
LIVELINESS = 1.2  # the first rises by this times the log of the dispersion: a lively monologue is most like a dialogue
FURTHER_SECONDS = 4.0  # less than this is more often a cough or a laugh than a further person
HOPELESS_ODDS = -2.0  # above these, one more split is tried: a group of two people looks like nobody in particular


def cluster(segments: Evidence, seconds: Array, num_speakers: int | None, usual: int = 2) -> Fit:
    """Share out M segments, which last `seconds` (M,), among that many speakers, or as many as can be told apart."""
    fit = accepted = next(iterate(segments, np.ones((len(seconds), 1))))
    for count in range(2, 1 + min(num_speakers or MAX_SPEAKERS, len(seconds))):
        fit = add_speaker(segments, seconds, fit)
        odds = np.inf if num_speakers else log_odds_of_distinct(segments, seconds, fit.responsibilities)
        if num_speakers or odds > _needed(segments, seconds, fit.responsibilities, usual):
            accepted = fit
        elif odds < HOPELESS_ODDS or count > len(accepted.speakers.means) + 1:
            break
    return accepted


def _needed(segments: Evidence, seconds: Array, responsibilities: Array, usual: int) -> float:
    spoken = seconds @ responsibilities
    if len(spoken) > usual:
        return FURTHER_ODDS if spoken.min() >= FURTHER_SECONDS else np.inf
    dispersion = np.average(dispersions(segments, responsibilities), weights=spoken)
    return float(USUAL_ODDS + LIVELINESS * np.log(np.clip(dispersion, 0.7, 3)))


def add_speaker(segments: Evidence, seconds: Array, fit: Fit) -> Fit:
    """Try splitting each speaker, and return the fit with the highest bound."""
    starts = (_split(segments, seconds, fit, speaker) for speaker in range(len(fit.speakers.means)))
    return max((converge(segments, start) for start in starts), key=lambda larger: larger.bound)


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
