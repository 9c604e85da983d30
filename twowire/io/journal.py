"""A record of the files that a piece of work read and wrote, and of the items that it skipped.

The steps name a folder in TWOWIRE_JOURNAL, and each process adds a file of JSON lines to it. From that record
`twowire.io.stamps` knows when work can be reused, so no step has to list its inputs by hand.
"""

import functools
import json
import os
import shlex
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, NamedTuple, TextIO

Event = Literal["read", "wrote", "began", "skipped", "inherited", "warned", "key"]
UNKNOWN = "unknown"


class Entry(NamedTuple):
    """An event, with a path and its state, or a skipped key and the reason."""

    event: Event
    subject: str
    detail: str


def active() -> bool:
    """Whether this process is part of a step."""
    return bool(os.environ.get("TWOWIRE_JOURNAL"))


def in_parallel_job() -> bool:
    return bool(os.environ.get("TWOWIRE_JOB"))


def state(path: str | Path) -> str:
    """Describe a file so that any change to it changes the description."""
    try:
        status = os.stat(path)
    except OSError:
        return "absent"
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


@functools.cache
def _own_file(folder: str) -> TextIO:
    return open(Path(folder, f"{time.time():.6f}.{os.urandom(4).hex()}"), "a", encoding="ascii", buffering=1)


def record(event: Event, subject: str, detail: str = "") -> None:
    if active():
        _own_file(os.environ["TWOWIRE_JOURNAL"]).write(json.dumps([event, subject, detail]) + "\n")


def note_file(event: Event, path: str | Path) -> None:
    if active():
        record(event, os.path.abspath(path), state(path))


def exists(path: str | Path) -> bool:
    """Look for an optional input. Work that found it absent is done again once it appears."""
    note_file("read", path)
    return os.path.exists(path)


def files_named_in(command: str) -> list[str]:
    """Return the words of a shell command that name files."""
    lexer = shlex.shlex(command, posix=True, punctuation_chars=True)
    lexer.whitespace_split = True
    try:
        return [word for word in lexer if os.path.isfile(word)]
    except ValueError:
        return []


def note_command(command: str) -> None:
    """Take the files that a command names as its inputs. One that names none but its program is never reused."""
    if active():
        files = files_named_in(command)
        for path in files:
            note_file("read", path)
        if files in ([], command.split()[:1]):
            record("read", command, UNKNOWN)


def entries(path: Path) -> Iterator[Entry]:
    """Read one file of entries or a folder of them. A line cut short by a kill is ignored."""
    for part in sorted(path.iterdir()) if path.is_dir() else [path]:
        with open(part, encoding="ascii") as lines:
            yield from (Entry(*json.loads(line)) for line in lines if line.endswith("\n"))
