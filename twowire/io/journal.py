"""A record of the files that a piece of work read and wrote, and of the items that it skipped.

The steps name a folder in TWOWIRE_JOURNAL, and each process adds a file of JSON lines to it. From that record
`twowire.jobs.stamps` knows when work can be reused, so no step has to list its inputs by hand.
"""

import functools
import json
import os
import shlex
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal, NamedTuple, TextIO

from twowire.io.content import file_digest, state

Event = Literal["read", "wrote", "began", "skipped", "inherited", "warned", "key"]
UNKNOWN = "unknown"


class Entry(NamedTuple):
    """An event, with a path and what `describe` said of it, or a skipped key and the reason."""

    event: Event
    subject: str
    detail: str


def active() -> bool:
    """Whether this process is part of a step."""
    return bool(os.environ.get("TWOWIRE_JOURNAL"))


@contextmanager
def paused() -> Iterator[None]:
    """Do something that is no part of the step's work."""
    folder = os.environ.pop("TWOWIRE_JOURNAL", "")
    try:
        yield
    finally:
        os.environ["TWOWIRE_JOURNAL"] = folder


def in_parallel_job() -> bool:
    return bool(os.environ.get("TWOWIRE_JOB"))


@functools.lru_cache(maxsize=8)
def _own_file(folder: str) -> TextIO:
    return open(Path(folder, f"{time.time():.6f}.{os.urandom(4).hex()}"), "a", encoding="ascii", buffering=1)


def record(event: Event, subject: str, detail: str = "") -> None:
    if active():
        _own_file(os.environ["TWOWIRE_JOURNAL"]).write(json.dumps([event, subject, detail]) + "\n")


def describe(path: str | Path) -> str:
    return f"{file_digest(path)} {state(path)}"


def is_unchanged(path: str, description: str) -> bool:
    """Whether a file holds what it held. One that has not been touched need not be read."""
    old_digest, _, old_state = description.partition(" ")
    return old_state == state(path) or old_digest == file_digest(path)


def note_file(event: Event, path: str | Path) -> None:
    if active():
        _note_once(
            os.environ["TWOWIRE_JOURNAL"], event, os.path.abspath(path), describe(path) if event == "read" else ""
        )


@functools.lru_cache(maxsize=64)  # a script opens its archive for every entry
def _note_once(_journal: str, event: Event, path: str, description: str) -> None:
    record(event, path, description)


def note_code() -> None:
    """Record the code that this process has loaded, so that its work is done again if that code changes."""
    for name, module in list(sys.modules.items()) if active() else ():
        if name.partition(".")[0] in ("__main__", "local", "twowire") and getattr(module, "__file__", None):
            note_file("read", str(module.__file__))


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


def inputs_of(command: str) -> list[str]:
    """Return the files that a command names, or none if it names only its program: then it is never reused."""
    files = files_named_in(command)
    return [] if files == command.split()[:1] else files


def note_command(command: str) -> None:
    if active():
        for path in (files := inputs_of(command)):
            note_file("read", path)
        if not files:
            record("read", command, UNKNOWN)


def entries(path: Path) -> Iterator[Entry]:
    """Read one file of entries or a folder of them. A line cut short by a kill is ignored."""
    for part in sorted(path.iterdir()) if path.is_dir() else [path]:
        with open(part, encoding="ascii") as lines:
            yield from (Entry(*json.loads(line)) for line in lines if line.endswith("\n"))
