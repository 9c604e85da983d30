#!/usr/bin/env python3
"""Score models against summed calls, by eqs. 8-11 of the summed-channel paper. The scores are not calibrated.

<plda-in> is a PLDA in Kaldi's format, or a .backend file. <model2side> lists the vectors of each model, and <reco2side>
those of each test call. Trials are lines of `model call [target|nontarget]`, and scores lines of `model call score`.

Example:
  ivector-summed-scoring.py --combine=sum plda ark:model2side scp:ivector.scp ark:reco2side scp:test.scp trials scores
"""

from typing import Annotated

import numpy as np

from twowire.cli import run
from twowire.cli.scoring import score_trials
from twowire.enrollment.summed import Combine, can_add, combine_sides, score_sides
from twowire.io.kaldi import tables, vectors
from twowire.storage.backends import load_any_backend
from twowire.types import Array


def main(
    plda_in: str,
    model2side_rspecifier: str,
    enroll_ivector_rspecifier: str,
    reco2side_rspecifier: str,
    test_ivector_rspecifier: str,
    trials_in: str,
    scores_out: str,
    *,
    combine: Annotated[Combine | None, "over a call's sides: sum, eq. 9, is for PLDA; max is eqs. 10 and 11"] = None,
    normalize_length: Annotated[bool, "with Kaldi's PLDA, scale the vectors as ivector-plda-scoring does"] = True,
) -> None:
    backend = load_any_backend(plda_in, normalize_length)
    add, dim = can_add(combine, backend.model.gives_ratios), len(backend.preprocessing.mean)
    models = vectors.read_groups(tables.read_tokens(model2side_rspecifier), enroll_ivector_rspecifier, dim)
    calls = vectors.read_groups(tables.read_tokens(reco2side_rspecifier), test_ivector_rspecifier, dim)
    sizes = np.array([len(sides) for sides in calls.values()])
    firsts, score = np.cumsum(sizes) - sizes, backend.scorer(list(models.values()), np.vstack(list(calls.values())))

    def score_calls(rows: Array, columns: Array) -> Array:
        return combine_sides(score_sides(score, rows, firsts[columns], sizes[columns]), sizes[columns], add)

    score_trials(score_calls, models, calls, trials_in, scores_out)


if __name__ == "__main__":
    run(main)
