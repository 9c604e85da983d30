#!/usr/bin/env python3
"""Delete what twowire wrote of some files or folders, and nothing else. utils/jobs.sh calls this.

Example:
  remove_outputs.py exp/search/work/target_sample
"""

from pathlib import Path

from twowire.cli import run
from twowire.io import ownership


def main(*targets: Path) -> None:
    for target in targets:
        ownership.remove(target)


if __name__ == "__main__":
    run(main)
