#!/usr/bin/env python3
"""Remove a person or calls from an index. steps/forget.sh calls this, and explains the options.

Example:
  forget.py exp/index day1/c003.wav
"""

import sys
from pathlib import Path
from typing import Annotated

from twowire.cli import run
from twowire.index.index import Index
from twowire.reports.wording import count


def main(
    index: Path,
    *calls: str,
    person: Annotated[str, "a person to remove"] = "",
    before: Annotated[str, "remove the calls before this date"] = "",
    day_first: Annotated[bool | None, "whether 01/02/2025 in the metadata begins with the day"] = None,
) -> None:
    gone = Index(index, create=False).forget(people=person or (), calls=calls, before=before, day_first=day_first)
    what = f"{count(gone.people, 'person', 'people')} and {count(gone.files, 'file')}"
    print(f"Forgot {what}. The audio, and results already written, are as they were.", file=sys.stderr)


if __name__ == "__main__":
    run(main)
