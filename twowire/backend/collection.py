"""Learning a collection from itself. Nearly all its sides are impostors who share its rooms, handsets and codecs."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from twowire.backend.base import Kind, Model, Scorer, every_trial
from twowire.backend.cosine import Cosine
from twowire.backend.preprocessing import unit_length
from twowire.backend.tails import Tail, fit_tail
from twowire.backend.verifier import USUAL_SPREAD, Verifier
from twowire.types import Array

SAMPLE_SIDES = 600
LEAST_SIDES = 3
CENTRE_RELEVANCE = 2  # the system's own centre counts as this many sides
SAME_FROM, SAME_TO = 3.0, 5.0  # deviations of the cosine over which two sides come to count as one voice
WIDEST = 1.5  # times the system's deviation
LEAST_OUTSIDE = 8  # sides outside a crowd that can show where strangers lie
SMALL_SAMPLE = 3  # sides; deviations shrink as Student's do, by the root of 1 + SMALL_SAMPLE / N
TWO_MODELS = 1.08  # the mean of two models' deviations spreads less than either, by this much
BLOCK = 1024


class Crowding(NamedTuple):
    """So large a share of a sample, and so many sides at least, lie so many deviations above strangers."""

    deviations: float
    share: float
    sides: int


CLEAR = Crowding(3.75, 0.1, 2)
FAINT = Crowding(2.0, 0.7, 4)  # the person on another day, or else only a line that the partners are not on


def draw_sample(vectors: Array) -> Array:
    """Return at most SAMPLE_SIDES of raw vectors (N, D). Neither the choice nor its order depends on their order."""
    order = np.argsort(vectors @ np.random.default_rng(0).standard_normal(vectors.shape[1]), kind="stable")
    size = min(len(order), SAMPLE_SIDES)
    return vectors[order[(2 * np.arange(size) + 1) * len(order) // (2 * size)]].astype(np.float64)


def count_company(sample: Array, spread: float) -> Array:
    """Return how many of a sample's unit views (N, k) have each one's voice, itself included, (N,)."""
    units = unit_length(sample - sample.sum(axis=0) / (len(sample) + CENTRE_RELEVANCE))
    cosines = units @ units.T
    # Among two or three voices the cosines spread widely, but not because those of strangers do.
    measured = np.subtract(*np.quantile(cosines, [0.84, 0.16])) / 2
    apart = cosines / np.clip(measured, 1e-3, WIDEST * min(spread, USUAL_SPREAD))
    return np.clip((apart - SAME_FROM) / (SAME_TO - SAME_FROM), np.eye(len(sample)), 1).sum(axis=1)


def find_crowd(voice: Array, partners: Array, sample: Array, spread: float, least: Crowding = CLEAR) -> Array:
    """Return which sides of a sample (N, k) are like a voice (R, k), if so many are that they would pass for usual.

    All are unit views, and strangers' cosines have the deviation `spread`. Likeness is measured from the voice's
    partners (P, k), who share its line but are not it, so that a site is not taken for a person.
    """
    crowd = np.zeros(len(sample), dtype=bool)
    for _ in range(3):  # each round hears the voice better, through the sides found so far
        total, count = voice.sum(axis=0) + crowd @ sample, len(voice) + crowd.sum()
        cosines = (sample @ total - crowd) / (count - crowd)
        floors = [(partners @ total).mean() / count] if len(partners) else []
        if not floors or (crowd.any() and np.sum(~crowd) >= LEAST_OUTSIDE):
            floors.append(np.quantile(cosines[~crowd], 0.25))
        crowd = cosines > max(floors) + least.deviations * min(spread, USUAL_SPREAD) * (1 - max(floors))
        if crowd.sum() < max(least.share * len(sample), least.sides) or (crowd.all() and not len(partners)):
            return np.zeros(len(sample), dtype=bool)
    return crowd


class Collection:
    """A sample of raw vectors (N, D) that are nearly all impostors, as a centre and a cohort."""

    usual_share = 0.0  # of the way from each vector's own tail of impostors to the sample's usual one

    def __init__(self, verifier: Verifier, kind: Kind, sample: Array) -> None:
        self._verifier, self._backend, self.cohort = verifier, verifier.backends.get(kind), sample
        share = len(sample) / (len(sample) + CENTRE_RELEVANCE)
        self._view_centre = share * verifier.view(sample).mean(axis=0)
        self.shift = share * (sample.mean(axis=0) - verifier.centre)
        # A trained back end and the plain cosine err on different trials, so both are heard.
        models: list[Model] = [_Fisher(), self._backend.model] if self._backend else [_Fisher()]
        self._cohorts = self._project(sample)
        self._normalisers = [_Normaliser(*pair, self.usual_share) for pair in zip(models, self._cohorts, strict=True)]

    def scorer(self, enrolled: Sequence[Array], tests: Array) -> Scorer:
        """Prepare to score sets of raw vectors (R, D) against raw tests (T, D), in deviations of impostors' scores.

        A set enters as its mean, whose impostors spread as those of one side do, so that one prior serves both.
        """
        means = self._project(np.array([vectors.mean(axis=0) for vectors in enrolled]))
        projected = self._cohorts if tests is self.cohort else self._project(tests)
        scorers = [each.scorer(*ends) for each, *ends in zip(self._normalisers, means, projected, strict=True)]
        scale = (TWO_MODELS if self._backend else 1) / np.sqrt(1 + SMALL_SAMPLE / len(self.cohort))
        return lambda rows, columns: np.mean([score(rows, columns) for score in scorers], axis=0) * scale

    def score_sample(self, enrolled: Sequence[Array]) -> Array:
        """Return the deviations (M, N) of sets of raw vectors (R, D) against the sample's own sides."""
        return every_trial(self.scorer(enrolled, self.cohort), len(enrolled), len(self.cohort))

    def _project(self, vectors: Array) -> list[Array]:
        """Return raw vectors (N, D) as each of the models takes them."""
        units = unit_length(self._verifier.view(vectors) - self._view_centre)
        return [units, self._backend.project(vectors - self.shift)] if self._backend else [units]


class _Fisher(Cosine):
    """Fisher's transform of the cosine, whose upper tail is normal although the cosine cannot pass 1."""

    def scorer(self, enrolled: Sequence[Array], tests: Array) -> Scorer:
        cosines = super().scorer(enrolled, tests)
        return lambda rows, columns: np.arctanh(np.clip(cosines(rows, columns), -0.99, 0.99))


class _Normaliser:
    """Measures a model's score against a cohort (C, k), from both ends of a trial."""

    def __init__(self, model: Model, cohort: Array, usual_share: float = 0.0) -> None:
        self._model, self._cohort, self._usual_share = model, list(cohort[:, None]), usual_share
        usual = fit_tail(model.score_all(self._cohort, cohort))
        self._usual = Tail(np.median(usual.mean), np.median(usual.spread))

    def scorer(self, speakers: Array, tests: Array) -> Scorer:
        score = self._model.scorer(list(speakers[:, None]), tests)
        by_speaker, by_test = self._tail(speakers), self._tail(tests)
        # A speaker who was enrolled on another line scores low against everyone, which the test's end cannot know.
        handicap = np.maximum(self._usual.edge - by_speaker.edge, 0)

        def standardised(rows: Array, columns: Array) -> Array:
            scores = score(rows, columns)
            return (by_speaker.standardise(scores, rows) + by_test.standardise(scores + handicap[rows], columns)) / 2

        return standardised

    def _tail(self, vectors: Array) -> Tail:
        blocks = (self._model.score_all(self._cohort, vectors[at : at + BLOCK]) for at in range(0, len(vectors), BLOCK))
        own = np.hstack([fit_tail(scores.T, float(self._usual.spread)) for scores in blocks])
        return Tail(*(own + self._usual_share * (np.array(self._usual)[:, None] - own)))
