#!/usr/bin/env python3
"""Keep the frames that a speech detector marked with 1.

Example:
  select-voiced-frames.py ark:normalised.ark scp:vad.scp ark:voiced.ark
"""

from twowire.cli import Progress, run
from twowire.io import tables


def main(feats_rspecifier: str, vad_rspecifier: str, feats_wspecifier: str) -> None:
    decisions = tables.lookup_vectors(vad_rspecifier)
    with Progress("utterances") as progress, tables.write_arrays(feats_wspecifier) as out:
        for key, feats in progress.over(tables.read_matrices(feats_rspecifier)):
            voiced = decisions.get(key)
            if voiced is None:
                progress.skip(key, f"not in {vad_rspecifier}")
            elif len(voiced) != len(feats):
                progress.skip(key, f"{len(feats)} frames of features but {len(voiced)} speech decisions")
            elif not voiced.any():
                progress.skip(key, "no speech")
            else:
                out.write(key, feats[voiced != 0])


if __name__ == "__main__":
    run(main)
