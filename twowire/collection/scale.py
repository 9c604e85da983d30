"""A slope and an offset for an archive's scores, fitted to labels that may be wrong (eq. 13)."""

import math
from typing import NamedTuple

import numpy as np
import scipy

from twowire.types import Array

# The prior mean and standard deviation of: the log of the slope; the offset; the log odds that two calls on one account
# are two people; and the log odds that calls on two accounts are one person.
PRIOR = np.array([[0, 0.25], [0, 0.5], [-3, 1], [-8, 1.5]])
# Beyond these log ratios, a label is likelier to be wrong than the score. So labels make no score steeper there.
TESTED_RATIOS = float(PRIOR[2, 0]), -float(PRIOR[3, 0])
WRONG_MARKS = 0.01
MARKS_OF_A_KIND = 5  # marks count in full once so many are confirmations, and so many rejections
MARKS_OF_A_PERSON = 10  # more count as no more than these
_STEP = 0.1  # to which scores are rounded for the fit


class Pairs(NamedTuple):
    """The `scores` (n,) of one call's caller in another call, whether they are `on_one_account`, and `weights`."""

    scores: Array = np.empty(0)
    on_one_account: Array = np.empty(0, bool)
    weights: Array = np.empty(0)

    def counted(self) -> "Pairs":
        """Merge the pairs that have much the same score and the same label."""
        keys, kinds = np.unique(2 * np.round(self.scores / _STEP) + self.on_one_account, return_inverse=True)
        return Pairs(keys // 2 * _STEP, keys % 2 == 1, np.bincount(kinds, self.weights, len(keys)))


class MarkedHits(NamedTuple):
    """The `scores` (n,) of some `people` (n,) in calls that are `confirmed` or rejected, among so many `calls`."""

    scores: Array = np.empty(0)
    people: Array = np.empty(0, int)
    confirmed: Array = np.empty(0, bool)
    calls: int = 1


class Scale(NamedTuple):
    """It rests on so many `accounts` that have several calls, and so many `marks`. With neither it changes nothing."""

    slope: float = 1.0
    offset: float = 0.0
    accounts: int = 0
    marks: int = 0

    def __call__(self, scores: Array) -> Array:
        ratios = self.slope * scores + self.offset
        return ratios if self.slope <= 1 else (held := np.clip(ratios, *TESTED_RATIOS)) + (ratios - held) / self.slope

    @classmethod
    def fit(cls, pairs: Pairs, accounts: int, hits: MarkedHits = MarkedHits()) -> "Scale":
        """Return the likeliest scale, given the labels and the PRIOR.

        Each label is predicted from its score, so it does no harm that only high scores are marked. Marks that are all
        of one kind may have been chosen by their verdict, and are not used.
        """
        pairs, rarer = pairs.counted(), min(np.sum(hits.confirmed), np.sum(~hits.confirmed))
        if pairs.on_one_account.all() or not pairs.on_one_account.any():
            pairs, accounts = Pairs(), 0
        if not (accounts or rarer):
            return cls()
        trust = min(rarer / MARKS_OF_A_KIND, 1)

        def cost(values: Array) -> float:
            scale = cls(math.exp(values[0]), values[1])
            labels = _of_pairs(scale, pairs, *values[2:]) + trust * _of_marks(scale, hits)
            return float(np.sum(((values - PRIOR[:, 0]) / PRIOR[:, 1]) ** 2) / 2 - labels)

        bounds = PRIOR[:, :1] + PRIOR[:, 1:] * [-8, 8]
        log_slope, offset, *_ = scipy.optimize.minimize(cost, PRIOR[:, 0], bounds=bounds).x.tolist()
        return cls(round(math.exp(log_slope), 3), round(offset, 3), accounts, len(hits.scores) if rarer else 0)


def _of_pairs(scale: Scale, pairs: Pairs, two_people: float, one_person: float) -> float:
    """Return the log-likelihood of the pairs' labels, given the log odds of each way in which they can mislead."""
    if not len(pairs.scores):
        return 0
    ratios, log_chance = scale(pairs.scores), scipy.special.log_expit
    on_one = np.logaddexp(ratios + log_chance(-two_people), log_chance(two_people))
    on_two = np.logaddexp(ratios + log_chance(one_person), log_chance(-one_person))
    weight_of_two, weight_of_one = np.bincount(pairs.on_one_account, pairs.weights)
    odds = on_one - on_two + math.log(weight_of_one / weight_of_two)
    return float(pairs.weights @ log_chance(np.where(pairs.on_one_account, odds, -odds)))


def _of_marks(scale: Scale, hits: MarkedHits) -> float:
    """Return the log-likelihood of the marks. A person's other confirmed calls give the prior odds of each."""
    others = np.bincount(hits.people, hits.confirmed)[hits.people] - hits.confirmed
    odds = scale(hits.scores) + np.log((others + 1) / hits.calls)
    chances = WRONG_MARKS + (1 - 2 * WRONG_MARKS) * scipy.special.expit(np.where(hits.confirmed, odds, -odds))
    return float(np.minimum(MARKS_OF_A_PERSON / np.bincount(hits.people)[hits.people], 1) @ np.log(chances))
