"""The paper's six findings, each put to a fixed test.

"Better" means that the 95% interval of the paired difference in EER excludes zero. "As good" means an EER within a
tenth of the other's, or within one target trial: an interval that includes zero would only reward a small test.
"""

from collections.abc import Mapping
from typing import Literal, NamedTuple

from twowire.evaluation.bootstrap import Estimate
from twowire.evaluation.experiment import OBJECTIVES, TABLE3, TABLE4, TABLE5, Run
from twowire.evaluation.measurement import Result

TOLERANCE = 0.1
SUMMING_COST = 1.3

Outcome = tuple[bool, str]  # whether a finding held, and the evidence


class Finding(NamedTuple):
    claim: str
    verdict: Literal["held", "failed", "unavailable"]
    evidence: str


def check_findings(summed: Mapping[Run, Result], conditions: Mapping[Run, Result]) -> list[Finding]:
    """Judge the findings on the results of Tables 3 and 4, and those of Table 5."""
    best = Run()
    others = [TABLE4[objective]["HT-PLDA"] for objective in OBJECTIVES if objective != "like"]
    second_worst = max(others, key=lambda run: summed[run].eer.value if run in summed else 0)
    tests = {
        "Diarization matters": (_better, summed, best, TABLE3["HT-PLDA"][""]),
        "like is the worst objective": (_better, summed, second_worst, TABLE4["like"]["HT-PLDA"]),
        "Cosine selects as well as PLDA": (_no_worse, summed, TABLE4["cos"]["HT-PLDA"], best),
        "Sum equals max": (_equal, summed, best, TABLE4["like-bar"]["HT-PLDA max"]),
        "HT-PLDA beats LDA": (_better, summed, best, TABLE4["like-bar"]["LDA"]),
        f"Summing multiplies the EER by about {SUMMING_COST}": (_costs, conditions, best, TABLE5["3conv"]["short3"]),
    }
    findings = []
    for claim, (test, results, first, second) in tests.items():
        if first in results and second in results:
            held, evidence = test(results[first], results[second])
            findings.append(Finding(claim, "held" if held else "failed", evidence))
        else:
            findings.append(Finding(claim, "unavailable", "a condition that it compares is missing"))
    return findings


def _better(first: Result, second: Result) -> Outcome:
    return first.eer.minus(second.eer).interval()[1] < 0, _difference(first, second)


def _no_worse(first: Result, second: Result) -> Outcome:
    margin = max(TOLERANCE * second.eer.value, 100 / second.num_targets)
    return first.eer.value - second.eer.value <= margin, _difference(first, second)


def _equal(first: Result, second: Result) -> Outcome:
    return _no_worse(first, second)[0] and _no_worse(second, first)[0], _difference(first, second)


def _costs(summed: Result, apart: Result) -> Outcome:
    if not apart.eer.value:
        return False, f"EER {summed.eer.value:.2f}% against no errors"
    ratio = summed.eer.over(apart.eer)
    return abs(ratio.value / SUMMING_COST - 1) <= TOLERANCE, _evidence(summed, apart, "ratio", ratio)


def _difference(first: Result, second: Result) -> str:
    return _evidence(first, second, "difference", first.eer.minus(second.eer))


def _evidence(first: Result, second: Result, name: str, figure: Estimate) -> str:
    low, high = figure.interval()
    eers = f"EER {first.eer.value:.2f}% against {second.eer.value:.2f}%"
    return f"{eers}; {name} {figure.value:z.2f} ({low:z.2f} to {high:z.2f})"
