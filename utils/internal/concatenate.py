#!/usr/bin/env python3
"""Join files as `cat` does, into a file that appears whole or not at all.

Example:
  concatenate.py feats.scp mfcc.1.scp mfcc.2.scp
"""

from pathlib import Path

from twowire.cli import run
from twowire.io.places import concatenate


def main(target: Path, *sources: Path) -> None:
    concatenate(target, *sources)


if __name__ == "__main__":
    run(main)
