#!/usr/bin/env python3
"""Remove a person or calls from an index. steps/forget.sh calls this, and explains the options.

Example:
  forget.py exp/index day1/c003.wav
"""

import sys
from pathlib import Path
from typing import Annotated

from twowire.cli import run
from twowire.index.forgetting import IfListed
from twowire.index.index import Index
from twowire.reports.wording import count


def main(
    index: Path,
    call: str | None = None,
    *more_calls: str,
    person: Annotated[str, "a person to remove"] = "",
    before: Annotated[str, "remove the calls before this date"] = "",
    date_column: Annotated[str, "the column of the metadata that has a call's date"] = "",
    day_first: Annotated[bool | None, "whether 01/02/2025 in the metadata begins with the day"] = None,
    file_times: Annotated[
        bool, "let calls with no date go by their files' times, whatever other dates they have"
    ] = False,
    listed: Annotated[IfListed, "what to do if a listed person needs those calls"] = "stop",
    dry_run: Annotated[bool, "only say what would go"] = False,
) -> None:
    found = Index(index, create=False).forget(
        people=person or (),
        calls=() if call is None else (call, *more_calls),
        before=before,
        day_first=day_first,
        date_column=date_column,
        file_times=file_times,
        listed=listed,
        dry_run=dry_run,
    )
    forgot, kept = ("Would forget", "Would keep") if dry_run else ("Forgot", "Kept")
    for verb, items in (forgot, found.gone), (kept, found.kept):
        for name, reason in items:
            print(f"{verb} {name}: {reason}")
    sys.stdout.flush()
    what = f"{count(found.people, 'person', 'people')} and {count(found.files, 'file')}"
    rest = "Nothing was changed." if dry_run else "The audio, and results already written, are as they were."
    print(f"{forgot} {what}. {rest}", file=sys.stderr)


if __name__ == "__main__":
    run(main)
