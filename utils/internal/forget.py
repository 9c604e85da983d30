#!/usr/bin/env python3
"""Remove a person or calls from an index. steps/forget.sh calls this, and explains the options.

Example:
  forget.py exp/index day1/c003.wav
"""

import sys
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from twowire.cli import run
from twowire.index.ageing import DateOptions
from twowire.index.forgetting import IfListed
from twowire.index.index import Index
from twowire.reports.wording import count


def main(
    index: Path,
    call: str | None = None,
    *more_calls: str,
    person: Annotated[str, "a person to remove"] = "",
    before: Annotated[str, "remove the calls before this date"] = "",
    where: Annotated[str, "remove the calls that have a value in a column, as in account=AC123"] = "",
    results: Annotated[bool | None, "remove the calls from results too; by default only with --where"] = None,
    dates: DateOptions = DateOptions(),
    listed: Annotated[IfListed, "what to do if a listed person needs those calls"] = "stop",
    dry_run: Annotated[bool, "only say what would go"] = False,
) -> None:
    found = Index(index, create=False).forget(
        people=person or (),
        calls=() if call is None else (call, *more_calls),
        before=before,
        where=where,
        results=results,
        **asdict(dates),
        listed=listed,
        dry_run=dry_run,
    )
    forgot, kept, erased = ("Would forget", "Would keep", "Would erase") if dry_run else ("Forgot", "Kept", "Erased")
    lists = (
        (forgot, found.gone),
        (kept, found.kept),
        (f"{erased} from", found.erased),
        ("Not reached:", found.unreached),
    )
    for verb, items in lists:
        for name, reason in items:
            print(f"{verb} {name}: {reason}")
    sys.stdout.flush()
    what = f"{count(found.people, 'person', 'people')} and " * bool(found.people) + count(found.files, "file")
    rest = "The audio, and results already written, are as they were."
    if found.from_results:
        left = "the results that were not reached" if found.unreached else "any copies that you made of results"
        rest = f"The audio, and {left}, are yours to delete."
    print(f"{forgot} {what}. {'Nothing was changed.' if dry_run else rest}", file=sys.stderr)


if __name__ == "__main__":
    run(main)
