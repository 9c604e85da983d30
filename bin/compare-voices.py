#!/usr/bin/env python3
"""Print how often the number of speakers is right, and the recall and precision of overlapped speech, in percent.

A figure that is undefined, such as recall where nobody overlaps, is a dash. compute-der.py gives the diarization error
rate.

Example:
  compare-voices.py data/test/ref.rttm exp/diarize/rttm
"""

import numpy as np

from twowire.cli import Progress, run
from twowire.evaluation.voices import voice_errors
from twowire.io.kaldi.rttm import read_rttm


def main(reference_rttm: str, rttm: str) -> None:
    reference, output = read_rttm(reference_rttm), read_rttm(rttm)
    with Progress("recordings") as progress:
        errors = [voice_errors(reference[name], output.get(name, [])) for name in progress.over(reference)]
    extra, overlap, claimed, found = np.reshape(errors, (-1, 4)).T
    shares = {
        "count-right": (np.sum(extra == 0), len(extra)),
        "too-many": (np.sum(extra > 0), len(extra)),
        "overlap-recall": (found.sum(), overlap.sum()),
        "overlap-precision": (found.sum(), claimed.sum()),
    }
    for name, (part, whole) in shares.items():
        print(f"{name}%", f"{100 * part / whole:.1f}" if whole else "-")


if __name__ == "__main__":
    run(main)
