"""All the figures of one set of scores, with their intervals."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from twowire.evaluation.bootstrap import Estimate, draw_speakers, resample_curve
from twowire.evaluation.detection import (
    DecisionOptions,
    DetCurve,
    bits_lost,
    equal_error_rate,
    errors_at,
    min_cllr,
    min_dcf,
)
from twowire.types import Array


@dataclass(frozen=True)
class WeightedTrials:
    """Trials (n,), each in one of G `cells`. Each row of `weights` (R, G) is one way to weigh the cells."""

    scores: Array
    is_target: Array
    cells: Array
    weights: Array

    def curves(self) -> DetCurve:
        return resample_curve(self.scores, self.is_target, self.cells, self.weights)

    def means(self, values: Array) -> tuple[Array, Array]:
        """Return the weighted mean (R,) of values (n,) over the target trials, and over the others."""
        cells, size = 2 * self.cells + ~self.is_target, 2 * self.weights.shape[1]
        sums, counts = (self.weights @ np.bincount(cells, each, size).reshape(-1, 2) for each in (values, None))
        target, nontarget = (sums / np.where(counts > 0, counts, np.nan)).T
        return target, nontarget


def summarise(
    scores: Array,
    is_target: Array,
    costs: DecisionOptions,
    priors: Sequence[float] = (),
    speakers: Array | None = None,
    partitions: Array | None = None,
) -> tuple[dict[str, Estimate], DetCurve]:
    """Return the figures of some trials (n,) by their names, and the curve.

    With `priors`, they include NIST's primary cost. With the number (n,) of each model's speaker, they have intervals.
    With `partitions` (n,), each partition's target trials weigh as much as any other's, and so do its non-targets.
    """
    cells = np.zeros(len(scores), np.intp) if partitions is None else 2 * partitions + is_target
    weights = 1 / np.maximum(np.bincount(cells), 1)
    whole = WeightedTrials(scores, is_target, cells, weights[None])
    curve = whole.curves()
    values, draws = _figures(whole, curve, costs, priors), {}
    if speakers is not None:
        present = np.cumsum(np.bincount(speakers) > 0)
        picks = draw_speakers(present[-1])
        cells = (present[speakers] - 1) * len(weights) + cells
        resampled = WeightedTrials(scores, is_target, cells, np.kron(picks, weights))
        draws = _figures(resampled, resampled.curves(), costs, priors)
    estimates = {name: Estimate(float(value[0]), draws.get(name, np.empty(0))) for name, value in values.items()}
    return estimates, DetCurve(curve.miss[0], curve.false_alarm[0])


def _figures(
    trials: WeightedTrials, curves: DetCurve, costs: DecisionOptions, priors: Sequence[float]
) -> dict[str, Array]:
    def actual_dcf(costs: DecisionOptions) -> Array:
        return costs.of(*trials.means(errors_at(trials.scores, trials.is_target, costs)))

    least, actual = min_dcf(curves, costs), actual_dcf(costs)
    figures = {
        "EER%": 100 * equal_error_rate(curves),
        "minDCF": least,
        "minDCF-normalised": least / costs.ceiling,
        "actDCF": actual,
        "Cllr": np.mean(trials.means(bits_lost(trials.scores, trials.is_target)), axis=0),
        "actDCF-normalised": actual / costs.ceiling,
        "minCllr": min_cllr(curves),
    }
    if points := [DecisionOptions(prior, 1, 1) for prior in priors]:
        figures["minCprimary"] = np.mean([min_dcf(curves, each) / each.ceiling for each in points], axis=0)
        figures["actCprimary"] = np.mean([actual_dcf(each) / each.ceiling for each in points], axis=0)
    return figures
