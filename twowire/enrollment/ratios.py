"""From a voice and a side to a calibrated log-likelihood ratio: by the system alone, or by what a collection shows."""

from collections.abc import Sequence

import numpy as np

from twowire.backend.base import Scorer
from twowire.backend.calibration import Conditions
from twowire.backend.collection import LEAST_SIDES, Collection, draw_sample
from twowire.backend.cosine import Cosine
from twowire.backend.preprocessing import unit_length
from twowire.backend.tails import log_ratios
from twowire.backend.verifier import USUAL_SPREAD, Method, Verifier
from twowire.enrollment.enroll import Voice
from twowire.enrollment.sides import vectors_of
from twowire.types import Array

# With fewer voices of strangers the collection counts for nothing; with enough, for everything.
FEWEST_STRANGERS, ENOUGH_STRANGERS = 2, 7.5
PARTNERS_BELOW = 60  # sides; a larger sample gains nothing from the partners in a voice's own calls
# Deviations from impostors to targets. A cosine alone has a heavier tail than with a back end, so it needs more.
SEPARATION, UNTRAINED_SEPARATION = 3.0, 4.0
FULL_SECONDS = 8.0  # of speech at each end; with less, the separation shrinks as the root of it
HIGHEST_BASELINE = 0.5


class SystemRatios:
    """Ratios by the system's own cohort and calibration. Each depends on nothing but its trial."""

    def __init__(self, verifier: Verifier, method: Method, voices: Sequence[Voice]) -> None:
        self._verifier, self._method = verifier, method
        self._enrolled = [vectors_of(voice.sides) for voice in voices]
        self._counts = np.array([len(voice.sides) for voice in voices])
        self._seconds = np.array([np.mean([side.seconds for side in voice.sides]) for voice in voices])

    def scorer(self, tests: Array, seconds: Array) -> Scorer:
        """Prepare to score the voices against raw vectors (T, D) of so many seconds (T,)."""
        score = self._verifier.scorer(self._method, self._enrolled, tests)

        def calibrated(rows: Array, columns: Array) -> Array:
            conditions = Conditions(self._counts[rows], self._seconds[rows], seconds[columns])
            slope, offset = self._verifier.calibrations[self._method].affine(conditions)
            return slope * score(rows, columns) + offset

        return calibrated


class LearntRatios:
    """Ratios against the impostors in a `sample` (N, D) of the searched sides, as `draw_sample` gives it.

    No voice's ratios depend on the other voices. `strangers` (M,) counts the voices that each was measured against;
    where they are too few, the ratios lean on the system's, and `is_thin` (M,) says so.
    """

    def __init__(self, verifier: Verifier, method: Method, voices: Sequence[Voice], sample: Array) -> None:
        self._verifier, self._method, self._voices, self._sample = verifier, method, voices, sample
        self._enrolled = [vectors_of(voice.sides).astype(np.float64) for voice in voices]
        self._seconds = np.array([sum(side.seconds for side in voice.sides) for voice in voices])
        widened = [len(sample) < PARTNERS_BELOW and bool(voice.partners) for voice in voices]
        groups = [(np.flatnonzero(np.logical_not(widened)), sample)]
        groups += [
            (np.array([number]), self._with_partners(voices[number])) for number, wide in enumerate(widened) if wide
        ]
        self._collections = [
            (numbers, Collection(verifier, method.kind, own))
            for numbers, own in groups
            if len(numbers) and len(own) >= LEAST_SIDES
        ]
        self.strangers = np.zeros(len(voices))
        for numbers, collection in self._collections:
            self.strangers[numbers] = collection.count_strangers([self._enrolled[number] for number in numbers])
        self.is_thin = self.strangers < ENOUGH_STRANGERS

    def scorer(self, tests: Array, seconds: Array) -> Scorer:
        """Prepare to score the voices against raw vectors (T, D) of so many seconds (T,)."""
        group, place = np.full((2, len(self._voices)), -1)
        scorers: list[Scorer] = []
        for numbers, collection in self._collections:
            group[numbers], place[numbers] = len(scorers), np.arange(len(numbers))
            scorers.append(collection.scorer([self._enrolled[number] for number in numbers], tests))
        trust = np.clip((self.strangers - FEWEST_STRANGERS) / (ENOUGH_STRANGERS - FEWEST_STRANGERS), 0, 1)
        prior = self._prior(tests, seconds) if self.is_thin.any() else None

        def ratios(rows: Array, columns: Array) -> Array:
            deviations = np.zeros(len(rows))
            for number in np.unique(group[rows]):
                if number >= 0:
                    own = group[rows] == number
                    deviations[own] = scorers[number](place[rows[own]], columns[own])
            learnt = log_ratios(deviations, self._separation(rows, seconds[columns]))
            return learnt if prior is None else trust[rows] * learnt + (1 - trust[rows]) * prior(rows, columns)

        return ratios

    def _with_partners(self, voice: Voice) -> Array:
        return draw_sample(np.vstack([self._sample, vectors_of(voice.partners)]))

    def _separation(self, rows: Array, test_seconds: Array) -> Array:
        full = SEPARATION if self._verifier.backends else UNTRAINED_SEPARATION
        return full * np.sqrt(np.minimum(np.minimum(self._seconds[rows], test_seconds) / FULL_SECONDS, 1))

    def _prior(self, tests: Array, seconds: Array) -> Scorer:
        """Without training, all that is known is how unlike a voice the least like of the sides is."""
        if self._verifier.backends:
            return SystemRatios(self._verifier, self._method, self._voices).scorer(tests, seconds)
        means = unit_length(np.array([unit_length(vectors).mean(axis=0) for vectors in self._enrolled]))
        others = (self._with_partners(voice) if voice.partners else self._sample for voice in self._voices)
        lowest = np.array(
            [(unit_length(own) @ mean).min(initial=HIGHEST_BASELINE) for own, mean in zip(others, means, strict=True)]
        )
        cosines = Cosine().scorer(list(means[:, None]), unit_length(tests))
        return lambda rows, columns: log_ratios(
            (cosines(rows, columns) - lowest[rows]) / (USUAL_SPREAD * (1 - lowest[rows])),
            self._separation(rows, seconds[columns]),
        )
