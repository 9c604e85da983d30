"""The layout of a list that may have come from a spreadsheet: its delimiter, its header row and its order of columns.

Kaldi's ids may hold commas, and may be words such as `call`. So a list counts as delimited only if it makes no sense
split at blanks, and a row counts as a header only if it names two different columns.
"""

import csv
import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from twowire.errors import InputError

HEAD = 20  # the lines that decide a layout

_RECORDING = "recording recordings reco rec call calls"
_UTTERANCE = "utterance utterances utt utts segment seg"
_SPEAKER = "speaker spk spkr person"
_FILE = "file files wav audio"
# What a header may call each column, the likeliest names first.
_NAMES = {
    "reco": f"{_RECORDING} {_FILE} {_UTTERANCE}",
    "utt": f"{_UTTERANCE} id key {_RECORDING} {_FILE}",
    "spk": _SPEAKER,
    "model": f"model enroll enrol enrollment enrolment {_SPEAKER}",
    "test": f"test {_RECORDING} {_UTTERANCE} {_FILE}",
    "key": f"key id {_RECORDING} {_UTTERANCE}",
    "path": f"path location command {_FILE}",
    "start": "start begin",
    "end": "end stop",
    "channel": "channel chan",
    "label": "label answer truth key type targettype target_type is_target",
    "score": "score llr",
    "other": "gender sex duration dur seconds count speakers num_spk num_speakers session sample samples",
}
_COLUMNS = {column: names.split() for column, names in _NAMES.items()}
_KNOWN = set().union(*_COLUMNS.values())
_DECIMAL_COMMA = re.compile(r"[-+]?\d+,\d+([eE][-+]?\d+)?")


class Layout(NamedTuple):
    """Without a `delimiter`, fields lie between blanks. `order` gives the place of each column, if they were moved."""

    delimiter: str = ""
    header_line: int = 0
    order: tuple[int, ...] = ()
    header: tuple[str, ...] = ()  # in lower case

    def fields(self, line: str) -> list[str]:
        """Split a line. An empty row has no fields."""
        cells = split_cells(line, self.delimiter)
        if self.order and cells:
            cells = [cells[place] if place < len(cells) else "" for place in self.order]
        while cells and not cells[-1]:
            cells.pop()
        if "" in cells:
            raise InputError(f"field {cells.index('') + 1} is empty")
        if self.delimiter == ";":  # such spreadsheets write 0,5
            return [cell.replace(",", ".") if _DECIMAL_COMMA.fullmatch(cell) else cell for cell in cells]
        return cells


def split_cells(line: str, delimiter: str) -> list[str]:
    if not delimiter:
        return line.split()
    try:
        cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
    except csv.Error as error:
        raise InputError(str(error)) from error
    return [cell.strip() for cell in cells] if any(map(str.strip, cells)) else []


def find_layout(head: Sequence[tuple[int, str]], columns: Sequence[str]) -> Layout:
    """Judge a list by its first lines, each with its number. `columns` are those that it should have, if known."""
    delimiter = _find_delimiter([line for _, line in head])
    for index, (number, line) in enumerate(head[:-1]):
        cells = split_cells(line, delimiter or "\t" * ("\t" in line))
        names = [_column_name(cell) for cell in cells]
        below = {cell for _, other in head[index + 1 :] for cell in split_cells(other, delimiter)[:1]}
        if len(_KNOWN.intersection(names)) > 1 and names[0] in _KNOWN | {""} and cells[0] not in below:
            order = _find_order(names, columns)
            return Layout(delimiter or "\t" * bool(order and "\t" in line), number, order, tuple(map(str.lower, cells)))
        if not delimiter or any(cells[1:]):  # only titles stand above a header
            break
    return Layout(delimiter)


def _find_delimiter(lines: Sequence[str]) -> str:
    counts = Counter[str]()
    for mark in ";,":
        undivided = re.compile(rf'\S*{mark}\S*$|"[^"]*"{mark}|[^\s{mark}]+{mark}[\s"/]')
        if any(map(undivided.match, lines)):
            counts[mark] = sum(mark in line for line in lines)
    return next((mark for mark, count in counts.most_common(1) if 2 * count >= len(lines)), "")


def _column_name(cell: str) -> str:
    """Reduce `Model ID`, `start_time (s)` or `file_path` to one word."""
    name = re.sub(r"\s*\(.*\)$", "", cell.lower().strip('"')).replace(" ", "_")
    return re.sub(r"^(?:file|wav|audio)_?(?=path|file)|(?<=.)_?(?:ids?|name|time)$|_s(?:ec)?$", "", name)


def _find_order(names: Sequence[str], columns: Sequence[str]) -> tuple[int, ...]:
    """Return where the columns are, unless they stand in order. Other columns, such as notes, are left out."""
    order: list[int] = []
    for column in columns:
        places = [n for wanted in _COLUMNS.get(column, ()) for n, name in enumerate(names) if name == wanted]
        places = [n for n in places if n not in order]
        if not places:
            break
        order += places[:1]
    if len(order) < 2:
        return ()
    others = [n for n, name in enumerate(names) if name and n not in order]
    if len(columns) == 2:  # a key may have several calls
        order += [n for n in others if names[n].rstrip("_0123456789") == names[order[1]]]
    elif len(order) < len(columns) and columns[len(order)] != "channel":  # its heading is one that we do not know
        order += [n for n in others if names[n] not in _KNOWN][:1]
    return () if order == list(range(len(names))) else tuple(order)
