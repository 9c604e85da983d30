"""Training a verifier whose calibration comes from speakers that its back ends have not seen."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product, starmap

import numpy as np

from twowire.backend.calibration import Conditions, fit_calibration
from twowire.backend.kinds import train_backends
from twowire.backend.labelled import Labelled, Trials, draw_trials
from twowire.backend.snorm import choose_cohort
from twowire.backend.training import BackendOptions
from twowire.backend.verifier import Method, Verifier
from twowire.errors import InputError
from twowire.types import Array

NUM_FOLDS = 5
NUM_ENROLMENTS = 1500
LEAST_SPEAKERS = 4
SHORT_SECONDS = 8.0
SHORT_SHARE = 0.125  # the largest share of the vectors that may be left out for being short


def train_verifier(data: Labelled, options: BackendOptions, held_out: Labelled | None = None) -> Verifier:
    """Train the back ends on `data`, and calibrate them on `held_out` or else by cross-validation over speakers."""
    verifier = _uncalibrated(data, options)
    rng = np.random.default_rng(0)
    if held_out is None:
        splits = list(_cross_validate(_with_usable_sessions(data), options, rng))
    else:
        if len(shared := np.intersect1d(data.speakers, held_out.speakers)):
            raise InputError(f"held-out speaker {shared[0]} is also a training speaker")
        trials = draw_trials(_with_usable_sessions(held_out.natural()), NUM_ENROLMENTS, rng)
        if trials is None:
            raise InputError("calibration needs two held-out speakers, one of them with two utterances")
        splits = [(verifier, trials)]
    is_target = np.concatenate([trials.is_target for _, trials in splits])
    conditions = Conditions(*np.hstack([trials.conditions for _, trials in splits]))
    speakers = len(np.unique((held_out or data).speakers))
    calibrations = {
        method: fit_calibration(np.concatenate([_score(*x, method) for x in splits]), is_target, conditions, speakers)
        for method in starmap(Method, product(verifier.backends, (False, True)))
    }
    return replace(verifier, calibrations=calibrations)


def _uncalibrated(data: Labelled, options: BackendOptions) -> Verifier:
    # Vectors of a few seconds are noise to a back end and its cohort, though the calibration needs them.
    data = data.take(data.seconds >= min(SHORT_SECONDS, np.quantile(data.seconds, SHORT_SHARE, method="lower")))
    backends, natural = train_backends(data.vectors, data.speakers, options, data.speeds), data.natural()
    return Verifier(backends, {}, choose_cohort(natural.vectors, natural.speakers))


def _score(verifier: Verifier, trials: Trials, method: Method) -> Array:
    return verifier.scorer(method, trials.enrolled, trials.tests)(trials.rows, trials.columns)


def _with_usable_sessions(data: Labelled) -> Labelled:
    """Where hardly a speaker has two sessions, let each utterance count as one."""
    returning = sum(len(set(data.sessions[own])) > 1 for own in data.by_speaker())
    return data if returning >= LEAST_SPEAKERS else replace(data, sessions=data.originals)


def _cross_validate(
    data: Labelled, options: BackendOptions, rng: "np.random.Generator"
) -> Iterator[tuple[Verifier, Trials]]:
    """Yield, for each fold of speakers, back ends trained without it and trials drawn from it."""
    speakers = data.by_speaker()
    returning = np.array([len(set(data.sessions[own])) > 1 for own in speakers])
    if returning.sum() < LEAST_SPEAKERS:
        raise InputError(
            f"calibration needs {LEAST_SPEAKERS} speakers with two or more utterances, but got {returning.sum()}"
        )
    num_folds = min(NUM_FOLDS, int(returning.sum()) // 2)
    # Dealing them out in this order gives every fold its share of each gender and of the returning speakers.
    order = np.lexsort([rng.random(len(speakers)), data.genders[[own[0] for own in speakers]], returning])
    for fold in range(num_folds):
        held = np.zeros(len(data.vectors), dtype=bool)
        held[np.concatenate([speakers[number] for number in order[fold::num_folds]])] = True
        if trials := draw_trials(data.take(held).natural(), NUM_ENROLMENTS // num_folds, rng):
            yield _uncalibrated(data.take(~held), options), trials
