"""Lines of text as people save them: with a byte-order mark, any line ending, tabs and blank lines."""

import io
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from math import isfinite
from typing import TextIO

from twowire.errors import InputError
from twowire.io.places import Place, open_input


@contextmanager
def open_text(place: Place) -> Iterator[TextIO]:
    with open_input(place) as stream:
        text = io.TextIOWrapper(stream, encoding="utf-8-sig")
        try:
            yield text
        except UnicodeDecodeError as error:
            raise InputError(f"{place}: not UTF-8 text; save it as UTF-8") from error
        finally:
            if not stream.closed:
                text.detach()


def read_lines(place: Place) -> Iterator[tuple[int, str]]:
    """Yield the number and stripped text of each line that is neither blank nor a `# comment`."""
    with open_text(place) as text:
        yield from clean_lines(text, place)


def clean_lines(lines: Iterable[str], place: Place, first: int = 1) -> Iterator[tuple[int, str]]:
    for number, raw in enumerate(lines, first):
        line = raw.lstrip("\ufeff").strip()  # files joined by `cat` keep their marks
        if "\0" in line:
            raise InputError(f"{place}, line {number}: not UTF-8 text; save it as UTF-8")
        if line and not (line[0] == "#" and not line[1:2].strip()):
            yield number, line


def read_rows(place: Place) -> Iterator[tuple[int, list[str]]]:
    """Yield the number and fields of each line."""
    return ((number, line.split()) for number, line in read_lines(place))


def read_keyed_lines(place: Place, allow_bare: bool = False) -> Iterator[tuple[int, str, str]]:
    """Yield each line's number, key and remainder. A repeated key is refused."""
    first_seen: dict[str, int] = {}
    for number, line in read_lines(place):
        key, *rest = line.split(maxsplit=1)
        if first_seen.setdefault(key, number) != number:
            raise InputError(f"{place}, lines {first_seen[key]} and {number}: duplicate key {key}")
        if not (rest or allow_bare):
            raise InputError(f"{place}, line {number}: nothing follows the key {key}; separate fields with spaces")
        yield number, key, "".join(rest)


def parse_number(field: str, place: Place, line: int) -> float:
    try:
        value = float(field)
    except ValueError:
        hint = "; write decimals with a point" if "," in field else ""
        raise InputError(f"{place}, line {line}: '{field}' is not a number{hint}") from None
    if not isfinite(value):
        raise InputError(f"{place}, line {line}: '{field}' is not a finite number")
    return value
