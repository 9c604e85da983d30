#!/usr/bin/env python3
"""Extract an i-vector from each utterance's features, which must be prepared as those of training were.

Example:
  ivector-extract-from-feats.py final.ubm final.ie scp:feats.scp ark,scp:ivector.ark,ivector.scp
"""

from twowire.cli import Progress, run
from twowire.gmm.stats import baum_welch_stats
from twowire.io import tables
from twowire.io.batches import read_frames, stacked
from twowire.storage.total_variability import load_ubm_and_extractor


def main(ubm_in: str, extractor_in: str, feats_rspecifier: str, ivector_wspecifier: str) -> None:
    ubm, model = load_ubm_and_extractor(ubm_in, extractor_in)
    with Progress("utterances") as progress, tables.write_arrays(ivector_wspecifier) as out:
        utterances = progress.over(read_frames(feats_rspecifier, ubm.dim))
        for keys, stats in stacked(
            ((key, baum_welch_stats(ubm, feats)) for key, feats in utterances), model.batch_size
        ):
            for key, ivector in zip(keys, model.extract(stats), strict=True):
                out.write(key, ivector)


if __name__ == "__main__":
    run(main)
