"""From scores to log-likelihood ratios."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import scipy

from twowire.errors import InputError
from twowire.types import Array

LEAST_TRIALS = 10
MOST_STEPS = 100


class Conditions(NamedTuple):
    """What a score's meaning depends on, each (n,). A duration that is not known is infinite."""

    enrolled_count: Array
    enrolled_seconds: Array  # the mean over the enrolled vectors
    test_seconds: Array

    def qualities(self) -> Array:
        """Return (n, 3) measures that fall to zero as a trial gets more speech."""
        return np.column_stack([1 / self.enrolled_count, self.enrolled_seconds**-0.5, self.test_seconds**-0.5])

    def scarcer_seconds(self) -> Array:
        """Return the seconds of speech (n,) of the enrolment or the test, whichever has less, for each trial."""
        return np.minimum(self.enrolled_count * self.enrolled_seconds, self.test_seconds)


@dataclass(frozen=True)
class Calibration:
    """An increasing affine map of scores, whose log slope and offset are linear in a trial's qualities.

    `weights` (2, 4) holds those two functions, constant first. Qualities are held within `limits` (2, 3), the range
    that was fitted; with less speech than `shortest` seconds, the ratio fades in proportion. `correction` (2,) is a
    last slope and offset for whole calls, from a user's own trials.
    """

    weights: Array
    limits: Array
    shortest: float
    correction: Array

    @property
    def is_corrected(self) -> bool:
        return self.correction.tolist() != [1, 0]

    def affine(self, conditions: Conditions) -> tuple[Array, Array]:
        """Return the slope (n,) and offset (n,) that turn scores into log-likelihood ratios."""
        log_slope, offset = self.weights[:, :1] + self.weights[:, 1:] @ conditions.qualities().clip(*self.limits).T
        fade = np.minimum(conditions.scarcer_seconds() / self.shortest, 1) if self.shortest else 1
        return np.exp(log_slope) * fade, offset * fade


def fit_calibration(scores: Array, is_target: Array, conditions: Conditions, speakers: int) -> Calibration:
    """Fit the calibration that minimises the Cllr of trials (n,) among so many `speakers`."""
    qualities, shortest = conditions.qualities(), float(conditions.scarcer_seconds().min())
    return Calibration(
        _fit_weights(scores, is_target, qualities, speakers),
        np.stack([qualities.min(axis=0), qualities.max(axis=0)]),
        shortest if math.isfinite(shortest) else 0.0,
        np.array([1.0, 0.0]),
    )


def fit_fusion(scores: Array, is_target: Array, prior: float = 0.5) -> Array:
    """Return the weights of K systems and then an offset, (K + 1,), that make log-likelihood ratios of scores (n, K).

    This is logistic regression, in which the target trials have the weight `prior`.
    """
    targets = int(is_target.sum())
    if min(targets, len(scores) - targets) < LEAST_TRIALS:
        raise InputError(
            f"calibration needs {LEAST_TRIALS} trials of each kind, but got {targets} target and "
            f"{len(scores) - targets} non-target"
        )
    if (scores[is_target].mean(axis=0) <= scores[~is_target].mean(axis=0)).all():
        raise InputError("the target trials score no higher than the others; are the labels the wrong way round?")
    importance, labels = _soft_labels(is_target, prior)
    centre, spread = scores.mean(axis=0), np.maximum(scores.std(axis=0), 1e-12)
    features = np.vstack([((scores - centre) / spread).T, np.ones(len(scores))])
    weights = np.zeros(len(features))
    weights[-1] = scipy.special.logit(prior)
    for _ in range(MOST_STEPS):  # Newton's method; lstsq shares the weight among systems that are copies
        posteriors = scipy.special.expit(weights @ features)
        curvature = (features * (importance * posteriors * (1 - posteriors))) @ features.T
        gradient = features @ (importance * (labels - posteriors))
        step = np.linalg.lstsq(curvature, gradient, rcond=1e-10)[0]
        weights += step
        if step @ gradient < 1e-10:
            break
    slopes = weights[:-1] / spread
    return np.append(slopes, weights[-1] - slopes @ centre - scipy.special.logit(prior))


def _soft_labels(is_target: Array, prior: float = 0.5) -> tuple[Array, Array]:
    """Return each trial's weight (n,), and Platt's softened labels (n,).

    With hard labels, trials without one error would drive the slope to infinity.
    """
    targets, nontargets = int(is_target.sum()), int((~is_target).sum())
    importance = np.where(is_target, prior / targets, (1 - prior) / nontargets)
    return importance, np.where(is_target, 1 - 1 / (targets + 2), 1 / (nontargets + 2))


def _fit_weights(scores: Array, is_target: Array, qualities: Array, speakers: int) -> Array:
    """Return the (2, 1 + Q) weights of log slope and offset, by logistic regression with both classes weighed alike.

    The qualities' weights have a standard normal prior, against which all of a speaker's trials count as one.
    """
    importance, labels = _soft_labels(is_target)
    unit = float(scores.std()) or 1.0
    centre, spread = qualities.mean(axis=0), np.maximum(qualities.std(axis=0), 1e-2)
    features = np.column_stack([np.ones(len(scores)), (qualities - centre) / spread])
    penalty = np.r_[0, np.full(len(centre), 1 / speakers)]

    def loss(flat: Array) -> tuple[float, Array]:
        weights = flat.reshape(2, -1)
        log_slope, offset = weights @ features.T
        scaled = np.exp(log_slope) * scores / unit
        ratios = scaled + offset
        cost = importance @ (np.logaddexp(0, ratios) - labels * ratios) + (penalty * weights**2).sum() / 2
        errors = importance * (scipy.special.expit(ratios) - labels)
        return cost, (np.stack([errors * scaled, errors]) @ features + penalty * weights).ravel()

    highest = np.full((2, features.shape[1]), np.inf)
    highest[0, -2:] = 0  # less speech never makes a score count for more
    start, bounds = np.zeros(highest.size), scipy.optimize.Bounds(ub=highest.ravel())
    standard = scipy.optimize.minimize(loss, start, jac=True, bounds=bounds, tol=1e-12).x.reshape(2, -1)
    linear = standard[:, 1:] / spread
    return np.column_stack([standard[:, 0] - linear @ centre - [math.log(unit), 0], linear])
