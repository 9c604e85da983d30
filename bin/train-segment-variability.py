#!/usr/bin/env python3
"""Learn how far the i-vector of one second of speech strays from that of its speaker, for the diarizer.

The features are those of prepare-diarizer-feats.py: each matrix holds one speaker's frames from one call.

Example:
  train-segment-variability.py exp/final.ubm exp/final.ie scp:sides/feats.scp exp/final.within
"""

from itertools import islice
from typing import Annotated

from twowire.cli import Progress, run
from twowire.diarization.variability import cut_sides, train_within
from twowire.errors import InputError
from twowire.io.kaldi import tables
from twowire.storage.diarizer import save_within
from twowire.storage.total_variability import load_ubm_and_extractor


def main(
    ubm_in: str,
    extractor_in: str,
    feats_rspecifier: str,
    within_out: str,
    *,
    max_sides: Annotated[int, "use only the first so many matrices, which are held in memory"] = 800,
    num_iters: Annotated[int, "iterations of EM"] = 6,
) -> None:
    if max_sides < 1 or num_iters < 1:
        raise InputError("--max-sides and --num-iters must be at least 1")
    ubm, model = load_ubm_and_extractor(ubm_in, extractor_in)
    features = (frames for _, frames in tables.read_matrices(feats_rspecifier) if frames.size)
    with Progress("sides") as progress:
        sides = cut_sides(ubm, model, progress.over(islice(features, max_sides)))
        save_within(within_out, train_within(sides, num_iters))


if __name__ == "__main__":
    run(main)
