#!/usr/bin/env python3
"""Score enrolled speakers against calls, as calibrated log-likelihood ratios unless --calibrate=false.

<decisions-out> gets lines of `model call decision closest-side`. The decision is yes or no; an enrolment that is
ambiguous or doubtful gives that word in place of yes. Raw scores support no decision, and get `-`.

Example:
  score-calls.py exp/system exp/enroll exp/verify/sides data/trials exp/verify/scores exp/verify/decisions
"""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import numpy as np

from twowire.cli import Progress, run, warn
from twowire.cli.call_trials import score_calls
from twowire.enrollment.scoring import ScoreOptions
from twowire.io.places import open_output
from twowire.io.trials import encode, format_lines, format_scores
from twowire.metrics.detection import DecisionOptions
from twowire.storage.enrollments import load_enrollments
from twowire.system import System


def main(
    system_dir: str,
    enroll_dir: str,
    sides_dir: str,
    trials: str,
    scores_out: str,
    decisions_out: str,
    *,
    options: ScoreOptions = ScoreOptions(),
    costs: DecisionOptions = DecisionOptions(),
    alternative: Annotated[bool, "score the other voice of each ambiguous enrolment"] = False,
) -> None:
    system = System(system_dir)
    models = load_enrollments(Path(enroll_dir), system.id)
    for name, model in models.items():
        if doubt := model.enrollment.doubt():
            warn(f"{name}: {doubt}")
        if alternative and model.enrollment.alternative:
            models[name] = model._replace(enrollment=replace(model.enrollment, target=model.enrollment.alternative))
    calls = system.read_sides(Path(sides_dir))
    if_found = encode("yes" if own.status == "ok" else own.status for _, own in models.values())
    with Progress("trials") as progress, open_output(scores_out) as out, open_output(decisions_out) as decisions:
        for block, scores, sides in score_calls(system, models, calls, Path(trials), options):
            out.write(format_scores(block, scores))
            decided = np.where(scores > costs.threshold, if_found[block.rows], b"no") if options.calibrate else b"-"
            decisions.write(format_lines(block, decided, b" ", sides))
            progress.add(len(scores))


if __name__ == "__main__":
    run(main)
