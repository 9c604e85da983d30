"""How well scores separate target trials from non-target trials."""

import math
from dataclasses import dataclass
from typing import Annotated, NamedTuple

import numpy as np
import scipy

from twowire.errors import InputError
from twowire.types import Array


class DetCurve(NamedTuple):
    """The corners of a detection error trade-off, from accepting every trial to accepting none.

    Both are rates of shape (..., points). Leading axes hold separate curves, as in a bootstrap.
    """

    miss: Array
    false_alarm: Array


@dataclass(frozen=True)
class DecisionOptions:
    """What is at stake in a decision. The defaults are those of NIST SRE 2008."""

    p_target: Annotated[float, "prior probability that the speaker is in a call"] = 0.01
    c_miss: Annotated[float, "cost of missing the speaker"] = 10.0
    c_fa: Annotated[float, "cost of a false alarm"] = 1.0

    def __post_init__(self) -> None:
        if not (0 < self.p_target < 1 and 0 < self.c_miss < np.inf and 0 < self.c_fa < np.inf):
            raise InputError("p_target (--p-target) must lie strictly between 0 and 1, and both costs must be positive")

    @property
    def threshold(self) -> float:
        """The log-likelihood ratio above which accepting costs less than rejecting."""
        return math.log(self.c_fa) - math.log(self.c_miss) + math.log1p(-self.p_target) - math.log(self.p_target)

    @property
    def ceiling(self) -> float:
        """The cost of giving the better fixed answer to every trial. Dividing by it normalises a cost."""
        return min(self.c_miss * self.p_target, self.c_fa * (1 - self.p_target))

    def of(self, miss: Array | float, false_alarm: Array | float) -> Array:
        """Return the expected cost at these error rates, not normalised."""
        return np.asarray(self.c_miss * self.p_target * miss + self.c_fa * (1 - self.p_target) * false_alarm)


SRE08 = DecisionOptions()


@dataclass(frozen=True)
class CostOptions:
    """A prior and costs that a user may give. If any is given, the others are those of SRE08."""

    p_target: Annotated[float | None, "prior probability of a target; with it or a cost, decide by Bayes' rule"] = None
    c_miss: Annotated[float | None, "cost of missing the speaker"] = None
    c_fa: Annotated[float | None, "cost of a false alarm"] = None

    def given(self) -> DecisionOptions | None:
        values = {name: value for name, value in vars(self).items() if value is not None}
        return DecisionOptions(**values) if values else None


def det_curve(target: Array, nontarget: Array) -> DetCurve:
    """Return the curve of the (T,) target and (N,) non-target scores. It has at most 2 T + 2 points."""
    check_scores(target, nontarget)
    thresholds = np.unique(target)
    return DetCurve(
        count_rejected(target, thresholds) / len(target),
        1 - count_rejected(nontarget, thresholds) / len(nontarget),
    )


def count_rejected(scores: Array, thresholds: Array) -> Array:
    """Count the scores under each corner: -inf, just below and just above each sorted threshold, and +inf."""
    ranked = np.sort(scores)
    counts = np.empty(2 * len(thresholds) + 2)
    counts[0], counts[-1] = 0, len(scores)
    counts[1:-1:2] = np.searchsorted(ranked, thresholds, side="left")
    counts[2:-1:2] = np.searchsorted(ranked, thresholds, side="right")
    return counts


def equal_error_rate(curve: DetCurve) -> Array:
    """Return the rate, shape (...), at which the curve crosses the diagonal. Tied scores form a straight piece."""
    after = np.argmax(curve.miss >= curve.false_alarm, axis=-1, keepdims=True)
    miss0, fa0 = (np.take_along_axis(rates, after - 1, axis=-1)[..., 0] for rates in curve)
    miss1, fa1 = (np.take_along_axis(rates, after, axis=-1)[..., 0] for rates in curve)
    return miss0 + (miss1 - miss0) * (fa0 - miss0) / (fa0 - miss0 + miss1 - fa1)


def min_dcf(curve: DetCurve, costs: DecisionOptions = SRE08) -> Array:
    """Return the detection cost at the best threshold, not normalised, shape (...)."""
    return costs.of(*curve).min(axis=-1)


def errors_at(scores: Array, is_target: Array | bool, costs: DecisionOptions) -> Array:
    """Say which trials (n,) Bayes' rule gets wrong, if the scores are log-likelihood ratios."""
    return (scores >= costs.threshold) != is_target


def bits_lost(scores: Array, is_target: Array | bool) -> Array:
    """Return the cost (n,) of taking each score as a natural-log likelihood ratio. A score of zero costs 1."""
    return np.logaddexp(0, np.where(is_target, -scores, scores)) / np.log(2)


def cllr(target: Array, nontarget: Array) -> float:
    """Return the mean of `bits_lost`, with both kinds of trial weighed alike."""
    return float((bits_lost(target, True).mean() + bits_lost(nontarget, False).mean()) / 2)


def min_cllr(curve: DetCurve) -> Array:
    """Return the Cllr, shape (...), that is left after the best rising map of the scores: that of the curve's hull."""
    return np.apply_along_axis(_hull_cllr, -1, np.concatenate([np.diff(curve.miss), -np.diff(curve.false_alarm)], -1))


def _hull_cllr(steps: Array) -> float:
    """`steps` has the share of the targets in each piece of a curve, and then that of the non-targets."""
    target, nontarget = steps.reshape(2, -1)
    if not (used := target + nontarget > 0).any():
        return math.nan
    weights = (target + nontarget)[used]
    posteriors = scipy.optimize.isotonic_regression(target[used] / weights, weights=weights).x.clip(0, 1)
    return float(weights @ (scipy.special.entr(posteriors) + scipy.special.entr(1 - posteriors)) / (2 * np.log(2)))


def check_scores(target: Array, nontarget: Array) -> None:
    """Refuse scores from which no error rate follows."""
    if not len(target) or not len(nontarget):
        raise InputError(f"{len(target)} target and {len(nontarget)} non-target trials: error rates need both kinds")
    if not (np.isfinite(target).all() and np.isfinite(nontarget).all()):
        raise InputError("a score is not a finite number")
