#!/usr/bin/env python3
"""Accumulate the statistics from which gmm-global-est.py re-estimates a diagonal GMM.

Every Gaussian is scored on every frame, so Kaldi's gmm-gselect is not needed.

Example:
  gmm-global-acc-stats.py 0.ubm scp:feats.1.scp 0.1.acc
"""

from twowire.cli import Progress, run
from twowire.gmm.training import GmmAccumulator, accumulate
from twowire.io.kaldi.batches import frame_runs, read_frames
from twowire.storage.accumulators import save_accumulator
from twowire.storage.gmm import read_gmm


def main(model_in: str, feats_rspecifier: str, accs_out: str) -> None:
    gmm = read_gmm(model_in)
    total = GmmAccumulator.zeros(gmm)
    with Progress("utterances") as progress:
        for frames in frame_runs(progress.over(read_frames(feats_rspecifier, gmm.dim))):
            total += accumulate(gmm, frames)
        save_accumulator(accs_out, total, gmm)


if __name__ == "__main__":
    run(main)
