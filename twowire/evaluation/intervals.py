"""Exact 95% intervals for a share and for a rate, which hold even with few observations."""

from typing import NamedTuple

import numpy as np
import scipy

from twowire.types import Array


class Interval(NamedTuple):
    estimate: float
    low: float
    high: float


def share_interval(successes: Array, weights: Array, groups: int) -> Interval:
    """Return a weighted share with Clopper and Pearson's interval.

    Trials of one speaker succeed or fail together, so each of so many `groups` counts as one observation.
    """
    hits = groups * (share := float(np.average(successes, weights=weights)))
    low = scipy.special.betaincinv(hits, groups - hits + 1, 0.025) if share > 0 else 0
    high = scipy.special.betaincinv(hits + 1, groups - hits, 0.975) if share < 1 else 1
    return Interval(share, float(low), float(high))


def rate_interval(events: float, exposure: float) -> Interval:
    """Return the rate of independent events, with Garwood's interval."""
    low, high = scipy.special.gammaincinv(events, 0.025) if events else 0, scipy.special.gammaincinv(events + 1, 0.975)
    return Interval(events / exposure, float(low) / exposure, float(high) / exposure)
