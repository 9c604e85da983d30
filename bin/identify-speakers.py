#!/usr/bin/env python3
"""Find the enrolled speakers who best match each recording, by descending a cohort tree.

It writes `recording rank speaker score`. The score is on the scale of score-cohort.py's default, so the best score is
low if the speaker is not enrolled. <mfcc-conf> must hold the tree's options.

Example:
  identify-speakers.py --num-best=3 exp/tree/cohort.tree conf/mfcc_cohort.conf scp:feats.scp -
"""

from pathlib import Path
from typing import Annotated

from twowire.cli import Progress, run
from twowire.cohort_tree.scoring import LEVEL, identify
from twowire.cohort_tree.speaker_model import LEAST_TEST_SECONDS, prepare_frames
from twowire.errors import InputError
from twowire.features.mfcc import MfccOptions
from twowire.io.kaldi import cohort_frames, tables
from twowire.io.options import read_config
from twowire.io.places import open_text_output
from twowire.storage import cohort_tree


def main(
    tree_file: Path,
    mfcc_conf: str,
    feats_rspecifier: str,
    matches_out: str,
    *,
    num_best: Annotated[int, "speakers to list for each recording"] = 5,
    beam: Annotated[int, "nodes kept at each level; a wider beam is slower and misses less"] = 128,
) -> None:
    if num_best < 1:
        raise InputError(f"--num-best={num_best} must be at least 1")
    beam = max(beam, num_best, 2**LEVEL + 1)  # room for the list, and for the background of its scores
    tree, origin = cohort_tree.load_tree(tree_file)
    origin.require(read_config(mfcc_conf, MfccOptions()), mfcc_conf)
    tree.check_level(1)
    feats = tables.lookup_matrices(feats_rspecifier)
    with Progress("recordings") as progress, open_text_output(matches_out) as out:
        for key in progress.over(feats):
            try:
                frames = prepare_frames([cohort_frames.read_cepstra(feats, key, origin.options)], LEAST_TEST_SECONDS)
            except InputError as error:
                progress.skip(key, error)
                continue
            for rank, (leaf, score) in enumerate(identify(tree, frames, beam)[:num_best], 1):
                out.write(f"{key} {rank} {tree.speakers[leaf]} {score:.4f}\n")


if __name__ == "__main__":
    run(main)
