#!/usr/bin/env python3
"""Print what an index holds: a summary, or as CSV its files, its people, its history or who has opted out.

Example:
  list-index.py --what=files exp/index
"""

from pathlib import Path
from typing import Annotated, Literal

from twowire.cli import run
from twowire.index.directory import IndexDir
from twowire.index.history import Happened, list_history, timestamp
from twowire.index.results import listing
from twowire.io.sheets.writing import file_text, plain_text, write_sheet
from twowire.reports.wording import printable


def main(
    index_dir: Path,
    *,
    what: Annotated[Literal["summary", "files", "people", "history", "opt-outs"], "what to print"] = "summary",
) -> None:
    index = IndexDir(index_dir)
    with index.reading():
        if what == "summary":
            print(*listing.summary(index), sep="\n")
        elif what == "people":
            rows = ([plain_text(name), *(str(x).lower() for x in rest)] for name, *rest in listing.list_people(index))
            write_sheet("-", listing.ListedPerson._fields, rows)
        elif what == "history":
            write_sheet("-", Happened._fields, ([*map(plain_text, row)] for row in list_history(index)))
        elif what == "opt-outs":
            rows = (
                [plain_text(column), plain_text(value), timestamp(time)] for column, value, time in index.opt_outs.all()
            )
            write_sheet("-", ["column", "value", "since"], rows)
        else:
            columns = index.settings.get("columns", [])
            rows = (
                [
                    file_text(name, first=True),
                    file_text(printable(path)),
                    str(added),
                    str(searched).lower(),
                    str(speakers),
                ]
                + [plain_text(text) for text in (note, *(metadata.get(column, "") for column in columns))]
                for name, path, added, searched, speakers, note, metadata in listing.list_files(index)
            )
            write_sheet("-", [*listing.ListedFile._fields[:-1], *columns], rows)


if __name__ == "__main__":
    run(main)
