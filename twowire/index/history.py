"""Recording what is done to an index, and telling it."""

import getpass
import os
import time
from collections.abc import Iterator
from datetime import datetime
from typing import Any, NamedTuple

from twowire import __version__
from twowire.index.catalogue.history import FORGOTTEN, Event
from twowire.index.directory import IndexDir


class Signature(NamedTuple):
    """Who makes a change, if not the user who is logged in, and why."""

    by: str = ""
    reason: str = ""


class Happened(NamedTuple):
    """A line of the history. A `file` has the name that it has today."""

    time: str
    user: str
    action: str
    person: str
    account: str
    file: str
    detail: str
    reason: str
    reviewer: str
    comment: str
    release: str
    system: str


def record(index: IndexDir, signature: Signature, action: str, **about: Any) -> None:
    """Add an `Event`. Call it while `changing`, so that it is recorded exactly if it happens."""
    user, reason = (os.fsencode(text).decode(errors="replace") for text in (signature.by or _login(), signature.reason))
    system = index.settings.get("system_id")
    index.events.add(Event(time.time(), user, action, reason=reason, release=__version__, system=system, **about))


def list_history(index: IndexDir) -> Iterator[Happened]:
    for event in list(index.events.all()):
        file = next((each.name for each in index.files.holding(event.digest, 1)), FORGOTTEN) if event.digest else ""
        own = {name: getattr(event, name) for name in Happened._fields if name not in ("time", "file")}
        yield Happened(time=timestamp(event.time), file=file, **own)


def timestamp(moment: float) -> str:
    return datetime.fromtimestamp(moment).astimezone().isoformat(timespec="seconds")


def _login() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # as in a container
        return f"user {os.getuid()}"
