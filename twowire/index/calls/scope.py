"""Which of an index's files a question is about."""

from collections.abc import Iterator
from collections.abc import Set as AbstractSet
from typing import NamedTuple

from twowire.errors import InputError
from twowire.index.calls.ageing import DateOptions, files_between
from twowire.index.calls.dates import parse_end, parse_moment
from twowire.index.catalogue.records import SearchedFile
from twowire.index.directory import IndexDir
from twowire.index.options import Day


class Scope(NamedTuple):
    """The files that were added to the index `since` a time and, if any are given, have one of these `numbers`."""

    since: float = 0
    numbers: AbstractSet[int] | None = None

    @classmethod
    def of(cls, index: IndexDir, since: Day, first: Day, last: Day, dates: DateOptions) -> "Scope":
        """Take the calls whose own dates lie from a `first` day to a `last`, both included."""
        added, start, end = parse_moment(since), parse_moment(first), parse_end(last)
        if start >= end:
            raise InputError(f"the last date, {last}, is before the first, {first}")
        if not (first or last):
            return cls(added)
        return cls(added, {x.id or 0 for x in files_between(index, start, end, dates) if x.added >= added})

    def has(self, number: int | None) -> bool:
        """Whether a file is in the scope, given that it was added late enough."""
        return self.numbers is None or number in self.numbers

    def count(self, index: IndexDir) -> int:
        return index.files.totals(self.since).files if self.numbers is None else len(self.numbers)

    def unsearched(self, index: IndexDir) -> Iterator[SearchedFile]:
        return (file for file in index.files.unsearched(self.since) if self.has(file.id))

    def count_unsearched(self, index: IndexDir) -> int:
        if self.numbers is None:
            return index.files.count_unsearched(self.since)
        return sum(1 for _ in self.unsearched(index))
