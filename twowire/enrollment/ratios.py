"""From a voice and a side to a calibrated log-likelihood ratio: by the system alone, or by what a collection shows."""

from collections.abc import Sequence

import numpy as np

from twowire.backend.base import Scorer
from twowire.backend.calibration import Conditions
from twowire.backend.collection import FAINT, LEAST_SIDES, Collection, count_company, find_crowd
from twowire.backend.fusion import Fused, FusedCollection
from twowire.backend.preprocessing import unit_length
from twowire.backend.products import product_scorer
from twowire.backend.tails import TARGET_FROM, log_ratios
from twowire.backend.verifier import Method, Verifier
from twowire.enrollment.enroll import Voice
from twowire.enrollment.sides import vectors_of
from twowire.types import Array

# With fewer voices of strangers the collection counts for nothing; with enough, for everything.
FEWEST_STRANGERS, ENOUGH_STRANGERS = 4.5, 7.5
PARTNERS_BELOW = 60  # sides; a larger sample gains nothing from the partners in a voice's own calls
# Deviations from impostors to targets. A cosine alone has a heavier tail than with a back end, so it needs more.
SEPARATION, UNTRAINED_SEPARATION, FUSED_SEPARATION = 3.0, 4.0, 6.0
FULL_SECONDS = 8.0  # of speech at each end; with less, the separation shrinks as the root of it
HIGHEST_BASELINE = 0.5
STANDS_OUT = 3.3  # deviations
# A side this many deviations like a voice's partners owes as much of its score to their line.
LIKE_PARTNERS = 2.2


def unit_views(verifier: Verifier, vectors: Array) -> Array:
    return unit_length(verifier.view(vectors.astype(np.float64)))


def voice_views(verifier: Verifier, voice: Voice) -> tuple[Array, Array]:
    """Return the unit views of a voice's sides (R, k) and of its partners (P, k)."""
    views = unit_views(verifier, vectors_of([*voice.sides, *voice.partners]))
    return views[: len(voice.sides)], views[len(voice.sides) :]


class SystemRatios:
    """Ratios by the system's own cohort and calibration. Each depends on nothing but its trial."""

    def __init__(self, verifier: Verifier, method: Method, voices: Sequence[Voice], shift: Array | float = 0) -> None:
        self._verifier, self._method, self._shift = verifier, method, shift
        self._enrolled = [vectors_of(voice.sides) - shift for voice in voices]
        self._counts = np.array([len(voice.sides) for voice in voices])
        self._seconds = np.array([np.mean([side.seconds for side in voice.sides]) for voice in voices])

    def scorer(self, tests: Array, seconds: Array) -> Scorer:
        """Prepare to score the voices against raw vectors (T, D) of so many seconds (T,)."""
        score = self._verifier.scorer(self._method, self._enrolled, tests - self._shift)

        def calibrated(rows: Array, columns: Array) -> Array:
            conditions = Conditions(self._counts[rows], self._seconds[rows], seconds[columns])
            slope, offset = self._verifier.calibrations[self._method].affine(conditions)
            return slope * score(rows, columns) + offset

        return calibrated


class _CollectionRatios:
    """The ratios of voices that share one cohort, a `sample` (N, D) of raw vectors."""

    def __init__(self, verifier: Verifier, method: Method, voices: Sequence[Voice], sample: Array) -> None:
        self._verifier, self._method, self._voices = verifier, method, voices
        self._collection: Collection
        self._separation = SEPARATION if verifier.backends else UNTRAINED_SEPARATION
        if isinstance(verifier, Fused):
            self._collection, self._separation = FusedCollection(verifier, method.kind, sample), FUSED_SEPARATION
        else:
            self._collection = Collection(verifier, method.kind, sample)
        self._enrolled = [vectors_of(voice.sides).astype(np.float64) for voice in voices]
        self.deviations = self._collection.score_sample(self._enrolled)
        self._is_foreign = np.zeros(len(voices), dtype=bool)  # enrolled on a line that the collection lacks
        if partners := [side for voice in voices for side in voice.partners]:
            owners = np.repeat(np.arange(len(voices)), [len(voice.partners) for voice in voices])
            alike = self._collection.scorer(self._enrolled, vectors_of(partners))(owners, np.arange(len(partners)))
            self._is_foreign[owners] = True
            self._is_foreign[owners[alike < LIKE_PARTNERS]] = False

    def scorer(self, tests: Array, seconds: Array) -> Scorer:
        has_partners = np.array([bool(voice.partners) for voice in self._voices])
        partners = [vectors_of(voice.partners).astype(np.float64) for voice in self._voices if voice.partners]
        score = self._collection.scorer([*self._enrolled, *partners], tests)
        partner_rows = len(self._voices) + np.cumsum(has_partners) - 1
        separation = _separation(self._separation, self._voices, seconds)
        # A woman among men stands out from them all, and so does another. The system has heard other women.
        unnormalised = self._method._replace(snorm=False)
        system = SystemRatios(self._verifier, unnormalised, self._voices, self._collection.shift)
        ceiling = system.scorer(tests, seconds) if self._verifier.backends else None

        def ratios(rows: Array, columns: Array) -> Array:
            deviations = score(rows, columns)
            if (known := has_partners[rows]).any():
                shared = score(partner_rows[rows[known]], columns[known])
                deviations[known] -= shared * (1 + np.tanh(1.5 * (shared - LIKE_PARTNERS))) / 2
            learnt = log_ratios(deviations, separation(rows, columns))
            if ceiling is None:
                return learnt
            capped = np.minimum(learnt, np.logaddexp(ceiling(rows, columns), 0))
            return np.where(self._is_foreign[rows], learnt, capped)  # centred on other lines, the system is deaf to it

        return ratios


class LearntRatios:
    """Ratios against the impostors in a `sample` (N, D) of the searched sides, as `draw_sample` gives it.

    No voice's ratios depend on the other voices. `is_thin` (M,) marks those for which the sample does not show what
    strangers score. Where strangers are too few, the ratios lean on the system's.
    """

    def __init__(self, verifier: Verifier, method: Method, voices: Sequence[Voice], sample: Array) -> None:
        self._verifier, self._method, self._voices = verifier, method, voices
        self._groups: list[_CollectionRatios] = []
        self._group, self._place = np.full((2, len(voices)), -1)
        self._strangers, self.is_thin = np.zeros(len(voices)), np.zeros(len(voices), dtype=bool)
        views, spread = unit_views(verifier, sample), verifier.view_spread
        self._views, self._voice_views = views, [voice_views(verifier, voice) for voice in voices]
        usable = {}
        for number, (voice, own) in enumerate(zip(voices, self._voice_views, strict=True)):
            crowd = find_crowd(*own, views, spread)
            # A sample that may be nearly all the person would hide them, and is not learnt from.
            if crowd.any() or not (voice.partners and find_crowd(*own, views, spread, FAINT).any()):
                usable[number] = voice, crowd
        apart = {n for n, (v, crowd) in usable.items() if v.partners and (crowd.any() or len(sample) < PARTNERS_BELOW)}
        weights = 1 / count_company(views, spread)
        shared = self._learn([number for number in usable if number not in apart], sample, weights)
        for number, (voice, crowd) in usable.items():
            if number in apart:
                partners, kept = vectors_of(voice.partners), np.r_[~crowd, [True] * len(voice.partners)]
                company = count_company(np.vstack([views, self._voice_views[number][1]]), spread)
                self._learn([number], np.vstack([sample, partners])[kept], 1 / company[kept])
            elif crowd.any() and not (shared and shared.deviations[self._place[number]].max() > STANDS_OUT):
                # With no partners to tell, the crowd is the person, or else a site at which the person is not.
                self._learn([number], sample[~crowd], weights[~crowd])
                self.is_thin[number] = True
        self.is_thin |= self._strangers < ENOUGH_STRANGERS

    def scorer(self, tests: Array, seconds: Array) -> Scorer:
        """Prepare to score the voices against raw vectors (T, D) of so many seconds (T,)."""
        scorers = {number: self._groups[number].scorer(tests, seconds) for number in set(self._group.tolist()) - {-1}}
        trust = np.clip((self._strangers - FEWEST_STRANGERS) / (ENOUGH_STRANGERS - FEWEST_STRANGERS), 0, 1)
        prior = self._prior(tests, seconds) if (trust < 1).any() else None

        def ratios(rows: Array, columns: Array) -> Array:
            learnt, groups = np.zeros(len(rows)), self._group[rows]
            for number in scorers.keys() & set(np.unique(groups).tolist()):
                own = groups == number
                learnt[own] = scorers[number](self._place[rows[own]], columns[own])
            return learnt if prior is None else trust[rows] * learnt + (1 - trust[rows]) * prior(rows, columns)

        return ratios

    def _learn(self, numbers: list[int], cohort: Array, weights: Array) -> _CollectionRatios | None:
        """Have these voices measured against a cohort (C, D), whose sides are each `weights` (C,) of a voice."""
        self._group[numbers], self._strangers[numbers] = -1, 0
        if not numbers or len(cohort) < LEAST_SIDES:
            return None
        group = _CollectionRatios(self._verifier, self._method, [self._voices[number] for number in numbers], cohort)
        self._group[numbers], self._place[numbers] = len(self._groups), np.arange(len(numbers))
        self._strangers[numbers] = (group.deviations < TARGET_FROM) @ weights
        self._groups.append(group)
        return group

    def _prior(self, tests: Array, seconds: Array) -> Scorer:
        """Without training, all that is known is how unlike a voice the least like of the sides is."""
        if self._verifier.backends:
            return SystemRatios(self._verifier, self._method, self._voices).scorer(tests, seconds)
        means = unit_length(np.array([own.mean(axis=0) for own, _ in self._voice_views]))
        lowest = (means @ self._views.T).min(axis=1, initial=HIGHEST_BASELINE)
        for number, (_, partners) in enumerate(self._voice_views):
            lowest[number] = (partners @ means[number]).min(initial=lowest[number])
        cosines = product_scorer(means, unit_views(self._verifier, tests))
        separation = _separation(UNTRAINED_SEPARATION, self._voices, seconds)
        spread = self._verifier.view_spread
        return lambda rows, columns: log_ratios(
            (cosines(rows, columns) - lowest[rows]) / (spread * (1 - lowest[rows])), separation(rows, columns)
        )


def _separation(full: float, voices: Sequence[Voice], test_seconds: Array) -> Scorer:
    """Return how far targets are expected to lie from impostors in each trial, given how far with `full` speech."""
    enrolled = np.minimum([sum(side.seconds for side in voice.sides) for voice in voices], FULL_SECONDS)
    return lambda rows, columns: full * np.sqrt(np.minimum(enrolled[rows], test_seconds[columns]) / FULL_SECONDS)
