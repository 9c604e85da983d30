"""How many people speak, and which segments are whose: split a speaker in two for as long as the halves differ."""

from itertools import islice

import numpy as np

from twowire.diarization.counting import dispersions, log_odds_of_distinct
from twowire.diarization.variational import Evidence, Fit, converge, iterate
from twowire.ivector import packed
from twowire.types import Array

MAX_SPEAKERS = 8  # when they are counted
USUAL_ODDS, FURTHER_ODDS = -1.6, 0.8  # log odds needed to add a speaker: up to the usual number, and beyond it
LIVELINESS = 1.2  # USUAL_ODDS rises by this times log dispersion, since a lively monologue is easily split
FURTHER_SECONDS = 4.0  # less than this is more often a cough or a laugh than a further person
FLOOR_SHARE = 0.4  # of a further person's speech, at least, lies in runs of two or more segments
HOPELESS_ODDS = -2.0  # above these odds one more split is tried, since a group that mixes two people scores low


def cluster(segments: Evidence, seconds: Array, num_speakers: int | None, usual: int = 2) -> Fit:
    """Share out M segments, which last `seconds` (M,), among that many speakers, or as many as can be told apart."""
    fit = accepted = next(iterate(segments, np.ones((len(seconds), 1))))
    for _ in range(1, min(num_speakers or MAX_SPEAKERS, len(seconds))):
        fit = add_speaker(segments, seconds, fit)
        if num_speakers:
            accepted = fit
            continue
        people = _without_scraps(segments, seconds, fit, usual)
        gained = len(people.speakers.means) - len(accepted.speakers.means)
        odds = log_odds_of_distinct(segments, seconds, people.responsibilities) if gained > 0 else np.inf
        if gained > 0 and odds > _needed(segments, seconds, people.responsibilities, usual):
            accepted = people
        elif odds < HOPELESS_ODDS or len(fit.speakers.means) > len(accepted.speakers.means) + 1:
            break
    return accepted


def _without_scraps(segments: Evidence, seconds: Array, fit: Fit, usual: int) -> Fit:
    """Dissolve any group beyond the usual number of speakers that hardly ever talks for more than a second.

    A long call has enough murmurs, laughs and crosstalk, from all its speakers, to make a group that is like none of
    them. But those come a second at a time, and a person goes on talking.
    """
    labels, count = fit.responsibilities.argmax(axis=1), len(fit.speakers.means)
    goes_on = labels[1:] == labels[:-1]
    in_runs = np.bincount(labels, seconds * (np.append(goes_on, False) | np.append(False, goes_on)), count)
    is_person = in_runs > FLOOR_SHARE * np.bincount(labels, seconds, count)
    is_person[np.argsort(-in_runs)[:usual]] = True
    return fit if is_person.all() else next(islice(iterate(segments, fit.responsibilities[:, is_person]), 1, None))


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
