"""The probability of each choice of sides being the target, when the paper's assumptions may fail (eq. 9).

The likelihood is the archive's model. The prior lets the target miss a call, and lets a partner return.
"""

import math

import numpy as np

from twowire.collection.beliefs import Beliefs
from twowire.collection.choices import search
from twowire.collection.model import Collection, VoiceStats, VoiceSums
from twowire.enrollment.candidates import ABSENT
from twowire.enrollment.sides import Block
from twowire.types import Array

# Beta priors on the share of calls with a voice in them, as (calls with it, calls without) seen beforehand.
TARGET_PRESENCE = (19.0, 1.0)
PARTNER_PRESENCE = (1.0, 1.0)
# The prior odds that the calls have no target at all, and that some partner returns.
NOBODY_ODDS = 0.15
PARTNER_ODDS = 1.0
MAX_VOICES = 12


def log_presence(calls: int, prior: tuple[float, float]) -> Array:
    """Return the log probability (calls + 1,) that a voice is in one given set of 0, 1, ... of the calls."""
    present, absent, total = (np.r_[0, np.cumsum(np.log(start + np.arange(calls)))] for start in (*prior, sum(prior)))
    return present + absent[::-1] - total[-1]


class TargetPosterior:
    """Samples are voices of one side each: of the target, and of people who are not the target."""

    def __init__(
        self, model: Collection, calls: Block, targets: VoiceSums | None = None, excluded: VoiceSums | None = None
    ) -> None:
        self._model, self._sides, self._targets, self._excluded = model, model.describe(calls), targets, excluded
        self._sizes, self._starts = calls.sizes, np.cumsum(calls.sizes) - calls.sizes
        self._cosines = self._sides.vectors @ self._sides.vectors.T

    def evidence(self, choices: Array) -> Array:
        """Return the log-likelihood ratio (B,) that the sides of each choice (B, R) are one voice, and not strangers.

        Each side is tried against the rest. Of n such trials, only n - 1 are needed to join n sides.
        """
        rows, calls = np.nonzero((choices != ABSENT) & ((choices != ABSENT).sum(axis=1, keepdims=True) > 1))
        sides, members = self._starts[calls] + choices[rows, calls], self._members(choices)
        with_all = members @ self._cosines
        own = self._sides.stats.take(sides)
        whole = VoiceStats(np.vecdot(with_all, members), *(members @ column for column in self._sides[1:])).take(rows)
        products, rest = whole.without(own, with_all[rows, sides])
        return np.bincount(rows, self._model.ratios(products, own, rest) * rest.sides / whole.sides, len(choices))

    def weigh(self, choices: Array, presence: tuple[float, float] = TARGET_PRESENCE) -> Array:
        """Return log prior times likelihood (B,) of choices (B, R) as one voice, all other sides being strangers."""
        present = choices != ABSENT
        prior = log_presence(choices.shape[1], presence)[present.sum(axis=1)] - present @ np.log(self._sizes)
        return self.evidence(choices) + prior

    def best_choices(self, allowed: Array, presence: tuple[float, float] = TARGET_PRESENCE) -> Array:
        """Return the most probable choices (B, R), best first, among the sides that a mask (N,) allows."""
        return search(self._starts, self._cosines, lambda choices: self.weigh(choices, presence), allowed)

    def infer(self) -> Beliefs:
        """Return the posterior over the choices that matter."""
        choices, voices = self._explore()
        # A choice that leaves a voice untouched lets that voice be a returning partner, or an excluded speaker.
        excluded = np.logaddexp.reduce(self._match(voices, self._excluded), axis=1, initial=-np.inf)
        odds = np.logaddexp(excluded, np.where((voices != ABSENT).sum(axis=1) > 1, math.log(PARTNER_ODDS), -np.inf))
        # In a call that it shares with the target, a partner has one side fewer to choose from.
        narrowed = (choices != ABSENT) @ ((voices != ABSENT) * np.log(self._sizes / np.maximum(self._sizes - 1, 1))).T
        as_partner = self.weigh(voices, PARTNER_PRESENCE) + odds + narrowed
        as_target = np.where((choices == ABSENT).all(axis=1), math.log(NOBODY_ODDS), self.weigh(choices))
        touches = ((choices[:, None] == voices) & (voices != ABSENT)).any(axis=2)
        weights = as_target + np.where(touches, 0, np.logaddexp(0, as_partner)).sum(axis=1)
        weights += self._is_target(choices)
        # A voice that the samples speak against is not worth offering.
        voices = voices[(self._is_target(voices) >= 0) & (excluded <= 0)]
        return Beliefs(choices, np.exp(weights - np.logaddexp.reduce(weights)), voices, self._recurs(voices))

    def _recurs(self, choices: Array) -> Array:
        """Return which choices (B, R) are more likely a speaker who returns than strangers."""
        return self.weigh(choices, PARTNER_PRESENCE) > 0

    def _explore(self) -> tuple[Array, Array]:
        """Find the strongest voice, then the strongest in the sides left, and so on.

        Returns the choices (B, R) met on the way, and the voices (V, R).
        """
        allowed = np.ones(self._sizes.sum(), dtype=bool)
        met = [np.full((1, len(self._sizes)), ABSENT)]
        voices: list[Array] = []
        while allowed.any() and len(voices) < MAX_VOICES:
            found = self.best_choices(allowed, PARTNER_PRESENCE)
            voice = self._purest(found[(found != ABSENT).any(axis=1).argmax()])
            met += [found, voice[None], self.best_choices(allowed)]
            allowed[(self._starts + voice)[voice != ABSENT]] = False
            voices.append(voice)
            if len(voices) >= max(2, self._sizes.max()) and not self._recurs(voice[None])[0]:
                break
        choices, found = np.unique(np.vstack(met), axis=0), np.array(voices)
        # The evidence of a mixture is too high, since each side in it meets some of its own voice.
        holds = ((choices[:, None] == found) & (found != ABSENT)).sum(axis=2) > 1
        is_mixture = (holds @ np.triu(self._differ(found), 1) & holds).any(axis=1)
        return choices[~is_mixture], found

    def _purest(self, choice: Array) -> Array:
        """Return a choice (R,) unchanged or, if it is more likely two people than one, only its better part.

        Two people who sound a little alike, each in several calls, fit one voice better than either fits alone.
        """
        if len(calls := np.flatnonzero(choice != ABSENT)) < 4:
            return choice
        units = self._sides.vectors[self._starts[calls] + choice[calls]]
        centred = units - units.mean(axis=0)
        is_left = np.isin(np.arange(len(choice)), calls[np.linalg.eigh(centred @ centred.T).eigenvectors[:, -1] > 0])
        parts = np.where([is_left, ~is_left], choice, ABSENT)
        is_two = min((parts != ABSENT).sum(axis=1)) > 1 and self._differ(parts)[0, 1]
        return self._purest(parts[self.evidence(parts).argmax()]) if is_two else choice

    def _differ(self, voices: Array) -> Array:
        """Return which pairs (V, V) of voices (V, R) linking would keep apart."""
        wholes = self._sides.mixed(self._members(voices))
        return self._model.every_ratio(wholes, wholes) < math.log(self._model.voices)

    def _is_target(self, choices: Array) -> Array:
        """Return the mean log-likelihood ratio (B,) of the target's samples, since they are not independent."""
        ratios = self._match(choices, self._targets)
        return ratios.sum(axis=1) / max(ratios.shape[1], 1)

    def _match(self, choices: Array, samples: VoiceSums | None) -> Array:
        """Return the log-likelihood ratio (B, n) that each of n samples has the voice of each choice (B, R)."""
        ratios = np.zeros((len(choices), len(samples.sides) if samples else 0))
        if samples:
            members = self._members(choices[filled := (choices != ABSENT).any(axis=1)])
            ratios[filled] = self._model.every_ratio(self._sides.mixed(members), samples)
        return ratios

    def _members(self, choices: Array) -> Array:
        """Return a matrix (B, N) with 1 for the sides of each choice (B, R), and 0 for the others."""
        members, (rows, calls) = np.zeros((len(choices), self._sizes.sum()), np.float32), np.nonzero(choices != ABSENT)
        members[rows, self._starts[calls] + choices[rows, calls]] = 1
        return members
