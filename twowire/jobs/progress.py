"""What a tool shows while it works: a progress bar on a terminal, and the count that closes its log."""

import os
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Self, TypeVar

from twowire.errors import InputError
from twowire.io import journal
from twowire.io.log import log, num_skipped, skip

T = TypeVar("T")
REPORT_INTERVAL = 0.5  # seconds between a job's reports to the bar of its step


class Progress:
    """Counts the items that a tool has done. Use it as a context manager."""

    def __init__(self, noun: str, total: int | None = None) -> None:
        self.noun, self.done = noun, 0
        self._total, self._seen, self._reported = total, 0, 0.0
        self._bar = None
        if sys.stderr.isatty():
            from tqdm import tqdm

            self._bar = tqdm(total=total, unit=f" {noun}", leave=False)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        if self._bar is not None:
            self._bar.close()
        if not failure:
            self._report(self._seen)
            self._require_some()
            log(f"Done {self.done} {self.noun}, skipped {num_skipped()}")

    def add(self, count: int = 1) -> None:
        self.done += count
        if self._bar is not None:
            self._bar.update(count)
        self._seen += count
        if time.monotonic() > self._reported + REPORT_INTERVAL:
            self._report(self._total)

    def over(self, items: Iterable[T]) -> Iterator[T]:
        """Count each item as done, unless `skip` is called for it."""
        for item in items:
            self.add()
            yield item
        self._require_some()  # here, before any writer closes, so that nothing replaces an earlier output

    def skip(self, key: str, reason: object) -> None:
        """Report an item that was counted but could not be used."""
        self.done -= 1
        skip(key, reason)

    def _report(self, total: int | None) -> None:
        """Leave the count where `jobs.bar` finds it. The work does not fail for want of a bar."""
        self._reported = time.monotonic()
        if folder := os.environ.get("TWOWIRE_BAR"):
            with suppress(OSError):
                name = f"job.{os.environ.get('TWOWIRE_JOB', 1)}.{os.getpid()}"
                Path(folder, name).write_text(f"{self._seen} {total or 0} {self.noun}\n")

    def _require_some(self) -> None:
        # One job of a step may hold nothing but bad files; the step judges the share over all its jobs.
        if self.done <= 0 and not journal.in_parallel_job():
            raise InputError(f"no {self.noun} were done, {num_skipped()} skipped")
