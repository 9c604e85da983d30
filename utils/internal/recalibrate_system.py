#!/usr/bin/env python3
"""Copy a system, with its calibration corrected on your own trials marked target or nontarget.

One slope and one offset are fitted for the chosen way of scoring, so the order of its scores stays as it was.
With that way of scoring, the copy no longer learns from the searched calls, since labelled trials calibrate better.

Example:
  recalibrate_system.py starter exp/enroll exp/verify/sides data/trials exp/recalibrated
"""

from pathlib import Path
from typing import Annotated

import numpy as np

from twowire.backend.calibration import fit_fusion
from twowire.backend.verifier import NO_BACKENDS
from twowire.cli import Progress, log, run
from twowire.cli.copies import copy_system
from twowire.cli.trials import TrialScorer
from twowire.collection.scoring import ScoreOptions
from twowire.errors import InputError, blame
from twowire.evaluation.detection import cllr
from twowire.io.kaldi.keys import read_answers
from twowire.storage.enrollments import load_enrollments
from twowire.storage.system_dir import SystemDir


def main(
    system_dir: str,
    enroll_dir: str,
    sides_dir: str,
    trials: str,
    out_dir: str,
    *,
    backend: Annotated[str, "the back end to recalibrate"] = "plda",
    snorm: Annotated[bool, "recalibrate its scores after s-norm"] = True,
) -> None:
    options = ScoreOptions(backend, snorm=snorm, independent=True)
    system, answers = SystemDir(system_dir), read_answers(Path(trials))
    if not all(verifier.backends for verifier in system.verifiers.values()):
        raise InputError(f"recalibration {NO_BACKENDS}")
    models = load_enrollments(Path(enroll_dir), system.id)
    with Progress("trials") as progress:
        blocks = list(TrialScorer(system, models, Path(sides_dir), options).score(Path(trials)))
        scores = np.concatenate([block.scores for block in blocks])
        keys = (key for own, *_ in blocks for key in zip(own.models, own.tests, strict=True))
        is_target = np.array([answers[model.decode(), test.decode()] for model, test in keys])
        with blame(trials):
            slope, offset = fit_fusion(scores[:, None], is_target)
        changed = {gender: each.corrected(options.method, slope, offset) for gender, each in system.verifiers.items()}
        copy_system(system, changed, Path(out_dir))
        before, after = (cllr(each[is_target], each[~is_target]) for each in (scores, slope * scores + offset))
        log(f"Slope {slope:.3f} and offset {offset:.3f} take the Cllr of these trials from {before:.3f} to {after:.3f}")
        progress.add(len(scores))


if __name__ == "__main__":
    run(main)
