"""Taking calls out of results that have been written."""

import csv
import json
import re
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

from twowire.errors import InputError
from twowire.io import ownership
from twowire.io.content import file_digest
from twowire.io.places import write_text
from twowire.io.text import open_text
from twowire.reports.review import as_json, without_calls

_DATA = re.compile(r'(?<=<script type="application/json" id="data">).*?(?=</script>)', re.DOTALL)

IsGone = Callable[[Mapping[str, str]], bool]
"""Takes a row's cells by heading, with its call's name under `file`."""


def erase_rows(sheet: Path, is_gone: IsGone, dry_run: bool) -> int:
    """Delete some rows, and return how many. The others stay as they are, with any columns that the user added."""
    with open_text(sheet) as text:
        lines = text.readlines()
    if not (records := list(_records(lines))) or "file" not in records[0][0]:
        raise InputError(f"{sheet}: no longer as twowire wrote it")
    kept = [text for cells, text in records[1:] if not is_gone(dict(zip(records[0][0], cells, strict=False)))]
    if (erased := len(records) - 1 - len(kept)) and not dry_run:
        _replace(sheet, "".join([records[0][1], *kept]))
    return erased


def erase_from_page(page: Path, is_gone: IsGone, dry_run: bool) -> tuple[int, set[str]]:
    """Delete all that a page holds of some calls. Return how many they were, and their keys."""
    with open_text(page) as stream:
        text = stream.read()
    try:
        [found] = _DATA.finditer(text)
        data: dict[str, Any] = json.loads(found[0])
        names, keys = without_calls(data, is_gone)
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"{page}: not as this release of twowire writes it") from error
    if names and not dry_run:
        _replace(page, text[: found.start()] + as_json(data) + text[found.end() :])
    return len(names), keys


def _records(lines: list[str]) -> Iterator[tuple[list[str], str]]:
    """Yield the cells and the text of each row."""
    reader, start = csv.reader(lines), 0
    for cells in reader:
        yield cells, "".join(lines[start : reader.line_num])
        start = reader.line_num


def _replace(path: Path, text: str) -> None:
    """Rewrite a file. If it was recorded as twowire's, it still is."""
    was_ours = ownership.is_ours(path)
    write_text(path, text)
    if was_ours:
        ownership.mark(path, file_digest(path))
