#!/usr/bin/env python3
"""Lock the file that the calling shell holds open, to keep other runs out of a folder. utils/step.sh calls this.

Example:
  lock.py --wait=true 100 exp/index 100>>exp/index/log/lock
"""

from pathlib import Path
from typing import Annotated

from twowire.cli import run
from twowire.io import locks


def main(
    descriptor: int, folder: Path, *, wait: Annotated[bool, "wait for another run, instead of failing"] = False
) -> None:
    locks.acquire(descriptor, folder, wait)


if __name__ == "__main__":
    run(main)
