"""Keeping a day's alerts to as many as its analysts can review."""

from collections import Counter
from collections.abc import Hashable, Sequence
from datetime import date

import numpy as np

from twowire.errors import InputError
from twowire.index.calls.ageing import CallDates
from twowire.index.directory import IndexDir
from twowire.types import Array

DEFERRED = "deferred"


class Budget:
    """So many alerts for each day on which calls were made, or any number if that is None."""

    def __init__(self, index: IndexDir, per_day: int | None) -> None:
        if per_day is not None and per_day < 1:
            raise InputError("--alerts-per-day must be at least 1")
        self._index, self.per_day = index, per_day

    def defers(self, files: Sequence[int], chances: Array, is_marked: Array, calls: Sequence[Hashable] = ()) -> Array:
        """Return which alerts (n,) are beyond their day's likeliest. Those of one of the `calls` (n,) count as one.

        An alert that is marked has had its share of the day, or each night would bring more of every earlier day's.
        """
        is_deferred = np.zeros(len(files), bool)
        if self.per_day:
            days, taken, ranks = days_of(self._index, files), Counter[date](), dict[Hashable, int]()
            for alert in np.lexsort((-chances, ~is_marked)).tolist():
                if (call := calls[alert] if calls else alert) not in ranks:
                    taken[day := days[files[alert]]] += 1
                    ranks[call] = taken[day]
                is_deferred[alert] = ranks[call] > self.per_day
        return is_deferred & ~is_marked

    def remark(self, chances: Sequence[float], what: str) -> str:
        """Take the probability that each deferred alert is true."""
        if not len(chances):
            return ""
        more = f"{len(chances):,} more {'is' if len(chances) == 1 else 'are'} deferred"
        return f" {more}, beyond {self.per_day:,} a day; that is expected to cost {sum(chances):,.1f} {what}."


def days_of(index: IndexDir, files: Sequence[int]) -> dict[int, date]:
    dates = CallDates(index)
    return {n: date.fromtimestamp(dates.best_guess(file)) for n, file in index.files.by_number(set(files)).items()}
