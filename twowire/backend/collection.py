"""Learning a collection from itself. Nearly all its sides are impostors who share its rooms, handsets and codecs."""

from collections.abc import Sequence

import numpy as np

from twowire.backend.base import Kind, Model, Scorer, every_trial
from twowire.backend.cosine import Cosine
from twowire.backend.preprocessing import unit_length
from twowire.backend.tails import TARGET_FROM, Tail, fit_tail
from twowire.backend.verifier import Verifier
from twowire.types import Array

SAMPLE_SIDES = 600
LEAST_SIDES = 3
# No voice may have more than this share of a cohort, so that neither an agent nor the target stands for everyone.
MOST_SHARE = 0.04
SAME_FROM, SAME_TO = 3.0, 5.0  # deviations of the cosine over which two sides come to count as one voice
WIDEST = 0.2  # deviation; among two or three voices the cosines spread further, but not those of strangers
NUM_SEEDS = 16
CENTRE_RELEVANCE = 2  # the system's own centre counts as this many sides
BLOCK = 1024


def draw_sample(vectors: Array) -> Array:
    """Return at most SAMPLE_SIDES of raw vectors (N, D). Neither the choice nor its order depends on their order."""
    order = np.argsort(vectors @ np.random.default_rng(0).standard_normal(vectors.shape[1]), kind="stable")
    size = min(len(order), SAMPLE_SIDES)
    return vectors[order[(2 * np.arange(size) + 1) * len(order) // (2 * size)]].astype(np.float64)


def count_company(views: Array) -> Array:
    """Return how many of the sides (N, k) have each one's voice, itself included, (N,)."""
    units = unit_length(views)
    # Centred on everyone, a voice that fills the collection would vanish. Sides far from each other are many voices.
    weights, nearest = np.zeros(len(views)), units @ units.mean(axis=0)
    for number in range(min(max(len(views) // 4, 2), NUM_SEEDS)):
        weights[seed := nearest.argmin()] = 1
        nearest = np.maximum(nearest, units @ units[seed]) if number else units @ units[seed]
    first, second = np.triu_indices(len(views), 1)
    for _ in range(3):
        units = unit_length(views - weights @ views / (weights.sum() + 0.5))
        cosines = units @ units.T
        pairs = np.maximum(weights[first] * weights[second], 1e-9)
        low, middle, high = np.quantile(cosines[first, second], [0.16, 0.5, 0.84], weights=pairs, method="inverted_cdf")
        spread = np.clip((high - low) / 2, 1e-3, WIDEST)
        same = np.clip(((cosines - middle) / spread - SAME_FROM) / (SAME_TO - SAME_FROM), 0, 1)
        np.fill_diagonal(same, 1)
        weights = 1 / same.sum(axis=1)
    return 1 / weights


class Collection:
    """The centre of a sample of raw vectors (N, D), and a cohort from it in which no voice has more than its share."""

    def __init__(self, verifier: Verifier, kind: Kind, sample: Array) -> None:
        self._verifier, self._backend = verifier, verifier.backends.get(kind)
        views = verifier.view(sample)
        company = count_company(views)
        kept = _thin_out(np.minimum(max(1, MOST_SHARE * len(sample)) / company, 1))
        self.sample, self.company, self.cohort = sample, company, sample[kept]
        share = len(self.cohort) / (len(self.cohort) + CENTRE_RELEVANCE)
        self._view_centre = share * views[kept].mean(axis=0)
        self.shift = share * (self.cohort.mean(axis=0) - verifier.centre)
        # A trained back end and the plain cosine err on different trials, so both are heard.
        models: list[Model] = [Cosine(), self._backend.model] if self._backend else [Cosine()]
        self._normalisers = [_Normaliser(*pair) for pair in zip(models, self._project(self.cohort), strict=True)]

    def scorer(self, enrolled: Sequence[Array], tests: Array) -> Scorer:
        """Prepare to score sets of raw vectors (R, D) against raw tests (T, D), in deviations of impostors' scores.

        A set enters as its mean, whose impostors spread as those of one side do, so that one prior serves both.
        """
        means = self._project(np.array([vectors.mean(axis=0) for vectors in enrolled]))
        scorers = [
            each.scorer(*ends) for each, *ends in zip(self._normalisers, means, self._project(tests), strict=True)
        ]
        return lambda rows, columns: np.mean([score(rows, columns) for score in scorers], axis=0)

    def count_strangers(self, enrolled: Sequence[Array]) -> Array:
        """Return how many voices (M,) in the sample are not those of each set of raw vectors (R, D)."""
        deviations = every_trial(self.scorer(enrolled, self.sample), len(enrolled), len(self.sample))
        return (deviations < TARGET_FROM) @ (1 / self.company)

    def _project(self, vectors: Array) -> list[Array]:
        """Return raw vectors (N, D) as each of the models takes them."""
        units = unit_length(self._verifier.view(vectors) - self._view_centre)
        return [units, self._backend.project(vectors - self.shift)] if self._backend else [units]


def _thin_out(shares: Array) -> Array:
    """Return which items (N,) to keep, so that each stays with about its share (N,), and one whose share is 1 does."""
    kept = np.diff(np.floor(np.cumsum(shares) + 0.5), prepend=0) > 0
    return kept if kept.sum() >= LEAST_SIDES else np.ones(len(shares), dtype=bool)


class _Normaliser:
    """Measures a model's score against the cohort (C, k), from both ends of a trial."""

    def __init__(self, model: Model, cohort: Array) -> None:
        self._model, self._cohort = model, list(cohort[:, None])
        self._spread = float(np.median(fit_tail(model.score_all(self._cohort, cohort).T).spread))

    def scorer(self, speakers: Array, tests: Array) -> Scorer:
        score, by_speaker, by_test = (
            self._model.scorer(list(speakers[:, None]), tests),
            *map(self._tail, (speakers, tests)),
        )

        def standardised(rows: Array, columns: Array) -> Array:
            scores = score(rows, columns)
            return (by_speaker.standardise(scores, rows) + by_test.standardise(scores, columns)) / 2

        return standardised

    def _tail(self, vectors: Array) -> Tail:
        blocks = (self._model.score_all(self._cohort, vectors[at : at + BLOCK]) for at in range(0, len(vectors), BLOCK))
        return Tail(*np.hstack([fit_tail(scores.T, self._spread) for scores in blocks]))
