"""Asterisk's Master.csv, which has no header. Its cdr_csv module writes 16 columns, and up to five more if asked to."""

import csv
import re
from collections.abc import Iterator
from pathlib import Path

from twowire.errors import InputError
from twowire.io.sheets.layout import split_cells
from twowire.io.text import open_text

_ALWAYS = """accountcode src dst dcontext clid channel dstchannel lastapp lastdata start answer end duration billsec
    disposition amaflags uniqueid""".split()  # noqa: SIM905
_NEWER = ["peeraccount", "linkedid", "sequence"]
_HEADINGS = {len(own): own for more in ([], ["userfield"], _NEWER, ["userfield", *_NEWER]) for own in [_ALWAYS + more]}
_DISPOSITIONS = "ANSWERED", "NO ANSWER", "BUSY", "FAILED", "CONGESTION", "CANCEL", "UNKNOWN"
_UNIQUEID = re.compile(r".*\d{9}\.\d+")


def is_master_csv(path: Path) -> bool:
    with open_text(path) as text:
        cells = split_cells(text.readline(1 << 14).strip(), ",")
    return len(cells) > 15 and cells[_ALWAYS.index("disposition")] in _DISPOSITIONS


def read_master_csv(path: Path) -> Iterator[tuple[int, dict[str, str]]]:
    """As `read_table`. Rows from before `loguniqueid` was set, and one that is still being written, are passed over."""
    has_any = False
    with open_text(path) as text:
        for number, line in enumerate(text, 1):
            try:
                cells = next(csv.reader([line], strict=True), [])
            except csv.Error:
                continue
            row = dict(zip(_HEADINGS.get(len(cells), ()), map(str.strip, cells), strict=False))
            if _UNIQUEID.fullmatch(row.get("uniqueid", "")):
                has_any = True
                yield number, row
    if not has_any:
        raise InputError(
            f"{path}: Asterisk's log has no uniqueid to find the calls by; set loguniqueid=yes in cdr.conf"
        )
