"""The interface that LDA with cosine, Gaussian PLDA and heavy-tailed PLDA share."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import ClassVar, Self

import numpy as np

from twowire.backend.preprocessing import Preprocessing
from twowire.types import Array

Scorer = Callable[[Array, Array], Array]
"""Maps the model numbers (n,) and test numbers (n,) of n trials to their scores (n,)."""


def every_trial(score: Scorer, num_models: int, num_tests: int) -> Array:
    """Return the scores (M, T) of every model against every test."""
    return score(*np.indices((num_models, num_tests)).reshape(2, -1)).reshape(num_models, num_tests)


@dataclass(frozen=True)
class Model(ABC):
    """A way to compare speakers. Every method but `project` takes what `project` returned."""

    gives_ratios: ClassVar[bool] = True  # its scores are log-likelihood ratios, and its coherence a log likelihood

    def arrays(self) -> dict[str, Array]:
        """Return its parameters, to be stored."""
        return asdict(self)

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array]) -> Self:
        return cls(**arrays)

    @abstractmethod
    def project(self, vectors: Array) -> Array:
        """Map vectors (N, k) to the model's own coordinates (N, k)."""

    @abstractmethod
    def coherence(self, sets: Array) -> Array:
        """Return how well one speaker explains each set (B, R, k), shape (B,): L of eq. 3, or the cosines of eq. 2."""

    @abstractmethod
    def scorer(self, enrolled: Sequence[Array], tests: Array) -> Scorer:
        """Prepare to score speakers, each a set of vectors (R, k), against tests (T, k)."""

    def score_all(self, enrolled: Sequence[Array], tests: Array) -> Array:
        return every_trial(self.scorer(enrolled, tests), len(enrolled), len(tests))


@dataclass(frozen=True)
class Backend:
    """A model with the preprocessing that it was trained with, so that it takes raw vectors."""

    preprocessing: Preprocessing
    model: Model

    def project(self, vectors: Array) -> Array:
        """Map raw vectors (N, D) to what the methods of `model` take, (N, k)."""
        return self.model.project(self.preprocessing.apply(vectors))

    def scorer(self, enrolled: Sequence[Array], tests: Array) -> Scorer:
        """Prepare to score speakers, each a set of raw vectors (R, D), against raw tests (T, D)."""
        ends = np.cumsum([len(vectors) for vectors in enrolled])
        return self.model.scorer(np.split(self.project(np.concatenate(enrolled)), ends[:-1]), self.project(tests))

    def score_all(self, enrolled: Sequence[Array], tests: Array) -> Array:
        """Score each of M speakers, a set of raw vectors (R, D), against every raw test (T, D); shape (M, T)."""
        return every_trial(self.scorer(enrolled, tests), len(enrolled), len(tests))
