#!/usr/bin/env python3
"""Copy the named files from one folder to another. One that <source> lacks is deleted from <target>.

Example:
  copy_lists.py data/train exp/vectors utt2spk spk2gender
"""

from pathlib import Path

from twowire.cli import run
from twowire.io import journal, ownership
from twowire.io.places import concatenate


def main(source: Path, target: Path, *names: str) -> None:
    for name in names:
        if journal.exists(source / name):
            concatenate(target / name, source / name)
        else:
            ownership.remove_stale(target / name)


if __name__ == "__main__":
    run(main)
