"""Long lists in blocks of columns. Line by line, reading a million trials would take longer than scoring them."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from twowire.errors import InputError
from twowire.io.kaldi.words import LONGEST, encode, split_columns
from twowire.io.places import Place
from twowire.io.sheets.layout import Layout
from twowire.io.text import clean_lines, open_text, peek_layout, split_lines
from twowire.types import Array

BLOCK_CHARACTERS = 1 << 19
_HEAD_LINES = 1000  # enough to get past comments
_FIELDS = 4  # a model, a test, NIST's side, and a label or a score


class Rows(NamedTuple):
    """The numbers (n,) of some lines, their first four `fields`, and the `extras` that were asked for.

    Each column is (n,) byte strings, which are empty where a line is too short.
    """

    lines: Array
    fields: list[Array]
    extras: list[Array]


def read_columns(place: Place, names: Sequence[str], extras: Sequence[str] = ()) -> Iterator[Rows]:
    """Read a list whose header, if it has one, may give the columns of these `names` in another order.

    `extras` are further columns, each given by its heading or by its number from 1.
    """
    first = 1
    with open_text(place) as text:
        head = list(islice(text, _HEAD_LINES))
        layout, _ = peek_layout(clean_lines(head, place), place, names)
        order = list(layout.order or range(_FIELDS))
        if "side" in layout.header and layout.header.index("side") not in order:
            order.insert(2, layout.header.index("side"))
        layout = layout._replace(order=(*order, *(_find_column(place, layout, name) for name in extras)))
        while block := "".join(head) + text.read(BLOCK_CHARACTERS) + text.readline():
            if first > layout.header_line and (columns := _split_tidy(block, layout)):
                lines = first + np.arange(len(columns[0]))
                first += len(lines)
            else:
                lines, columns = _split_each_line(block, layout, place, first)
                first += block.count("\n")
            if len(lines):
                padding = [np.zeros(len(lines), "S1")] * (_FIELDS - len(order))
                yield Rows(lines, columns[: len(order)] + padding, columns[len(order) :])
            head = []


def _find_column(place: Place, layout: Layout, name: str) -> int:
    if name.lower() in layout.header:
        return layout.header.index(name.lower())
    if not (name.isdecimal() and len(name) < 5 and int(name)):
        headings = (
            f"its headings are {', '.join(layout.header)}" if layout.header else "with no header, give its number"
        )
        raise InputError(f"{place}: there is no column '{name}'; {headings}")
    return int(name) - 1


def _split_tidy(block: str, layout: Layout) -> list[Array] | None:
    """Split a block at one go, if it has no comments, quotes or empty cells, and all its lines have as many fields."""
    odd_cells = (odd in f"\n{block}" for odd in (" ", '"', "\t\t", "\n\t"))
    if layout.delimiter and (layout.delimiter != "\t" or any(odd_cells)):
        return None
    return None if "#" in block else split_columns(block, layout.order)


def _split_each_line(block: str, layout: Layout, place: Place, first: int) -> tuple[Array, list[Array]]:
    rows = dict(split_lines(clean_lines(block.split("\n"), place, first), place, layout))
    for number, fields in rows.items():
        if max(map(len, fields)) > LONGEST:
            raise InputError(f"{place}, line {number}: a field is longer than {LONGEST} letters")
    columns = [encode(row[n] if n < len(row) else "" for row in rows.values()) for n in range(len(layout.order))]
    return np.array(list(rows)), columns
