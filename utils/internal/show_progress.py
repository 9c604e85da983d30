#!/usr/bin/env python3
"""Draw a step's progress bar, until it is killed or the step's process is gone. utils/jobs.sh calls this.

<folder>/work has the number of jobs, that of their items or 0, and what they are doing. Each tool in them keeps
`done total noun` in a file there, with a total of 0 if it knows none.

Example:
  show_progress.py exp/enroll/log/bar 4242
"""

import math
import os
import time
from contextlib import suppress
from pathlib import Path

from twowire.cli import run

INTERVAL = 0.2


def read_counts(folder: Path) -> list[tuple[int, int, str]]:
    """Return one count for each job: that of the tool in it that is furthest behind."""
    jobs: dict[str, list[tuple[int, int, str]]] = {}
    for path in folder.glob("job.*"):
        done, total, noun = path.read_text().strip().split(maxsplit=2)
        jobs.setdefault(path.stem, []).append((int(done), int(total), noun))
    return [min(counts, key=lambda count: count[0] / count[1] if count[1] else 0.999) for counts in jobs.values()]


def main(folder: Path, step_pid: str) -> None:
    from tqdm import tqdm

    columns = os.get_terminal_size(2).columns or 80
    bar = tqdm(total=1, bar_format="{percentage:3.0f}%|{bar:16}| {elapsed} {desc}", ncols=columns - 1, nrows=9, delay=1)
    while os.getppid() == int(step_pid):
        with suppress(OSError, ValueError):  # a file was caught half written
            jobs, items, doing = (folder / "work").read_text(errors="replace").split(maxsplit=2)
            counts = read_counts(folder)
            guess = int(items) / int(jobs) or math.inf
            bar.n = sum(min(done / (total or guess), 1) for done, total, _ in counts) / int(jobs)
            tally = f": {sum(count[0] for count in counts)} {counts[0][2]}" if counts else ""
            bar.set_description_str(" ".join(doing.split())[: max(columns - 33 - len(tally), 10)] + tally)
        time.sleep(INTERVAL)


if __name__ == "__main__":
    run(main)
