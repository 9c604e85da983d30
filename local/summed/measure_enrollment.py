#!/usr/bin/env python3
"""Count how often enrolment copes with stray calls and with a partner who is in every call, in percent.

It takes the sides of the calls and samples that simulate_enrollments.py made, and a gender-independent system.

Example:
  local/summed/measure_enrollment.py starter exp/sides_calls exp/sides_samples data/enrollments/key.rttm
"""

from collections import Counter, defaultdict
from pathlib import Path

from local.summed.enrollment_outcomes import try_case
from twowire.cli import Progress, run
from twowire.enrollment.sides import Side
from twowire.errors import InputError
from twowire.evaluation.diarization import main_speaker
from twowire.io.kaldi.rttm import read_rttm
from twowire.io.places import write_text
from twowire.system import System


def main(
    system_dir: str, calls_sides_dir: Path, samples_sides_dir: Path, key_rttm: Path, results_out: str = "-"
) -> None:
    system, reference = System(system_dir), read_rttm(key_rttm)
    if "any" not in system.verifiers:
        raise InputError(f"{system_dir}: a gender-dependent system cannot be measured this way")
    heard: dict[str, list[Side]] = {}
    for folder in calls_sides_dir, samples_sides_dir:
        heard |= {name: call.sides for name, call in system.read_sides(folder, "any", True).calls.items()}
    if missing := reference.keys() - heard.keys():
        raise InputError(f"{min(missing)} has no sides, and leaving it out would flatter the system")
    cases: dict[str, dict[str, list[Side]]] = defaultdict(dict)
    for key in reference:
        case, _, name = key.partition("-")
        cases[case][name] = heard[key]
    truth = {side: main_speaker(reference[key], side.turns) for key in reference for side in heard[key]}
    counts: Counter[str] = Counter()
    with Progress("cases", len(cases)) as progress:
        for recordings in progress.over(cases.values()):
            counts.update(try_case(system.verifiers["any"], recordings, truth))
        write_text(results_out, "".join(f"{100 * count / len(cases):5.1f}  {what}\n" for what, count in counts.items()))


if __name__ == "__main__":
    run(main)
