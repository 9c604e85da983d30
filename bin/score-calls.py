#!/usr/bin/env python3
"""Score enrolled speakers against calls, as calibrated log-likelihood ratios unless --calibrate=false.

They are calibrated on the calls themselves unless --independent=true. <decisions-out> gets lines of
`model call decision closest-side`. The decision is yes or no. In place of yes it is unsure if too few voices were there
to learn from, and ambiguous or doubtful if the enrolment is. Raw scores support no decision, and get `-`.

Example:
  score-calls.py exp/system exp/enroll exp/verify/sides data/trials exp/verify/scores exp/verify/decisions
"""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import numpy as np

from twowire.cli import Progress, run, warn
from twowire.cli.call_trials import TrialScorer
from twowire.enrollment.matches import if_found
from twowire.enrollment.scoring import ScoreOptions
from twowire.errors import InputError
from twowire.evaluation.detection import DecisionOptions
from twowire.io import ownership
from twowire.io.places import open_output
from twowire.io.trials import format_lines, format_scores
from twowire.io.words import encode
from twowire.storage.enrollments import load_enrollments
from twowire.storage.samples import load_samples, save_samples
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
    alternative: Annotated[bool, "score another voice of each ambiguous enrolment"] = False,
    voice: Annotated[int, "which, counting the target as 1; a model with fewer has its last scored"] = 2,
    collection: Annotated[str, "learn from what --write-collection stored, not from these calls"] = "",
    write_collection: Annotated[str, "file for what was learnt"] = "",
) -> None:
    if voice < 2:
        raise InputError("--voice must be 2 or more")
    system = System(system_dir, vectors=Path(sides_dir))
    models = load_enrollments(Path(enroll_dir), *system.ids)
    for name, model in models.items() if alternative else ():
        models[name] = model._replace(enrollment=replace(model.enrollment, target=model.enrollment.voices[:voice][-1]))
    samples = load_samples(Path(collection), *system.ids) if collection else None
    scorer = TrialScorer(system, models, system.read_sides(Path(sides_dir)), options, samples)
    answers = [if_found(own, is_thin) for (_, own), is_thin in zip(models.values(), scorer.is_thin, strict=True)]
    for name, (answer, reason) in zip(models, answers, strict=True):
        if reason:
            warn(f"a match is only `unsure`: {reason}" if answer == "unsure" else f"{name}: {reason}")
    words = encode(answer for answer, _ in answers)
    with Progress("trials") as progress, open_output(scores_out) as out, open_output(decisions_out) as decisions:
        for block, scores, sides in scorer.score(Path(trials)):
            out.write(format_scores(block, scores))
            decided = np.where(scores > costs.threshold, words[block.rows], b"no") if options.calibrate else b"-"
            decisions.write(format_lines(block, decided, b" ", sides))
            progress.add(len(scores))
        if write_collection and any(map(options.learns, system.verifiers.values())):
            save_samples(Path(write_collection), scorer.samples, system.id)
        elif write_collection:
            ownership.remove(Path(write_collection))


if __name__ == "__main__":
    run(main)
