"""The paper's six findings, each put to a fixed test.

A finding has `held` if the whole 95% interval of its figure bears it out, and has `failed` if none of the interval
does. Otherwise it is `inconclusive`, as it is with too few speakers or trials for an interval to mean much.
"As good" means an EER within a tenth of the other's, or within one target trial.
"""

import math
from collections.abc import Callable, Mapping
from typing import Literal, NamedTuple

from local.summed.experiment import TABLE3, TABLE4, TABLE5, Run
from local.summed.measurement import Result
from twowire.evaluation.bootstrap import LEAST_SPEAKERS, Estimate

TOLERANCE = 0.1
SUMMING_COST = 1.3
LEAST_TRIALS = 30  # of each kind

Verdict = Literal["held", "failed", "inconclusive", "unavailable"]
Outcome = tuple[Verdict, str]  # with the figure that decided it


class Finding(NamedTuple):
    claim: str
    verdict: Verdict
    evidence: str


def check_findings(summed: Mapping[Run, Result], conditions: Mapping[Run, Result]) -> list[Finding]:
    """Judge the findings on the results of Tables 3 and 4, and those of Table 5."""
    by_objective = {objective: summed.get(row["HT-PLDA"]) for objective, row in TABLE4.items()}
    others = {
        objective: result.eer.value for objective, result in by_objective.items() if objective != "like" and result
    }
    next_worst = max(others, key=others.__getitem__, default="cos")
    best, row = by_objective["like-bar"], TABLE4["like-bar"]
    return [
        _judge("Diarization matters", _better, {"with": best, "without": summed.get(TABLE3["HT-PLDA"][""])}),
        _judge("like is the worst objective", _better, {name: by_objective[name] for name in (next_worst, "like")}),
        _judge("Cosine selects as well as PLDA", _no_worse, {"cos": by_objective["cos"], "like-bar": best}),
        _judge("Sum equals max", _equal, {"sum": best, "max": summed.get(row["HT-PLDA max"])}),
        _judge("HT-PLDA beats LDA", _better, {"HT-PLDA": best, "LDA": summed.get(row["LDA"])}),
        _judge(
            f"Summing multiplies the EER by {SUMMING_COST}",
            _costs,
            {"summed": conditions.get(Run()), "two-channel": conditions.get(TABLE5["3conv"]["short3"])},
        ),
    ]


def _judge(claim: str, test: Callable[[Result, Result], Outcome], pair: Mapping[str, Result | None]) -> Finding:
    results = {name: result for name, result in pair.items() if result}
    if len(results) < 2:
        return Finding(claim, "unavailable", "a condition that it compares is missing")
    verdict, figure = test(*results.values())
    speakers = min(result.num_speakers for result in results.values())
    trials = min(min(result.num_targets, result.num_nontargets) for result in results.values())
    if speakers < LEAST_SPEAKERS or trials < LEAST_TRIALS:
        verdict, figure = "inconclusive", f"too few to tell: speakers {speakers}, trials of the rarer kind {trials}"
    eers = ", ".join(f"{name} {result.eer.value:.2f}" for name, result in results.items())
    return Finding(claim, verdict, f"EER % {eers}; {figure}")


def _better(first: Result, second: Result) -> Outcome:
    return _within("difference", first.eer.minus(second.eer), -math.inf, 0)


def _no_worse(first: Result, second: Result) -> Outcome:
    return _within("difference", first.eer.minus(second.eer), -math.inf, _margin(second))


def _equal(first: Result, second: Result) -> Outcome:
    return _within("difference", first.eer.minus(second.eer), -_margin(first), _margin(second))


def _costs(summed: Result, apart: Result) -> Outcome:
    if not apart.eer.value:
        return "inconclusive", "no ratio"
    return _within("ratio", summed.eer.over(apart.eer), SUMMING_COST * (1 - TOLERANCE), SUMMING_COST * (1 + TOLERANCE))


def _margin(result: Result) -> float:
    return max(TOLERANCE * result.eer.value, 100 / result.num_targets)


def _within(name: str, figure: Estimate, least: float, most: float) -> Outcome:
    low, high = figure.interval()
    verdict: Verdict = (
        "held" if least < low and high < most else "failed" if high < least or most < low else "inconclusive"
    )
    return verdict, describe(name, figure)


def describe(name: str, figure: Estimate) -> str:
    low, high = figure.interval()
    return f"{name} {figure.value:z.2f} ({low:z.2f} to {high:z.2f})"
