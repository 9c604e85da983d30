#!/usr/bin/env python3
"""Print the dimension of an extractor's i-vectors, so that Kaldi's can be given the same.

Example:
  local/benchmark/extractor_dim.py exp/system/diarizer/final.ie
"""

from twowire.cli import run
from twowire.storage.total_variability import load_extractor


def main(extractor_in: str) -> None:
    print(load_extractor(extractor_in).rank)


if __name__ == "__main__":
    run(main)
