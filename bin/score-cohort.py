#!/usr/bin/env python3
"""Score claims of identity against a cohort tree: the speaker's log-likelihood per frame, less the background's.

Trials are `speaker test [target|nontarget]`, and scores `speaker test score` in the same order. <mfcc-conf> holds the
options that the raw MFCCs were computed with, which must be the tree's. --write-decisions gets lines of
`speaker test yes|no|unsure log-likelihood-ratio`, which do not depend on the background.

Example:
  score-cohort.py --background=cohort exp/tree/cohort.tree conf/mfcc_cohort.conf scp:feats.scp trials scores
"""

from collections import defaultdict
from pathlib import Path
from typing import Annotated

import numpy as np

from twowire.cli import Progress, run, skip, warn
from twowire.cohort_tree.decisions import LEAST_SPEAKERS, claim_ratios, decide_claims
from twowire.cohort_tree.scoring import BackgroundOptions, score_claims
from twowire.cohort_tree.speaker_model import LEAST_TEST_SECONDS, prepare_frames
from twowire.errors import InputError
from twowire.evaluation.detection import CostOptions
from twowire.features.mfcc import MfccOptions
from twowire.io.kaldi import cohort_frames, tables
from twowire.io.kaldi.trial_lists import read_trials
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
    write_decisions: Annotated[str, "file for the answers"] = "",
    costs: CostOptions = CostOptions(),
) -> None:
    tree, origin = cohort_tree.load_tree(tree_file)
    origin.require(read_config(mfcc_conf, MfccOptions()), mfcc_conf)
    options.check(tree)
    if write_decisions and len(tree.speakers) < LEAST_SPEAKERS:
        warn(f"a match is only `unsure`: enrol {LEAST_SPEAKERS} speakers, to show what a stranger scores")
    claims: dict[str, dict[int, int]] = defaultdict(dict)  # for each test, the leaf claimed on each of its lines
    feats, lines, ratios = tables.lookup_matrices(feats_rspecifier), {}, {}
    for trial in read_trials(trials, set(tree.speakers), set(feats)):
        try:
            leaf = tree.leaf(trial.model)
            claims[trial.test][trial.line] = leaf
        except InputError as error:
            skip(f"{trial.model} {trial.test}", error)

    with Progress("trials") as progress:
        for test, leaves in claims.items():
            try:
                frames = prepare_frames([cohort_frames.read_cepstra(feats, test, origin.options)], LEAST_TEST_SECONDS)
            except InputError as error:
                for leaf in leaves.values():
                    skip(f"{tree.speakers[leaf]} {test}", error)
                continue
            claimed = np.array([*leaves.values()])
            scores = score_claims(tree, frames, claimed, options)
            for (line, leaf), score in zip(leaves.items(), scores, strict=True):
                lines[line] = f"{tree.speakers[leaf]} {test} {score:.4f}\n"
            if write_decisions:
                for (line, leaf), ratio in zip(leaves.items(), claim_ratios(tree, frames, claimed), strict=True):
                    ratios[line] = f"{tree.speakers[leaf]} {test}", ratio
            progress.add(len(scores))
        answers, _ = decide_claims(tree, np.array([ratio for _, ratio in ratios.values()]), costs.given())
        decisions = {
            line: f"{claim} {answer} {ratio:.4f}\n"
            for (line, (claim, ratio)), answer in zip(ratios.items(), answers, strict=True)
        }
        for place, own in [(scores_out, lines), (write_decisions, decisions)]:
            if place:
                with open_text_output(place) as out:
                    out.writelines(own[line] for line in sorted(own))


if __name__ == "__main__":
    run(main)
