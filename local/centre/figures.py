"""Figures pooled over several centres, with 95% intervals from resampling the callers."""

from collections import defaultdict
from collections.abc import Mapping

import numpy as np

from local.summed.measurement import Meter, Trial, by_speaker, mean_percent
from twowire.evaluation.bootstrap import Estimate
from twowire.types import Array


class Figures:
    """Each figure is a list of observations, and each of those belongs to a speaker."""

    def __init__(self) -> None:
        self._shares = defaultdict[str, list[tuple[str, float]]](list)
        self._medians = defaultdict[str, list[tuple[str, float]]](list)
        self._scores, self._answers = defaultdict[str, dict[Trial, float]](dict), dict[Trial, bool]()

    def share(self, name: str, speaker: str, value: float) -> None:
        """Add an observation, from 0 to 1, to a figure that is their mean in percent."""
        self._shares[name].append((speaker, value))

    def median(self, name: str, speaker: str, value: float) -> None:
        self._medians[name].append((speaker, value))

    def trial(self, speaker: str, call: str, scores: Mapping[str, float], is_target: bool) -> None:
        """Add a trial's `scores`, each under the name of its equal error rate."""
        self._answers[speaker, call] = is_target
        for name, score in scores.items():
            self._scores[name][speaker, call] = score

    def as_table(self) -> str:
        """Return a Markdown table."""
        rows = [
            _row(f"{name}, %", by_speaker(own, mean_percent), len(own)) for name, own in sorted(self._shares.items())
        ]
        rows += [_row(name, by_speaker(own, _median), len(own)) for name, own in self._medians.items()]
        if self._answers:
            results = Meter({speaker: speaker for speaker, _ in self._answers}).compare(self._scores, self._answers)
            rows += [_row(f"{name}, %", result.eer, result.num_targets) for name, result in results.items()]
        return "\n".join(["| Figure | Value | 95% interval | Out of |", "|---|--:|--:|--:|", *rows])


def _median(values: Array, speakers: Array, picks: Array) -> Estimate:
    return Estimate(float(np.median(values)), np.array([np.median(values.repeat(own[speakers])) for own in picks]))


def _row(name: str, figure: Estimate, count: int) -> str:
    low, high = figure.interval()
    return f"| {name} | {figure.value:.1f} | {low:.1f} to {high:.1f} | {count:,} |"
