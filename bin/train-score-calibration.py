#!/usr/bin/env python3
"""Learn to turn scores into log-likelihood ratios, by logistic regression. Several score files are fused into one.

It prints a Kaldi vector for apply-score-calibration.py: a weight for each score file, and then an offset.
Train on other speakers than you will test on.

Example:
  train-score-calibration.py data/dev/trials exp/a/dev.scores exp/b/dev.scores >exp/fusion.vec
"""

from typing import Annotated

import numpy as np

from twowire.backend.calibration import fit_fusion
from twowire.cli import log, run
from twowire.errors import InputError, blame
from twowire.evaluation.detection import cllr
from twowire.io.kaldi.keys import read_key, read_score_table


def main(
    trials: str,
    *scores: str,
    prior: Annotated[float, "weight of the target trials; the fit is best at thresholds for priors near it"] = 0.5,
) -> None:
    if not 0 < prior < 1:
        raise InputError("--prior must lie strictly between 0 and 1")
    key = read_key(trials)
    values = np.array([read_score_table(place).values_for(key) for place in scores]).T
    with blame(trials):
        weights = fit_fusion(values, key.values, prior)
    print(" [", *weights.tolist(), "]")
    ratios = values @ weights[:-1] + weights[-1]
    log(f"Done {len(ratios)} trials, whose Cllr becomes {cllr(ratios[key.values], ratios[~key.values]):.4f}")


if __name__ == "__main__":
    run(main)
