"""Cosine scoring, eqs. 2 and 11."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from twowire.backend.base import Model, Scorer
from twowire.backend.preprocessing import unit_length
from twowire.backend.products import product_scorer
from twowire.types import Array


@dataclass(frozen=True)
class Cosine(Model):
    """Compares directions. It has no parameters: the LDA is the back end's preprocessing."""

    gives_ratios: ClassVar[bool] = False
    average: bool = False

    def arrays(self) -> dict[str, Array]:
        return {}

    def project(self, vectors: Array) -> Array:
        return unit_length(vectors)

    def coherence(self, sets: Array) -> Array:
        """Return the sum of cosines over the ordered pairs of each set, eq. 2."""
        total = sets.sum(axis=1)
        return np.vecdot(total, total) - np.einsum("brk,brk->b", sets, sets)

    def scorer(self, enrolled: Sequence[Array], tests: Array) -> Scorer:
        """Score by the sum of the cosines to a speaker's vectors, as in eq. 11, or by their `average`."""
        combine = np.mean if self.average else np.sum
        return product_scorer(np.stack([combine(vectors, axis=0) for vectors in enrolled]), tests)
