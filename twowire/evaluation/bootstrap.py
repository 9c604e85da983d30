"""Confidence intervals from resampling speakers.

Trials of one speaker succeed or fail together, so resampling single trials would give intervals that are far too
narrow. Systems resampled with the same draws can be compared draw by draw, which is a paired test.
"""

from typing import NamedTuple

import numpy as np
import scipy

from twowire.evaluation.detection import DetCurve, check_scores, count_rejected
from twowire.types import Array

LEAST_SPEAKERS = 5  # resampling fewer gives intervals that are far too narrow
MOST_THRESHOLDS = 2_000_000  # in all the curves of one resampling together


class Estimate(NamedTuple):
    """A figure, and the same figure in each resampling, shape (draws,). NaN marks a draw that has none."""

    value: float
    draws: Array

    def interval(self) -> tuple[float, float]:
        """Return the central 95% of the draws."""
        defined = self.draws[np.isfinite(self.draws)]
        low, high = np.percentile(defined, [2.5, 97.5]) if len(defined) else (self.value, self.value)
        return float(low), float(high)

    def minus(self, other: "Estimate") -> "Estimate":
        """Return the paired difference."""
        return Estimate(self.value - other.value, self.draws - other.draws)

    def over(self, other: "Estimate") -> "Estimate":
        """Return the paired ratio. `other.value` must not be zero."""
        return Estimate(self.value / other.value, self.draws / np.where(other.draws > 0, other.draws, np.nan))


def draw_speakers(num_speakers: int, num_draws: int = 1000, seed: int = 0) -> Array:
    """Return how often each speaker is picked in each resampling, shape (draws, speakers)."""
    return np.random.default_rng(seed).multinomial(num_speakers, np.full(num_speakers, 1 / num_speakers), num_draws)


def resample_curve(scores: Array, is_target: Array, speakers: Array, picks: Array) -> DetCurve:
    """Return one curve for each row of `picks`, (draws, speakers). A draw that lacks one kind of trial gives NaN.

    `scores`, `is_target` and `speakers` (the column of `picks` that each trial's model belongs to) are (trials,).
    """
    check_scores(scores[is_target], scores[~is_target])
    thresholds = np.unique(scores[is_target])
    if len(thresholds) > (most := MOST_THRESHOLDS // len(picks)):  # evenly spaced on a DET plot
        ranks = scipy.special.ndtr(np.linspace(-5, 5, most)) * len(thresholds)
        thresholds = thresholds[np.unique(ranks.astype(int))]

    def rejected_share(kind: Array) -> Array:
        order, sizes = np.argsort(speakers[kind], kind="stable"), np.bincount(speakers[kind])
        present = np.flatnonzero(sizes)
        counts = [
            count_rejected(own, thresholds) for own in np.split(scores[kind][order], sizes[present].cumsum()[:-1])
        ]
        rejected = picks[:, present].astype(float) @ np.array(counts)
        return rejected / np.where(rejected[:, -1:] > 0, rejected[:, -1:], np.nan)

    return DetCurve(rejected_share(is_target), 1 - rejected_share(~is_target))


def resample_mean(values: Array, speakers: Array, picks: Array) -> Estimate:
    """Return the mean of (items,) values, each of which belongs to the speaker in `speakers`."""
    sums, counts = (picks @ np.bincount(speakers, each, picks.shape[1]) for each in (values, None))
    return Estimate(float(values.mean()), sums / np.where(counts > 0, counts, np.nan))
