"""From scores to log-likelihood ratios."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import scipy

from twowire.errors import InputError
from twowire.types import Array

# The pull of the quality weights towards zero. It matters only where the trials say little.
QUALITY_PENALTY = 1e-3
LEAST_TRIALS = 10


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


def fit_calibration(scores: Array, is_target: Array, conditions: Conditions) -> Calibration:
    """Fit the calibration that minimises the Cllr of trials (n,)."""
    qualities, shortest = conditions.qualities(), float(conditions.scarcer_seconds().min())
    return Calibration(
        _fit_weights(scores, is_target, qualities),
        np.stack([qualities.min(axis=0), qualities.max(axis=0)]),
        shortest if math.isfinite(shortest) else 0.0,
        np.array([1.0, 0.0]),
    )


def fit_correction(scores: Array, is_target: Array) -> Array:
    """Return the slope and offset (2,) that minimise the Cllr of trials (n,)."""
    targets = int(is_target.sum())
    if min(targets, len(scores) - targets) < LEAST_TRIALS:
        raise InputError(
            f"recalibration needs {LEAST_TRIALS} trials of each kind, but got {targets} target and "
            f"{len(scores) - targets} non-target"
        )
    if scores[is_target].mean() <= scores[~is_target].mean():
        raise InputError("the target trials score no higher than the others; are the labels the wrong way round?")
    log_slope, offset = _fit_weights(scores, is_target, np.empty((len(scores), 0)))[:, 0]
    return np.array([np.exp(log_slope), offset])


def _fit_weights(scores: Array, is_target: Array, qualities: Array) -> Array:
    """Return the (2, 1 + Q) weights of log slope and offset, by logistic regression with both classes weighed alike."""
    targets, nontargets = int(is_target.sum()), int((~is_target).sum())
    importance = np.where(is_target, 0.5 / targets, 0.5 / nontargets)
    # Platt's softened labels: trials without one error would otherwise drive the slope to infinity.
    labels = np.where(is_target, 1 - 1 / (targets + 2), 1 / (nontargets + 2))
    unit = float(scores.std()) or 1.0
    centre, spread = qualities.mean(axis=0), np.maximum(qualities.std(axis=0), 1e-2)
    features = np.column_stack([np.ones(len(scores)), (qualities - centre) / spread])
    penalty = np.r_[0, np.full(len(centre), QUALITY_PENALTY)]

    def loss(flat: Array) -> tuple[float, Array]:
        weights = flat.reshape(2, -1)
        log_slope, offset = weights @ features.T
        scaled = np.exp(log_slope) * scores / unit
        ratios = scaled + offset
        cost = importance @ (np.logaddexp(0, ratios) - labels * ratios) + (penalty * weights**2).sum() / 2
        errors = importance * (scipy.special.expit(ratios) - labels)
        return cost, (np.stack([errors * scaled, errors]) @ features + penalty * weights).ravel()

    start = np.zeros(2 * features.shape[1])
    standard = scipy.optimize.minimize(loss, start, jac=True, method="BFGS", tol=1e-8).x.reshape(2, -1)
    linear = standard[:, 1:] / spread
    return np.column_stack([standard[:, 0] - linear @ centre - [math.log(unit), 0], linear])
