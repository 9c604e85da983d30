#!/usr/bin/env python3
"""Score claims of identity against a cohort tree: the speaker's log-likelihood per frame, less the background's.

Trials are `speaker test [target|nontarget]`, and scores `speaker test score` in the same order. <mfcc-conf> holds the
options that the raw MFCCs were computed with, which must be the tree's.

Example:
  score-cohort.py --background=cohort exp/tree/cohort.tree conf/mfcc_cohort.conf scp:feats.scp trials scores
"""

from collections import defaultdict
from pathlib import Path

import numpy as np

from twowire.cli import Progress, run, skip
from twowire.cohort_tree.scoring import BackgroundOptions, score_claims
from twowire.cohort_tree.speaker_model import LEAST_TEST_SECONDS, prepare_frames
from twowire.errors import InputError
from twowire.features.mfcc import MfccOptions
from twowire.io import cohort_frames, lists, tables
from twowire.io.options import read_config
from twowire.io.places import open_text_output
from twowire.storage import cohort_tree


def main(
    tree_file: Path,
    mfcc_conf: str,
    feats_rspecifier: str,
    trials: str,
    scores_out: str,
    *,
    options: BackgroundOptions = BackgroundOptions(),
) -> None:
    tree, origin = cohort_tree.load_tree(tree_file)
    origin.require(read_config(mfcc_conf, MfccOptions()), mfcc_conf)
    options.check(tree)
    claims: dict[str, dict[int, int]] = defaultdict(dict)  # for each test, the leaf claimed on each of its lines
    for trial in lists.read_trials(trials):
        try:
            leaf = tree.leaf(trial.model)
            claims[trial.test][trial.line] = leaf
        except InputError as error:
            skip(f"{trial.model} {trial.test}", error)

    feats, lines = tables.lookup_matrices(feats_rspecifier), {}
    with Progress("trials") as progress:
        for test, leaves in claims.items():
            try:
                frames = prepare_frames([cohort_frames.read_cepstra(feats, test, origin.options)], LEAST_TEST_SECONDS)
            except InputError as error:
                for leaf in leaves.values():
                    skip(f"{tree.speakers[leaf]} {test}", error)
                continue
            scores = score_claims(tree, frames, np.array([*leaves.values()]), options)
            for (line, leaf), score in zip(leaves.items(), scores, strict=True):
                lines[line] = f"{tree.speakers[leaf]} {test} {score:.4f}\n"
            progress.add(len(scores))
        with open_text_output(scores_out) as out:
            out.writelines(lines[line] for line in sorted(lines))


if __name__ == "__main__":
    run(main)
