"""Which file a row of a sheet is about."""

import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import takewhile
from operator import eq
from pathlib import Path, PurePosixPath
from typing import NamedTuple
from urllib.parse import unquote

from twowire.errors import InputError
from twowire.index.calls.ids import find_ids
from twowire.index.calls.legs import call_path, is_leg
from twowire.index.directory import IndexDir
from twowire.io.audio import is_named_as_audio
from twowire.io.audio.folders import Entry
from twowire.io.content import file_digest
from twowire.io.sheets.writing import spellings

_DISTINCT_NAME = 16  # characters


class Row(NamedTuple):
    """A line of a sheet: its number, the file as it is written there, and the other cells by heading."""

    line: int
    file: str
    cells: dict[str, str]


class _Fit(NamedTuple):
    """How many `folders` at the end of a row's path match a file's path, and whether all of them do."""

    entry: Entry
    folders: int
    is_whole: bool


def join(
    index: IndexDir, sheet: Path, rows: Sequence[Row], entries: Sequence[Entry], id_columns: Sequence[str]
) -> list[list[Entry]]:
    """Return the files of each row: the one that it names, or else those that have its id in their path.

    That id may be the row's file cell, or lie in the one of some `id_columns` that finds most files.
    """
    named = _by_name(index, sheet, rows, entries)
    taken = {entry.path for own in named.values() for entry in own}
    free, left = [x for x in entries if x.path not in taken], [n for n in range(len(rows)) if n not in named]
    ids = [{n: _as_id(rows[n].file) for n in left}, *({n: rows[n].cells.get(x, "") for n in left} for x in id_columns)]
    tries = (
        {n: found[x] for n, x in own.items() if x in found} for own in ids for found in [find_ids(own.values(), free)]
    )
    by_id = max(tries, key=lambda files: len({entry.path for own in files.values() for entry in own}))
    return [named.get(number) or by_id.get(number, []) for number in range(len(rows))]


def _as_id(cell: str) -> str:
    """A path stands for its last name. That must be long, since other folders may have the same short one."""
    name = PurePosixPath(unquote(cell.partition("?")[0]).replace("\\", "/"))
    stem = name.stem if is_named_as_audio(Path(name)) else name.name
    return stem if stem == cell or len(stem) >= _DISTINCT_NAME else ""


def _by_name(index: IndexDir, sheet: Path, rows: Sequence[Row], entries: Sequence[Entry]) -> dict[int, list[Entry]]:
    """For each row that some file is named after, with or without its ending, return the one whose folders agree best.

    A row's other folders may be those of the machine that made the sheet. That is believed only if nothing suggests
    that the row is about another folder's file of the same name.
    """
    by_name: dict[str, list[Entry]] = defaultdict(list)
    for entry in entries:
        for name in _names_of(entry):
            by_name[name].append(entry)
    namesakes = [next((by_name[x] for x in _names_for(row.file) if x in by_name), []) for row in rows]
    fits = [_best_fit(sheet, row, own) for row, own in zip(rows, namesakes, strict=True)]
    names_our_folder = any(fit.folders > fit.entry.name.count("/") for fit in fits if fit)
    claims: dict[Path, dict[tuple[str, ...], int]] = defaultdict(dict)
    for row, fit in zip(rows, fits, strict=True):
        if fit:
            claims[fit.entry.path][_folders(row.file)] = fit.folders

    def is_believed(row: Row, fit: _Fit) -> bool:
        if names_our_folder and fit.folders <= fit.entry.name.count("/"):
            return False
        is_rivalled = sum(folders >= fit.folders for folders in claims[fit.entry.path].values()) > 1
        return not is_rivalled and not _leads_elsewhere(index, sheet, row, fit)

    return {
        number: [fit.entry] if fit and (fit.is_whole or is_believed(row, fit)) else []
        for number, (row, fit) in enumerate(zip(rows, fits, strict=True))
        if namesakes[number]
    }


def _best_fit(sheet: Path, row: Row, namesakes: Sequence[Entry]) -> _Fit | None:
    if exact := [entry for entry in namesakes if entry.name == row.file]:
        return _Fit(exact[0], row.file.count("/"), True)
    theirs, fits = _folders(row.file), []
    for entry in namesakes:
        shared = _shared(theirs, entry)
        if shared >= min(len(theirs), entry.name.count("/")):  # the folders below the indexed one must agree
            fits.append(_Fit(entry, shared, shared == len(theirs)))
    most = [fit for fit in fits if fit.folders == max(each.folders for each in fits)]
    if len({call_path(fit.entry.path) for fit in most}) == 1:  # legs of one call, perhaps beside the whole
        most = [fit for fit in most if not is_leg(fit.entry.path)] or most[:1]
    if len(most) > 1:
        first, second = (fit.entry.name for fit in most[:2])
        raise InputError(f"{sheet}, line {row.line}: '{row.file}' may be {first} or {second}; give its path")
    return most[0] if most else None


def _leads_elsewhere(index: IndexDir, sheet: Path, row: Row, fit: _Fit) -> bool:
    """Whether a row's path is that of other audio, or of a folder that is numbered otherwise, as day1 beside day2."""
    theirs, ours = (_folders(path)[::-1][fit.folders :][:1] for path in (row.file, str(fit.entry.path)))
    if [re.sub(r"\d+", "0", name) for name in theirs] == [re.sub(r"\d+", "0", name) for name in ours]:
        return True
    written = row.file.replace("\\", "/")
    paths = {folder / written for folder in (sheet.absolute().parent, *fit.entry.path.parents)}
    contents = {file.digest for path in paths if (file := index.files.at(path))}
    contents |= {file_digest(path) for path in paths if os.path.isfile(path)}
    return bool(contents) and file_digest(fit.entry.path) not in contents


def _folded(name: str) -> str:
    """macOS spells an accent in a file's name otherwise than a spreadsheet does."""
    return unicodedata.normalize("NFKC", name).casefold()


def _folders(path: str) -> tuple[str, ...]:
    return tuple(part for part in _folded(path).replace("\\", "/").split("/")[:-1] if part not in ("", ".", ".."))


def _shared(folders: Sequence[str], entry: Entry) -> int:
    """Count how many folders at the end of a path match a file's."""
    return sum(takewhile(bool, map(eq, reversed(folders), reversed(_folders(str(entry.path))))))


def _names_of(entry: Entry) -> set[str]:
    name = PurePosixPath(_folded(entry.name))
    # Spreadsheets drop leading zeros.
    return {name.name, name.stem, name.stem.lstrip("0"), _folded(entry.path.name), call_path(Path(name)).name} - {""}


def _names_for(text: str) -> Iterator[str]:
    for spelling in (*spellings(text), text.replace("\\", "/")):
        yield PurePosixPath(_folded(spelling)).name
    yield PurePosixPath(_folded(unquote(text.partition("?")[0]))).name  # a URL
    yield PurePosixPath(_folded(text).replace("\\", "/")).stem  # the audio was converted since
