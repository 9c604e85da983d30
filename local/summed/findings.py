"""The paper's six findings, each put to a fixed test.

"Better" means that the 95% interval of the paired difference in EER excludes zero. "As good" means an EER within a
tenth of the other's, or within one target trial: an interval that includes zero would only reward a small test.
"""

from collections.abc import Callable, Mapping
from typing import Literal, NamedTuple

from local.summed.experiment import TABLE3, TABLE4, TABLE5, Run
from local.summed.measurement import Result
from twowire.evaluation.bootstrap import Estimate

TOLERANCE = 0.1
SUMMING_COST = 1.3

Outcome = tuple[bool, str]  # whether a finding held, and the figure that decided it


class Finding(NamedTuple):
    claim: str
    verdict: Literal["held", "failed", "unavailable"]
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
    held, figure = test(*results.values())
    eers = ", ".join(f"{name} {result.eer.value:.2f}" for name, result in results.items())
    return Finding(claim, "held" if held else "failed", f"EER % {eers}; {figure}")


def _better(first: Result, second: Result) -> Outcome:
    difference = first.eer.minus(second.eer)
    return difference.interval()[1] < 0, _describe("difference", difference)


def _no_worse(first: Result, second: Result) -> Outcome:
    difference = first.eer.minus(second.eer)
    margin = max(TOLERANCE * second.eer.value, 100 / second.num_targets)
    return difference.value <= margin, _describe("difference", difference)


def _equal(first: Result, second: Result) -> Outcome:
    held, figure = _no_worse(first, second)
    return held and _no_worse(second, first)[0], figure


def _costs(summed: Result, apart: Result) -> Outcome:
    if not apart.eer.value:
        return False, "no ratio"
    ratio = summed.eer.over(apart.eer)
    return abs(ratio.value / SUMMING_COST - 1) <= TOLERANCE, _describe("ratio", ratio)


def _describe(name: str, figure: Estimate) -> str:
    low, high = figure.interval()
    return f"{name} {figure.value:z.2f} ({low:z.2f} to {high:z.2f})"
