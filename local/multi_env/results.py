"""The tables and findings of the multi-environment experiment.

Draws are independent, and much of the spread comes from which microphones were drawn, so intervals are taken over
whole draws (Student's t, 95%). Comparisons are paired: both sides are measured on the same draws.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import scipy

from twowire.evaluation.detection import DetCurve, det_curve, equal_error_rate
from twowire.types import Array

TREES = ("first", "grown")
TRUE_CLAIMS = {"all": ("matched", "mismatched"), "matched": ("matched",), "mismatched": ("mismatched",)}
_NAMES = {
    "none": "no normalisation",
    "cohort": "paper's cohort, level {}",
    "pooled": "pooled cohort, level {}",
    "test": "chosen by the test (default), level {}",
}


class Draw(NamedTuple):
    """One draw's outcome. A system is a background and a level, as in `cohort-4`."""

    conditions: Array  # (trials,): matched, mismatched or impostor
    scores: Mapping[tuple[str, str], Array]  # by tree and system, (trials,)
    microphones: Mapping[str, Sequence[str]]  # by tree: the microphone of each leaf
    cohort_sizes: Mapping[str, Array]  # by tree: the leaves under each node of the level compared
    same_microphone: float  # the share of a speaker's cohort that has the same microphone, in the grown tree

    def curve(self, tree: str, system: str, claims: str = "all") -> DetCurve:
        """Return the error rates of one kind of true claim against all the impostors."""
        scores = self.scores[tree, system]
        return det_curve(scores[np.isin(self.conditions, TRUE_CLAIMS[claims])], scores[self.conditions == "impostor"])


class Table(NamedTuple):
    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[str]]


def name_of(system: str) -> str:
    """Return a system's name in words."""
    background, level = system.split("-")
    return _NAMES[background].format(level)


def error_rates(draws: Sequence[Draw], tree: str, system: str, claims: str = "all") -> Array:
    """Return the equal error rate of each draw, in percent."""
    return 100 * np.array([equal_error_rate(draw.curve(tree, system, claims)) for draw in draws])


def margin(values: Array) -> float:
    """Return half the width of the 95% interval of the mean; infinity for a single value."""
    if len(values) < 2:
        return np.inf
    return float(scipy.special.stdtrit(len(values) - 1, 0.975) * values.std(ddof=1) / np.sqrt(len(values)))


def _with_margin(value: float, half_width: float, digits: int = 1) -> str:
    return f"{value:.{digits}f}" + (f" ± {half_width:.{digits}f}" if np.isfinite(half_width) else "")


def _mean(values: Array) -> str:
    return _with_margin(values.mean(), margin(values))


def compare(better: Array, worse: Array, bound: float) -> tuple[str, str]:
    """Return the ratio of two mean error rates, and whether it is at most `bound`."""
    if not worse.any():
        return "no errors to reduce", "not measurable"
    ratio = better.mean() / worse.mean()
    half_width = margin(better - ratio * worse) / worse.mean()  # the delta method
    verdict = "no" if ratio > bound else "yes" if ratio + half_width <= bound else "on average, but not clearly"
    return f"ratio {_with_margin(ratio, half_width, 2)}", verdict


def change(before: Array, after: Array) -> tuple[str, str]:
    """Return the mean change in error rate, and whether it is a gain."""
    difference = after - before
    clear = abs(difference.mean()) > margin(difference)
    return f"{_mean(difference)} points", (
        "yes" if difference.mean() < 0 else "no: worse"
    ) if clear else "no clear gain"


def findings(draws: Sequence[Draw], level: int) -> Table:
    """Judge the paper's claims, and the default background."""
    paper, default = f"cohort-{level}", f"test-{level}"
    first, grown = ({s: error_rates(draws, tree, s) for s in ("none-0", paper, default)} for tree in TREES)
    sizes = [np.concatenate([draw.cohort_sizes[tree] for draw in draws]).mean() for tree in TREES]
    shared = 100 * np.array([draw.same_microphone for draw in draws])
    chance = 100 / len(set(draws[0].microphones["grown"]))
    rows = [
        ["The paper's cohort halves the EER of no normalisation", *compare(grown[paper], grown["none-0"], 1 / 2)],
        ["The default is a third below the paper's cohort", *compare(grown[default], grown[paper], 2 / 3)],
        ["Growing the tree helps the paper's cohort", *change(first[paper], grown[paper])],
        ["Growing the tree helps the default", *change(first[default], grown[default])],
        [
            "Cohorts keep their size as the tree grows",
            f"{sizes[0]:.1f} speakers, then {sizes[1]:.1f}",
            "yes" if max(sizes) < 1.25 * min(sizes) else "no",
        ],
        [
            "Cohorts gather by microphone, unsupervised",
            f"{_mean(shared)}% share one; chance is {chance:.1f}%",
            "yes" if shared.mean() - margin(shared) > chance else "not clearly",
        ],
    ]
    return Table(f"Findings, with 95% intervals (draws: {len(draws)})", ["claim", "evidence", "holds"], rows)


def error_tables(draws: Sequence[Draw], systems: Sequence[str]) -> list[Table]:
    """Return the equal error rates by condition, background and level, for each tree."""
    return [
        Table(
            f"EER %, tree of {len(draws[0].microphones[tree])} speakers",
            ["background", *TRUE_CLAIMS],
            [[name_of(s), *(_mean(error_rates(draws, tree, s, claims)) for claims in TRUE_CLAIMS)] for s in systems],
        )
        for tree in TREES
    ]


def microphone_shares(draw: Draw) -> Table:
    """Return the paper's Figures 2 and 3."""
    counts = [Counter(draw.microphones[tree]) for tree in TREES]
    rows = [[name, *(f"{100 * own[name] / own.total():.1f}" for own in counts)] for name in sorted(counts[-1])]
    columns = ["microphone", *(f"tree of {own.total()}" for own in counts)]
    return Table("Figures 2 and 3: % of the enrolled speakers on each microphone, first draw", columns, rows)


def mean_roc(draws: Sequence[Draw], tree: str, system: str, false_alarms: Array) -> Array:
    """Return the miss rate at each of the given false-alarm rates, averaged over the draws."""
    curves = (draw.curve(tree, system) for draw in draws)
    return np.mean([np.where(c.false_alarm <= false_alarms[:, None], c.miss, 1).min(axis=1) for c in curves], axis=0)
