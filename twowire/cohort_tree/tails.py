"""Where impostors' scores end, found without labels, and what a score beyond that is worth.

Only the highest impostors cause false alarms, so a normal curve is fitted to the upper scores alone. Scores far
beyond a first curve are taken to be targets. They are set aside, and the curve is fitted again.
"""

from functools import cache
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from twowire.types import Array

# The fitted band, as shares of the scores from the top. The first fit starts lower, where no target can reach.
FIRST_TOP, TOP, BOTTOM = 0.1, 0.03, 0.4
LEAST_IN_BAND = 6
TARGET_FROM = 3.0  # standard deviations above the impostors' mean
PRIOR_SCORES = 10  # the prior standard deviation counts as this many scores
# This share of targets sound so unlike their enrolment that they score little better than impostors.
OUTLIER_SHARE, OUTLIER_SEPARATION = 0.04, 0.5


class Tail(NamedTuple):
    """The mean and standard deviation (n,) of the normal curve that fits the upper tail of each row of scores."""

    mean: Array
    spread: Array

    @property
    def edge(self) -> Array:
        """A score that few impostors reach."""
        return self.mean + 2 * self.spread

    def standardise(self, scores: Array, rows: Array | slice = slice(None)) -> Array:
        return (scores - self.mean[rows]) / self.spread[rows]


def fit_tail(scores: Array, prior_spread: float | None = None) -> Tail:
    """Fit each row of scores (n, N), with N >= 3. Spreads shrink to the prior, or else to the rows' median."""
    falling = np.sort(scores, axis=1)[:, ::-1]
    aside = np.zeros(len(scores), dtype=int)
    for top in FIRST_TOP, TOP, TOP:
        level, slope, pivot, count = np.empty((4, len(scores)))
        for number in np.unique(aside):
            rows = aside == number
            band, quantiles = _band(scores.shape[1] - number, top)
            own, centred = falling[rows, number:][:, band], quantiles - quantiles.mean()
            level[rows], slope[rows] = own.mean(axis=1), own @ centred / (centred @ centred)
            pivot[rows], count[rows] = quantiles.mean(), len(quantiles)
        prior = np.median(slope) if prior_spread is None else prior_spread
        spread = np.maximum((count * slope + PRIOR_SCORES * prior) / (count + PRIOR_SCORES), 1e-6)
        tail = Tail(level - spread * pivot, spread)
        aside = np.minimum((falling > (tail.mean + TARGET_FROM * spread)[:, None]).sum(axis=1), scores.shape[1] - 3)
    return tail


@cache
def _band(size: int, top: float) -> tuple[slice, Array]:
    """Return the ranks to fit, counted from the highest score, and the standard normal quantile of each."""
    first = max(1, round(top * size))
    ranks = range(first, min(size, max(round(BOTTOM * size), first + LEAST_IN_BAND)))
    return slice(first, ranks.stop), np.array([-NormalDist().inv_cdf((rank + 0.5) / size) for rank in ranks])


def log_ratios(z_scores: Array, separation: Array | float) -> Array:
    """Return log-likelihood ratios, if impostors score N(0, 1) and all but a few targets N(`separation`, 1).

    A wrong separation cannot make impostors pass: at most 1.7% of their scores exceed 2.29, whatever it is.
    """
    usual, outlying = (d * z_scores - d * d / 2 for d in (separation, np.minimum(separation, OUTLIER_SEPARATION)))
    return np.logaddexp(np.log1p(-OUTLIER_SHARE) + usual, np.log(OUTLIER_SHARE) + outlying)
