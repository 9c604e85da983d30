"""CSV files in which a user's text stays text, whether a spreadsheet splits them at commas, semicolons or tabs."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain

from twowire.io.places import Place, open_text_output

_SPECIAL = re.compile(r'[",;\t\r\n]')
_FORMULA = re.compile(r"\s*[=+\-@]")
_NUMBER = re.compile(r"-\d+(\.\d+)?")
# A spreadsheet that splits at semicolons respects only the first cell's quotes. In the others it starts a cell here.
_NEW_CELL = re.compile(r'(?<=[;\t\r\n])(?=\s*(?:[=+\-@"]|\Z))')


def file_text(name: str, first: bool = False) -> str:
    """With ./ in front it is the same file, but no spreadsheet takes it for a formula."""
    name = f"./{name}" if _FORMULA.match(name) or name[:1].isspace() else name
    return name if first else _NEW_CELL.sub("'", name)


@lru_cache(maxsize=1 << 12)
def plain_text(text: str) -> str:
    """Put an apostrophe wherever a spreadsheet might see the start of a formula."""
    return ("'" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else "") + _NEW_CELL.sub("'", text)


def number_text(number: float, decimals: int) -> str:
    return "" if math.isnan(number) else f"{number:.{decimals}f}"


def spellings(cell: str) -> list[str]:
    """Return what a cell may have been before `file_text` or `plain_text`."""
    cell = re.sub(r"[\ud800-\udfff]", lambda match: f"\\x{ord(match[0]) & 0xFF:02x}", cell)
    bare = re.sub(r"(?<=[;\t\r\n])'", "", cell)
    return list(dict.fromkeys([cell, cell.removeprefix("./"), bare.removeprefix("./"), bare.removeprefix("'")]))


def write_sheet(path: Place, header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """Write cells that are already safe."""
    with open_text_output(path) as out:
        out.writelines(_lines(header, rows))


def print_sheet(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """As `write_sheet`, for a reader who waits for each row."""
    for line in _lines(header, rows):
        print(line, end="", flush=True)


def sheet_line(cells: Sequence[str]) -> str:
    """The csv module cannot be told to quote a cell that holds a semicolon."""
    return ",".join(['"' + cell.replace('"', '""') + '"' if _SPECIAL.search(cell) else cell for cell in cells]) + "\n"


def _lines(header: Sequence[str], rows: Iterable[Sequence[str]]) -> Iterator[str]:
    return map(sheet_line, chain([[plain_text(heading) for heading in header]], rows))
