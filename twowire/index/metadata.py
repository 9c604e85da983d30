"""What a user knows about each call, from a spreadsheet. It is kept, and given back, as text."""

import json
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import date, datetime, timedelta
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from twowire.errors import InputError
from twowire.index.catalogue import Catalogue
from twowire.index.files import rows_of
from twowire.io.folders import Entry
from twowire.io.log import warn
from twowire.io.text import read_table
from twowire.reports.sheets import spellings

FILE_COLUMN = "file|filename|file name|file_name"
_OURS = {"person", "voice", "score", "decision", "start_times", "note"}


class Metadata(NamedTuple):
    columns: list[str]
    by_path: dict[Path, dict[str, str]]


def read_metadata(sheet: Path, entries: Sequence[Entry]) -> Metadata:
    """Join rows to files by the longest end of their paths that they share, with or without the file's ending."""
    files: dict[str, list[Entry]] = defaultdict(list)
    for entry in entries:
        if not entry.problem:
            for name in _names_of(entry):
                files[name].append(entry)
    joined: dict[Path, tuple[int, dict[str, str]]] = {}
    unknown, columns = [], []
    for line, cells in read_table(sheet, FILE_COLUMN):
        text = cells.pop("file")
        cells = {f"metadata_{name}" if name.lower() in _OURS else name: cell for name, cell in cells.items()}
        columns = list(cells)
        found = next((files[name] for name in _names_for(text) if name in files), [])
        found = [entry for entry in found if entry.name == text] or [each for each in found if _agree(each, text)]
        if len(found) > 1:
            raise InputError(f"{sheet}, line {line}: '{text}' may be {found[0].name} or {found[1].name}; give its path")
        if not found:
            unknown.append(f"line {line}, '{text}'")
        elif (first := joined.setdefault(found[0].path, (line, cells)))[1] != cells:
            raise InputError(f"{sheet}, lines {first[0]} and {line}: both describe {found[0].name}, and they differ")
    if not joined:
        raise InputError(f"{sheet}: no row names a file in the folder" + "".join(f" ({x})" for x in unknown[:1]))
    if unknown:
        warn(f"{sheet}: {len(unknown)} rows name no file in the folder, first {unknown[0]}")
    if bare := [entry.name for entry in entries if not entry.problem and entry.path not in joined]:
        warn(f"{sheet}: no row for {len(bare)} files, first {bare[0]}")
    return Metadata(columns, {path: cells for path, (_, cells) in joined.items()})


def _folded(name: str) -> str:
    """macOS spells an accent in a file's name otherwise than a spreadsheet does."""
    return unicodedata.normalize("NFKC", name).casefold()


def _names_of(entry: Entry) -> set[str]:
    name = PurePosixPath(_folded(entry.name))
    return {name.name, name.stem, name.stem.lstrip("0"), _folded(entry.path.name)}  # spreadsheets drop zeros


def _names_for(text: str) -> Iterator[str]:
    for spelling in (*spellings(text), text.replace("\\", "/")):
        yield PurePosixPath(_folded(spelling)).name
    yield PurePosixPath(_folded(text).replace("\\", "/")).stem  # the audio was converted since


def _agree(entry: Entry, text: str) -> bool:
    """Whether the folders that a row gives, as far as they lie below the indexed one, are the file's."""
    theirs = PurePosixPath(_folded(text).replace("\\", "/")).parts[:-1]
    ours = PurePosixPath(_folded(entry.name)).parts[:-1]
    return "\\" in entry.name or all(a == b for a, b in zip(reversed(ours), reversed(theirs), strict=False))


def store_metadata(catalogue: Catalogue, entries: Sequence[Entry], metadata: Metadata) -> None:
    """Set the columns given, and keep any others that a file has."""
    with catalogue.changing():
        catalogue.set("columns", list(dict.fromkeys([*catalogue.setting("columns", []), *metadata.columns])))
        for entry, row in rows_of(catalogue, [entry for entry in entries if entry.path in metadata.by_path]):
            cells = json.loads(row["metadata"]) | metadata.by_path[entry.path]
            catalogue.run("UPDATE files SET metadata = ? WHERE id = ?", json.dumps(cells), row["id"])


def find_column(catalogue: Catalogue, name: str) -> str | None:
    return next((column for column in catalogue.setting("columns", []) if column.lower() == name.lower()), None)


def parse_moment(text: str | date | None) -> float:
    """Read a date that a user typed, in local time unless it says otherwise. None is the beginning of time."""
    try:
        return datetime.fromisoformat(str(text)).timestamp() if text else 0
    except ValueError:
        raise InputError(f"expected a date such as 2025-03-31 or 2025-03-31T14:00, found '{text}'") from None


def readings(text: str, day_first: bool | None) -> set[float]:
    """Return the moments that a spreadsheet's date may mean: none if it lacks a part, and two for 01/02/2025."""
    from dateutil.parser import parse

    if re.fullmatch(r"\d{5}([.,]\d+)?", text):  # a spreadsheet's count of days
        return {(datetime(1899, 12, 30) + timedelta(float(text.replace(",", ".")))).timestamp()}
    orders = [False] if text[:4].isdecimal() else [False, True] if day_first is None else [day_first]
    try:
        found = [
            {parse(text, dayfirst=order, default=datetime(year, month, month)) for year, month in ((4, 1), (8, 3))}
            for order in orders
        ]
        return {moment.timestamp() for each in found for moment in each} if all(len(x) == 1 for x in found) else set()
    except (ValueError, OverflowError):
        return set()
