#!/usr/bin/env python3
"""Train the diarizer's frame classifier (no voice, one voice, several) on calls whose turns are known.

The calls are held in memory, which takes about 60 MB for each hour.

Example:
  train-voice-counter.py --num-updates=9000 scp:calls/feats.scp calls/ref.rttm exp/diarizer/final.counter
"""

from typing import Annotated

import numpy as np

from twowire.cli import Progress, log, run
from twowire.diarization.activity import train_counter
from twowire.storage.diarizer import read_labelled_calls, save_counter


def main(
    feats_rspecifier: str,
    rttm: str,
    counter_out: str,
    *,
    width: Annotated[int, "units in each hidden layer"] = 96,
    num_updates: Annotated[int, "updates of the weights, each from about a minute of audio"] = 12000,
    seed: Annotated[int, "random seed"] = 0,
) -> None:
    with Progress("calls") as progress:
        calls = progress.over(read_labelled_calls(feats_rspecifier, rttm))
        counter, losses = train_counter(calls, width, num_updates, seed)
        tenths = np.array_split(losses, min(10, len(losses)))
        log(f"Cross-entropy as training went on: {' '.join(f'{part.mean():.3f}' for part in tenths)}")
        save_counter(counter_out, counter)


if __name__ == "__main__":
    run(main)
