"""Taking forgotten calls out of the result folders that an index wrote."""

import csv
from collections.abc import Collection, Iterator, Mapping, Sequence
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from twowire.errors import InputError
from twowire.index.calls.analysing import cause
from twowire.index.calls.metadata import column_of, values_of
from twowire.index.catalogue.records import AudioFile, SearchedFile
from twowire.index.directory import IndexDir
from twowire.index.results.writing import SHEETS
from twowire.io import ownership
from twowire.io.sheets.writing import spellings
from twowire.reports import playback, review
from twowire.reports.erasing import IsGone, erase_from_page, erase_rows
from twowire.reports.shared import holds_any
from twowire.reports.wording import count, printable

Condition = tuple[str, str]  # a heading of the metadata, and a value


class Item(NamedTuple):
    """A person, a file or a folder, and what becomes of it."""

    name: str
    reason: str


def erase(
    index: IndexDir, gone: Sequence[AudioFile], where: Condition | None, kept: Collection[str], dry_run: bool
) -> tuple[list[Item], list[Item]]:
    """Return the results that lost something, and those that may hold such calls but could not be reached.

    A row goes if it names one of the calls that are `gone`, or meets the condition and is not of a call that is `kept`.
    """
    names, keys = {each.name for each in gone}, {each.key for each in gone}
    headings = (
        []
        if not where
        else [where[0], f"metadata_{where[0]}", *["account"] * (where[0] == column_of(index, "account"))]
    )

    def is_gone(row: Mapping[str, str]) -> bool:
        values = (x for heading in headings for text in spellings(row.get(heading, "")) for x in values_of(text))
        own = spellings(row.get("file", ""))
        return not names.isdisjoint(own) or bool(where and where[1] in values and not any(x in kept for x in own))

    first = min((each.added if isinstance(each, SearchedFile) else 0 for each in gone), default=0)
    erased, unreached = list[Item](), list[Item]()
    for folder, written in index.results.folders():
        if folder.is_file() and holds_any(folder, keys):
            unreached.append(
                Item(printable(folder), "a shared page with such a call; delete it, and any copies that were sent")
            )
        elif not folder.exists() and written >= first:
            unreached.append(Item(printable(folder), "it is no longer there; if it was moved or copied, delete that"))
        for path, outcome in _erase_in(folder, is_gone, keys, dry_run):
            (erased if isinstance(outcome, str) else unreached).append(Item(printable(path), str(outcome)))
    if first < (known_from := index.settings.get("results_known_from", 0)):
        unreached.append(
            Item(f"results from before {datetime.fromtimestamp(known_from):%Y-%m-%d}", "the index has no list of them")
        )
    return erased, unreached


def _erase_in(folder: Path, is_gone: IsGone, keys: set[str], dry_run: bool) -> Iterator[tuple[Path, str | InputError]]:
    for path in sorted(path for pattern in (*SHEETS, review.FILE) for path in folder.glob(pattern)):
        try:
            if path.name == review.FILE:
                number, its_keys = erase_from_page(path, is_gone, dry_run)
                keys, what = keys | its_keys, count(number, "call")
            else:
                what = count(number := erase_rows(path, is_gone, dry_run), "row")
        except (InputError, OSError, csv.Error) as error:
            yield path, InputError(cause(getattr(error, "strerror", None) or str(error), path))
        else:
            yield from [(path, what)] if number else []
    if copies := [path for path in folder.glob(f"{playback.FOLDER}/*.wav") if path.stem in keys]:
        try:
            for path in () if dry_run else copies:
                path.unlink()
                ownership.remove(path)  # removes the record that twowire wrote it
        except OSError as error:
            yield folder / playback.FOLDER, InputError(error.strerror)
        else:
            yield folder / playback.FOLDER, count(len(copies), "call")
