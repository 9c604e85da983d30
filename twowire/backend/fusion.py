"""Comparing the vectors of a system that has several extractors."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from twowire.backend.base import Kind, Scorer, every_trial
from twowire.backend.collection import CENTRE_RELEVANCE, Collection
from twowire.backend.preprocessing import unit_length
from twowire.backend.verifier import Verifier
from twowire.types import Array

FIRST_WEIGHT = 0.6  # of the first extractor's cosine; the others share the rest
WHITENING_FLOOR = 4  # times the mean variance, added to each axis's, so that only the strongest axes are turned down
CLEAR_MATCH = 4.0  # the z-score from which a searched side is taken into the person's model


@dataclass(frozen=True)
class Fused(Verifier):
    """Takes the vectors of its `parts` end to end. All parts but the first must know their dimension.

    It has no back end of its own. Its view is theirs side by side, so the cosine of two views is a mean of theirs.
    """

    parts: Sequence[Verifier] = ()

    @classmethod
    def of(cls, *parts: Verifier) -> "Fused":
        return cls({}, {}, np.empty((0, 0)), parts)

    def is_first_part(self, dim: int) -> bool:
        """Whether vectors of this dimension are too short to hold the other parts."""
        return dim <= sum(part.dim or 0 for part in self.parts[1:])

    def views(self, vectors: Array) -> list[Array]:
        """Return each part's view (N, k) of raw vectors (N, D)."""
        ends = vectors.shape[-1] - np.cumsum([part.dim or 0 for part in self.parts[:0:-1]])[::-1]
        return [part.view(own) for part, own in zip(self.parts, np.split(vectors, ends, -1), strict=True)]

    def join(self, views: Sequence[Array]) -> Array:
        """Return unit vectors whose cosine is the weighted mean of the cosines of the parts' views."""
        return np.hstack([unit_length(view) * weight**0.5 for view, weight in zip(views, self._weights, strict=True)])

    def view(self, vectors: Array) -> Array:
        return self.join(self.views(vectors))

    def balanced(self, vectors: Array) -> Array:
        return self.view(vectors).astype(vectors.dtype)

    @cached_property
    def view_spread(self) -> float:
        """The parts' errors are taken to add up, since they hear the same sound."""
        return float(np.dot([part.view_spread for part in self.parts], self._weights))

    @property
    def _weights(self) -> list[float]:
        return [FIRST_WEIGHT, *[(1 - FIRST_WEIGHT) / (len(self.parts) - 1)] * (len(self.parts) - 1)]


class FusedCollection(Collection):
    """Each part is centred on the sample before they are joined, or a shared room would drown the one that hears it.

    A part with no back end has never learnt which of its axes matter little, so it is also partly whitened.
    """

    usual_share = 0.5

    def __init__(self, verifier: Fused, kind: Kind, sample: Array) -> None:
        self._fused, views = verifier, verifier.views(sample)
        self._centres = [view.sum(axis=0) / (len(sample) + CENTRE_RELEVANCE) for view in views]
        self._whitenings = [
            None if part.backends else _whitening(unit_length(view - centre))
            for part, view, centre in zip(verifier.parts, views, self._centres, strict=True)
        ]
        super().__init__(verifier, kind, sample)

    def scorer(self, enrolled: Sequence[Array], tests: Array) -> Scorer:
        """A model takes in the sample's clear matches, for their other days and lines. Those keep their own score."""
        plain = super().scorer
        is_clear = every_trial(plain(enrolled, self.cohort), len(enrolled), len(self.cohort)) > CLEAR_MATCH
        first = plain(enrolled, tests)
        if not is_clear.any():
            return first
        second = plain([np.vstack([own, self.cohort[row]]) for own, row in zip(enrolled, is_clear, strict=True)], tests)

        def score(rows: Array, columns: Array) -> Array:
            scores = first(rows, columns)
            return np.where(scores > CLEAR_MATCH, scores, second(rows, columns))

        return score

    def _project(self, vectors: Array) -> list[Array]:
        parts = zip(self._fused.views(vectors), self._centres, self._whitenings, strict=True)
        return [self._fused.join([view - c if w is None else (view - c) @ w for view, c, w in parts])]


def _whitening(units: Array) -> Array:
    """Return a matrix (k, k) that evens out the variance of centred unit vectors (N, k); less so if they are few."""
    variances, axes = np.linalg.eigh(units.T @ units / len(units))
    return axes / np.sqrt(variances + WHITENING_FLOOR * (1 / units.shape[1] + 1 / len(units)))
