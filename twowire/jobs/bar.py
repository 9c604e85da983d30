"""A step's progress bar.

The folder named in TWOWIRE_BAR has the file `work`, with the number of jobs, that of their items or 0, and what they
are doing. Each tool in the jobs keeps `done total noun` in a file there, with a total of 0 if it knows none.
"""

import math
import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

INTERVAL = 0.2  # seconds


@contextmanager
def showing(jobs: int, doing: str) -> Iterator[None]:
    """Name the work that is starting. The process that has the terminal draws the bar, also for jobs within jobs."""
    if name := os.environ.get("TWOWIRE_BAR"):
        (folder := Path(name)).mkdir(exist_ok=True)
        for path in folder.glob("job.*"):
            path.unlink(missing_ok=True)
        (folder / "work").write_bytes(os.fsencode(f"{jobs} {os.environ.get('TWOWIRE_ITEMS') or 0} {doing}\n"))
    if not (name and sys.stderr.isatty()):
        yield
        return
    drawing = threading.Thread(target=_draw, args=(folder, is_over := threading.Event()), daemon=True)
    drawing.start()
    try:
        yield
    finally:
        is_over.set()
        drawing.join()
        print("\r\033[K", end="", file=sys.stderr, flush=True)


def _draw(folder: Path, is_over: threading.Event) -> None:
    if is_over.wait(5 * INTERVAL):  # quick work gets no bar
        return
    from tqdm import tqdm

    columns, form = os.get_terminal_size(2).columns or 80, "{percentage:3.0f}%|{bar:16}| {elapsed} {desc}"
    with tqdm(total=1, bar_format=form, ncols=columns - 1, nrows=9, leave=False) as bar:
        while not is_over.wait(INTERVAL):
            with suppress(OSError, ValueError):  # a file was caught half written
                jobs, items, doing = (folder / "work").read_text(errors="replace").split(maxsplit=2)
                counts, guess = _read_counts(folder), int(items) / int(jobs) or math.inf
                bar.n = min(sum(min(done / (total or guess), 1) for done, total, _ in counts) / int(jobs), 1)
                tally = f": {sum(count[0] for count in counts)} {counts[0][2]}" if counts else ""
                bar.set_description_str(" ".join(doing.split())[: max(columns - 33 - len(tally), 10)] + tally)


def _read_counts(folder: Path) -> list[tuple[int, int, str]]:
    """Return one count for each job: that of the tool in it that is furthest behind."""
    jobs: dict[str, list[tuple[int, int, str]]] = {}
    for path in folder.glob("job.*"):
        done, total, noun = path.read_text().strip().split(maxsplit=2)
        jobs.setdefault(path.stem, []).append((int(done), int(total), noun))
    return [min(counts, key=lambda count: count[0] / count[1] if count[1] else 0.999) for counts in jobs.values()]
