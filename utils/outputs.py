#!/usr/bin/env python3
"""Lock an output folder, or delete or adopt files in it. utils/step.sh calls this.

`lock` takes an inherited file descriptor, and exits with 3 if another process holds it; `wait` waits for it.
`remove` deletes what twowire wrote of the paths, `remove-stale` fails rather than leave a file, and `adopt` declares
that twowire wrote them.

Example:
  outputs.py remove exp/search/work/target_sample
"""

import fcntl
import sys
from pathlib import Path
from typing import Literal

from twowire.cli import run
from twowire.io import ownership


def main(action: Literal["lock", "wait", "remove", "remove-stale", "adopt"], *targets: str) -> None:
    for target in targets:
        if action in ("lock", "wait"):
            try:
                fcntl.flock(int(target), fcntl.LOCK_EX | (fcntl.LOCK_NB if action == "lock" else 0))
            except BlockingIOError:
                sys.exit(3)
        elif action == "adopt":
            for path in [Path(target), *Path(target).rglob("*")]:
                if {ownership.MARKS, "log"}.isdisjoint(path.relative_to(target).parts):
                    ownership.adopt(path)
        else:
            (ownership.remove if action == "remove" else ownership.remove_stale)(Path(target))


if __name__ == "__main__":
    run(main)
