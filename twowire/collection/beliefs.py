"""Decisions from a posterior over choices of sides."""

from typing import NamedTuple

import numpy as np

from twowire.enrollment.candidates import ABSENT
from twowire.types import Array

# Beyond three sides, one more adds little but a stranger's still harms. So a further side must be very likely.
ENOUGH_SIDES, KEEP_FROM = 3, 0.8


class Beliefs(NamedTuple):
    """Choices (B, R), and the probability (B,) that each is exactly the target's sides.

    The `voices` (V, R) that were found share no side. Some of them (V,) clearly `recur`.
    """

    choices: Array
    probabilities: Array
    voices: Array
    recur: Array

    def likeliest(self, least_sides: int) -> Array:
        """Return the best choice (R,) that has enough sides; all ABSENT if none has."""
        eligible = (self.choices != ABSENT).sum(axis=1) >= least_sides
        if not eligible.any():
            return np.full(self.choices.shape[1], ABSENT)
        return self._without_unsure(self.choices[eligible][self.probabilities[eligible].argmax()])

    def likeliest_with(self, voice: Array) -> Array:
        """Return the best choice (R,) that has most of the sides of a voice (R,), and none of another that recurs."""
        others = self.voices[self.recur & (self.voices != voice).any(axis=1)]
        is_pure = ~((self.choices[:, None] == others) & (others != ABSENT)).any(axis=(1, 2))
        same = self._same_voice(voice) * is_pure
        return self._without_unsure(self.choices[same.argmax()]) if same.any() else voice

    def of_voice(self, choice: Array) -> float:
        """Return the probability that the target is the speaker of a choice (R,), give or take a call."""
        return min(float(self._same_voice(choice).sum()), 1.0)

    def _agree(self, choice: Array) -> Array:
        return (self.choices == choice) & (choice != ABSENT)

    def _same_voice(self, choice: Array) -> Array:
        """Return the probabilities (B,) of the choices that have most of this one's sides, and 0 for the others."""
        return self.probabilities * (2 * self._agree(choice).sum(axis=1) > (choice != ABSENT).sum())

    def _without_unsure(self, choice: Array) -> Array:
        same = self._same_voice(choice)
        support = same @ self._agree(choice)
        unsure = support < KEEP_FROM * same.sum()
        unsure[np.argsort(-support, kind="stable")[:ENOUGH_SIDES]] = False
        return np.where(unsure, ABSENT, choice)
