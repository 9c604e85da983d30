#!/usr/bin/env python3
"""Print the log-likelihood ratios that the weights of train-score-calibration.py make of scores.

Give the systems' score files in the order of the training. The trials, and their order, are those of the first.

Example:
  apply-score-calibration.py exp/fusion.vec exp/a/scores exp/b/scores >exp/fused.scores
"""

from twowire.cli import log, run
from twowire.errors import InputError
from twowire.io.kaldi.keys import read_score_table
from twowire.storage.plda import read_array


def main(weights_in: str, *scores: str) -> None:
    weights = read_array(weights_in, ndim=1)
    if weights.shape != (len(scores) + 1,):
        raise InputError(f"{weights_in}: these are weights for {weights.size - 1} score files, not {len(scores)}")
    first = read_score_table(scores[0])
    ratios = weights[0] * first.values + weights[-1]
    for weight, place in zip(weights[1:], scores[1:], strict=False):
        ratios += weight * read_score_table(place).values_for(first)
    first.write("-", ratios)
    log(f"Done {len(ratios)} trials")


if __name__ == "__main__":
    run(main)
