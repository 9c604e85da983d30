"""The probability of each choice of sides being the target, when the paper's assumptions may fail.

The likelihood is that of eq. 4, tempered. The prior lets the target miss a call, and lets a partner return.
"""

import math
from dataclasses import dataclass

import numpy as np

from twowire.enrollment.beliefs import Beliefs
from twowire.enrollment.candidates import ABSENT, Candidates
from twowire.enrollment.likeness import Likeness
from twowire.enrollment.search import search
from twowire.types import Array

# Beta priors on the share of calls with a voice in them, as (calls with it, calls without) seen beforehand.
TARGET_PRESENCE = (9.0, 1.0)
PARTNER_PRESENCE = (1.0, 1.0)
# The prior odds that the calls have no target at all, that some partner returns, and that a sample is as labelled.
NOBODY_ODDS = 0.05
PARTNER_ODDS = 0.2
SAMPLE_ODDS = 10.0
MAX_VOICES = 12
TEMPER = 0.5  # real voices stray further from any model than it expects


def log_presence(calls: int, prior: tuple[float, float]) -> Array:
    """Return the log probability (calls + 1,) that a voice is in one given set of 0, 1, ... of the calls."""
    present, absent, total = (np.r_[0, np.cumsum(np.log(start + np.arange(calls)))] for start in (*prior, sum(prior)))
    return present + absent[::-1] - total[-1]


@dataclass(frozen=True)
class TargetPosterior:
    """Samples are projected vectors (n, k), possibly none."""

    candidates: Candidates
    target_samples: Array
    excluded_samples: Array

    def weigh(self, choices: Array, presence: tuple[float, float] = TARGET_PRESENCE) -> Array:
        """Return log prior times likelihood (B,) of choices (B, R) as one voice, all other sides being strangers."""
        present = choices != ABSENT
        counts = present.sum(axis=1)
        evidence = TEMPER * self.candidates.evidence(choices)
        prior = log_presence(choices.shape[1], presence)[counts] - present @ np.log(self.candidates.sizes)
        return evidence + prior

    def infer(self) -> Beliefs:
        """Return the posterior over the choices that matter."""
        choices, voices = self._explore()
        # A choice that leaves a voice untouched lets that voice be a returning partner, or an excluded speaker.
        odds = np.logaddexp.reduce(self._match(voices, self.excluded_samples), axis=1, initial=math.log(PARTNER_ODDS))
        sizes = self.candidates.sizes
        # In a call that it shares with the target, a partner has one side fewer to choose from.
        narrowed = (choices != ABSENT) @ ((voices != ABSENT) * np.log(sizes / np.maximum(sizes - 1, 1))).T
        as_partner = self.weigh(voices, PARTNER_PRESENCE) + odds + narrowed
        as_target = np.where((choices == ABSENT).all(axis=1), math.log(NOBODY_ODDS), self.weigh(choices))
        touches = ((choices[:, None] == voices) & (voices != ABSENT)).any(axis=2)
        weights = as_target + np.where(touches, 0, np.logaddexp(0, as_partner)).sum(axis=1)
        weights += self._match_target(choices)
        return Beliefs(choices, np.exp(weights - np.logaddexp.reduce(weights)), voices)

    def agreement(self, choice: Array) -> float:
        """Return the probability that the samples, taken alone, leave a choice (R,) standing."""
        against = self._match(choice[None], self.excluded_samples)[0]
        if len(self.target_samples):
            against = np.append(against, -self._match_target(choice[None]))
        return float(np.exp(-np.logaddexp(0, against.max(initial=-np.inf) - math.log(SAMPLE_ODDS))))

    @property
    def _likeness(self) -> Likeness:
        assert isinstance(self.candidates.model, Likeness)
        return self.candidates.model

    def clarity(self, choice: Array) -> float:
        return self._likeness.clarity(self.candidates.chosen(choice))

    def divide(self, choice: Array) -> list[Array]:
        """Return a choice (R,) as one for each voice in it, the largest first."""
        calls = np.flatnonzero(choice != ABSENT)
        parts = self._likeness.divide(self.candidates.chosen(choice))
        return [np.where(np.isin(np.arange(len(choice)), calls[part]), choice, ABSENT) for part in parts]

    def recurs(self, choice: Array) -> bool:
        """Whether the sides of a choice (R,) are a speaker who returns."""
        return bool((choice != ABSENT).sum() > 1 and self.clarity(choice) > 0.5)

    def _explore(self) -> tuple[Array, Array]:
        """Find the strongest voice, then the strongest in the sides left, and so on.

        Returns the choices (B, R) met on the way, and the voices (V, R).
        """
        allowed = np.ones(len(self.candidates.vectors), dtype=bool)
        met = [np.full((1, len(self.candidates.sizes)), ABSENT)]
        voices: list[Array] = []
        while allowed.any() and len(voices) < MAX_VOICES:
            found = search(self.candidates, self.weigh, allowed)
            voice = found[(found != ABSENT).any(axis=1).argmax()]
            allowed[(self.candidates.starts + voice)[voice != ABSENT]] = False
            met.append(found)
            voices.append(voice)
            if len(voices) >= max(2, self.candidates.sizes.max()) and not self.recurs(voice):
                break
        return np.unique(np.vstack(met), axis=0), np.array(voices)

    def _match_target(self, choices: Array) -> Array:
        """Return the mean log-likelihood ratio (B,) of the target's samples, which are not independent witnesses."""
        return self._match(choices, self.target_samples).sum(axis=1) / max(len(self.target_samples), 1)

    def _match(self, choices: Array, samples: Array) -> Array:
        """Return the log-likelihood ratio (B, n) that each sample (n, k) has the voice of each choice (B, R)."""
        ratios = np.zeros((len(choices), len(samples)))
        if len(samples):
            filled = np.flatnonzero((choices != ABSENT).any(axis=1))
            score = self.candidates.model.scorer([self.candidates.chosen(row) for row in choices[filled]], samples)
            scores = score(*np.indices((len(filled), len(samples))).reshape(2, -1))
            ratios[filled] = TEMPER * scores.reshape(len(filled), -1)
        return ratios
