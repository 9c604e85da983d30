"""Tables with headings, such as a call log, as spreadsheets save them."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import islice

from twowire.errors import InputError
from twowire.io.places import Place
from twowire.io.sheets.layout import HEAD, split_cells
from twowire.io.text import NOT_UTF8, open_text


class MissingHeading(InputError):
    """A table has no header row with the columns that it needs."""


def read_table(place: Place, *required: str, as_written: bool = False) -> Iterator[tuple[int, dict[str, str]]]:
    """Yield the line number and the cells, by heading, of each row of a table with commas, semicolons or tabs.

    The header is the first row that has the `required` headings, however they are cased or spaced. One may have several
    names, as in "file|recording": the earliest that the table has is taken, and comes back as the first
    unless it is wanted `as_written`.
    """
    with open_text(place) as text:
        try:
            skipped, delimiter, headings = _find_header(text, required, as_written)
            rows = csv.reader(text, delimiter=delimiter, skipinitialspace=True, strict=True)
            for row in rows:
                cells, number = [cell.strip() for cell in row] + [""] * len(headings), skipped + rows.line_num
                if any(cells[len(headings) :]):
                    raise InputError(f"line {number} has more cells than headings; quote one that holds '{delimiter}'")
                if any(cells):
                    yield number, {heading: cell for heading, cell in zip(headings, cells, strict=False) if heading}
        except csv.Error as error:
            raise InputError(f"{place}: a cell's quotes are not balanced ({error})") from error
        except InputError as error:
            raise type(error)(f"{place}: {error}") from error


@lru_cache(maxsize=1024)
def bare_heading(heading: str) -> str:
    """Return `calldate` for `Call date`, `call_date`, `Call.Date` and `CallDate`."""
    return re.sub(r"[\s_.-]+", "", heading.casefold())


def _find_header(text: Iterable[str], required: Sequence[str], as_written: bool) -> tuple[int, str, list[str]]:
    choices = [names.split("|") for names in required]
    for number, line in enumerate(islice(text, HEAD), 1):
        if "\0" in line:
            raise InputError(NOT_UTF8)
        for delimiter in sorted(",;\t", key=line.count, reverse=True):
            cells = split_cells(line.rstrip("\n"), delimiter)
            bare = [bare_heading(cell) for cell in cells]
            found = {next((x for x in map(bare_heading, names) if x in bare), None): names[0] for names in choices}
            if any(cells) and None not in found:
                headings = [
                    cell if as_written else found.get(name, cell) for name, cell in zip(bare, cells, strict=True)
                ]
                if repeated := [heading for heading in headings if heading and headings.count(heading) > 1]:
                    raise InputError(f"line {number} has two columns for '{repeated[0]}'")
                return number, delimiter, headings
    raise MissingHeading(f"expected a header row with {' and '.join(names[0] for names in choices) or 'headings'}")
