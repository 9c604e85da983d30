"""Comparing the vectors of a system that has several extractors."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from twowire.backend.verifier import Verifier
from twowire.types import Array

FIRST_WEIGHT = 0.6  # of the first extractor's cosine; the others share the rest


@dataclass(frozen=True)
class Fused(Verifier):
    """Takes the vectors of its `parts` end to end. All parts but the first must know their dimension.

    It has a view for each part, and the back ends of the first.
    """

    parts: Sequence[Verifier] = ()

    @classmethod
    def of(cls, *parts: Verifier) -> "Fused":
        return cls(parts[0].backends, parts[0].calibrations, parts[0].cohort, parts)

    @property
    def dim(self) -> int | None:
        return sum(part.dim or 0 for part in self.parts) if self.backends else None

    def own_part(self, vectors: Array) -> Array:
        return vectors[..., : -sum(part.dim or 0 for part in self.parts[1:])]

    @property
    def weights(self) -> list[float]:
        return [FIRST_WEIGHT, *[(1 - FIRST_WEIGHT) / (len(self.parts) - 1)] * (len(self.parts) - 1)]

    def views(self, vectors: Array) -> list[Array]:
        ends = vectors.shape[-1] - np.cumsum([part.dim or 0 for part in self.parts[:0:-1]])[::-1]
        pairs = zip(self.parts, np.split(vectors, ends, -1), strict=True)
        return [view for part, own in pairs for view in part.views(own)]

    @cached_property
    def view_spread(self) -> float:
        """The parts' standard deviations are added, as if fully correlated, since they analyse the same audio."""
        return float(np.dot([part.view_spread for part in self.parts], self.weights))

    @property
    def usual_baseline(self) -> float:
        return float(np.dot([part.usual_baseline for part in self.parts], self.weights))

    @property
    def is_centred(self) -> list[bool]:
        return [each for part in self.parts for each in part.is_centred]

    def for_dimension(self, dim: int) -> Verifier:
        """Vectors that are too short to hold the other parts were made before the system had them."""
        return self.parts[0] if dim <= sum(part.dim or 0 for part in self.parts[1:]) else self
