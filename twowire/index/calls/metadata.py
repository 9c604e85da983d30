"""What a user knows about each call, from a spreadsheet. It is kept, and given back, as text."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import Literal, NamedTuple

from twowire.errors import InputError
from twowire.index.calls.dates import date_columns, orders_shown
from twowire.index.calls.joining import Row, join
from twowire.index.calls.legs import call_path, is_leg
from twowire.index.catalogue.records import SEPARATOR, SearchedFile
from twowire.index.directory import IndexDir
from twowire.io.audio.folders import Entry
from twowire.io.content import state
from twowire.io.log import warn
from twowire.io.sheets.asterisk import is_master_csv, read_master_csv
from twowire.io.sheets.reading import MissingHeading, bare_heading, read_table
from twowire.reports.wording import count, some_of

FILE_COLUMN = (
    "file|filename|recording file|recording filename|audio file|file path|recording path|audio path|record file|"
    "recording name|recording location|recording url|path|recording|audio|wav"
)
ID_COLUMNS = (
    "uniqueid|linkedid|contact id|conversation id|interaction id|recording id|recording sid|sid|call sid|call id|"
    "history id"
)
USUAL_HEADINGS = {
    "agent": "agent|agent name|agent id|agent username",
    "account": "account|account number|account no|account id",
    "call": "linkedid|conversation id|call id|uniqueid|contact id|call sid",
}
_ROUNDED = re.compile(r"^\d([.,]\d+)?E\+\d+$")  # what a spreadsheet makes of a long id, and of many others too
_NOT_ANSWERED = "no answer", "no-answer", "unanswered", "missed", "busy", "failed", "congestion", "cancel", "canceled"
_BRIEF_CALL = 5  # seconds, in which nobody need have spoken
_OURS = {"person", "voice", "file", "score", "decision", "start_times", "note"}

Cells = dict[str, str]


class Sheet(NamedTuple):
    """A CSV file, and the headings of its columns of files, dates, agents, accounts and call ids, if unusual."""

    path: Path
    file_column: str = ""
    date_column: str = ""
    agent_column: str = ""
    account_column: str = ""
    call_column: str = ""


class Metadata(NamedTuple):
    """The rows of a sheet by the path of their file, and those `unjoined`. `day_first` is what its dates show."""

    sheet: Sheet
    columns: list[str]
    rows: Mapping[Path, Sequence[Cells]]
    day_first: bool | None
    unjoined: Sequence[Cells] = ()


def read_metadata(index: IndexDir, sheet: Sheet, entries: Sequence[Entry]) -> Metadata:
    """Read a sheet, and find the file of each row."""
    rows, audio = list(_read_rows(sheet)), [entry for entry in entries if not entry.problem]
    columns = list(dict.fromkeys(chain.from_iterable(row.cells for row in rows)))
    rows = [row._replace(cells=dict.fromkeys(columns, "") | row.cells) for row in rows]
    for heading in sheet[2:]:
        if heading and not find_column(columns, heading):
            raise InputError(f"{sheet.path}: it has no column '{heading}'")
    joined: dict[Path, list[Cells]] = defaultdict(list)
    id_columns = [column for name in ID_COLUMNS.split("|") if (column := find_column(columns, name))]
    unjoined = []
    for row, own in zip(rows, join(index, sheet.path, rows, audio, id_columns), strict=True):
        for entry in own:
            joined[entry.path].append(row.cells)
        unjoined += [row] * (not own and was_answered(row.cells) is not False)
    unknown = [f"line {x.line}, '{x.file or next((x.cells[each] for each in id_columns), '')}'" for x in unjoined]
    by_call = {call_path(path): own for path, own in joined.items()}
    for leg in (entry.path for entry in audio if is_leg(entry.path) and call_path(entry.path) in by_call):
        joined.setdefault(leg, by_call[call_path(leg)])  # one row may describe both legs
    if not joined:
        raise InputError(f"{sheet.path}: no row names a file in the folder" + "".join(f" ({x})" for x in unknown[:1]))
    if unknown:
        warn(f"{sheet.path}: the folder has no file for {count(len(unknown), 'row')}, first {unknown[0]}")
    if bare := [entry.name for entry in audio if entry.path not in joined]:
        warn(f"{sheet.path}: no row for {count(len(bare), 'file')}, first {bare[0]}")
    dated = date_columns(columns, [sheet.date_column])[:1]
    orders = orders_shown(row.cells[column] for column in dated for row in rows)
    return Metadata(sheet, columns, joined, orders.pop() if len(orders) == 1 else None, [row.cells for row in unjoined])


def store_metadata(index: IndexDir, metadata: Metadata) -> None:
    """Set the columns given, and keep any others that a file has."""
    stale, merged = [], []
    with index.changing():
        headings = _as_first_spelt(metadata.columns, known := index.settings.get("columns", []))
        index.settings.set("columns", list(dict.fromkeys([*known, *headings.values()])))
        if named := metadata.sheet.date_column:
            index.settings.set("date_columns", list(dict.fromkeys([named, *index.settings.get("date_columns", [])])))
        for role in USUAL_HEADINGS:
            if heading := getattr(metadata.sheet, f"{role}_column"):
                index.settings.set(f"{role}_column", heading)
        for path, rows in metadata.rows.items():
            if not (file := index.files.at(path)) or file.state != state(path):  # it holds forgotten audio
                continue
            if not (own := [cells for cells in rows if index.files.claim_row(file, cells)]):
                stale.append(file.name)
                continue
            if any(cells != own[0] for cells in own):
                merged.append(file.name)
            values = {name: dict.fromkeys(cells[name] for cells in own if cells[name]) for name in metadata.columns}
            cells = {**file.metadata, **{headings[name]: SEPARATOR.join(each) for name, each in values.items()}}
            day_first = file.day_first if metadata.day_first is None else metadata.day_first
            index.files.set_metadata(file, cells, day_first)
    if merged:
        warn(f"{metadata.sheet.path}: several rows describe {some_of(merged)}; all their values are kept")
    if stale:
        warn(f"{metadata.sheet.path}: not used for {some_of(stale)}, whose row describes an earlier call of that name")


def _as_first_spelt(columns: Sequence[str], known: Sequence[str]) -> dict[str, str]:
    """Return the index's heading for each of a sheet's, so that `Account` carries on an earlier sheet's `account`."""
    headings: dict[str, str] = {}
    for name in columns:
        free = [each for each in known if each not in columns and each not in headings.values()]
        headings[name] = name if name in known else find_column(free, name) or name
    return headings


def find_column(columns: Sequence[str], name: str) -> str | None:
    return next((column for column in columns if bare_heading(column) == bare_heading(name)), None)


def require_column(index: IndexDir, name: str) -> str:
    if not (column := find_column(columns := index.settings.get("columns", []), name)):
        raise InputError(f"{index.given}: its metadata has no column '{name}', only {some_of(columns, 20) or 'none'}")
    return column


def column_of(index: IndexDir, role: Literal["agent", "account", "call"], given: str = "") -> str:
    """Return the heading that was `given`, or that the index was told of, or else a usual one, or else ""."""
    if given:
        return require_column(index, given)
    names = [index.settings.get(f"{role}_column", ""), *USUAL_HEADINGS[role].split("|")]
    columns = index.settings.get("columns", [])
    return next(filter(None, (find_column(columns, name) for name in names if name)), "")


def call_namer(index: IndexDir) -> Callable[[SearchedFile], Hashable]:
    """Return a function that gives the same name to all the files of one call: its legs, and its parts.

    A log may use an id again for another call, so files of different accounts are never one call.
    """
    call, account = column_of(index, "call"), column_of(index, "account")
    return lambda file: (
        _ROUNDED.sub("", file.metadata.get(call, "")) or call_path(file.path),
        file.metadata.get(account),
    )


def was_answered(cells: Mapping[str, str]) -> bool | None:
    """Return whether a call log says that a call was answered and lasted, or None if it does not say."""
    said = {bare_heading(heading): cell.casefold() for heading, cell in cells.items()}
    if any(said.get(heading) in _NOT_ANSWERED for heading in ("disposition", "status")):
        return False
    length = next((said[heading] for heading in ("billsec", "talktime", "duration") if heading in said), "")
    if re.fullmatch(r"\d+(:\d\d){0,2}", length):
        return sum(int(part) * 60**power for power, part in enumerate(length.split(":")[::-1])) >= _BRIEF_CALL
    return None


def values_of(cell: str | None) -> list[str]:
    return cell.split(SEPARATOR) if cell else []


def _read_rows(sheet: Sheet) -> Iterator[Row]:
    """A log without a column of files must have one of ids."""
    heading = sheet.file_column or "file"
    for line, cells in read_master_csv(sheet.path) if is_master_csv(sheet.path) else _read_log(sheet):
        file = cells.pop(heading, "")
        yield Row(line, file, {f"metadata_{x}" if x.lower() in _OURS else x: cell for x, cell in cells.items()})


def _read_log(sheet: Sheet) -> list[tuple[int, Cells]]:
    try:
        return list(read_table(sheet.path, sheet.file_column or FILE_COLUMN))
    except MissingHeading as error:
        with suppress(MissingHeading):
            if not sheet.file_column:
                return list(read_table(sheet.path, ID_COLUMNS, as_written=True))
        raise InputError(f"{error}; --file-column names the column that has the recordings' names or ids") from error
