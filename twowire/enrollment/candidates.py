"""The sides of a model's calls, and the ways to choose among them.

A choice is a row of R numbers: the side taken from each call, or ABSENT.
"""

from collections.abc import Sequence

import numpy as np

from twowire.backend.base import Model
from twowire.types import Array

ABSENT = -1
VALUES_IN_CACHE = 1 << 17


class Candidates:
    """R calls, each the projected vectors (sides, k) of one or more sides."""

    def __init__(self, model: Model, calls: Sequence[Array]) -> None:
        self.model = model
        self.sizes = np.array([len(call) for call in calls])
        self.starts = np.cumsum(self.sizes) - self.sizes
        self.vectors = np.concatenate(calls)
        self.alone = model.coherence(self.vectors[:, None])

    def every_choice(self) -> Array:
        """Return all choices, shape (sides₁ + 1, ..., sides_R + 1, R), so that index ABSENT means absent."""
        options = [[*range(size), ABSENT] for size in self.sizes]
        return np.stack(np.meshgrid(*options, indexing="ij"), axis=-1)

    def complete_choices(self) -> Array:
        """Return the choices that take a side from every call, shape (sides₁, ..., sides_R, R)."""
        return self.every_choice()[(slice(ABSENT),) * len(self.sizes)]

    def apart(self, choices: Array) -> Array:
        """Return Σ L(i_r) (...) of choices (..., R): the chosen sides as so many different speakers."""
        return np.where(choices != ABSENT, self.alone[self.starts + choices], 0).sum(axis=-1)

    def evidence(self, choices: Array) -> Array:
        """Return L(i) - Σ L(i_r) (...) of choices (..., R): the log ratio of one speaker against all different."""
        flat = choices.reshape(-1, len(self.sizes))
        present = flat != ABSENT
        counts = present.sum(axis=1)
        evidence = np.zeros(len(flat))
        for count in np.unique(counts[counts > 1]):
            alike = np.flatnonzero(counts == count)
            rows = (self.starts + flat[alike])[present[alike]].reshape(-1, count)
            blocks = np.array_split(rows, min(len(rows), 1 + rows.size * self.vectors.shape[1] // VALUES_IN_CACHE))
            together = np.concatenate([self.model.coherence(self.vectors[block]) for block in blocks])
            evidence[alike] = together - self.alone[rows].sum(axis=1)
        return evidence.reshape(choices.shape[:-1])
