"""A step's output folder while the step runs: its lock, its log, its journal, and the list of what it skipped."""

import os
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from twowire.errors import InputError
from twowire.io import journal, locks
from twowire.io.log import too_many
from twowire.io.places import write_text
from twowire.io.text import read_lines

WARNINGS_SHOWN = 10


@contextmanager
def locked(lock: Path, folder: Path, wait: bool) -> Iterator[None]:
    """Keep other runs out of a folder until this one and its jobs are gone. The tools that it runs may enter."""
    held = os.environ.get("TWOWIRE_LOCKS", "")
    with locks.holding(lock, folder, wait), _exported(TWOWIRE_LOCKS=held + locks.name_of(lock)):
        yield


@contextmanager
def working_in(folder: Path, name: str, wait: bool = False) -> Iterator[Path]:
    """Begin the step of this `name`, and yield the folder of its logs. A step within a step keeps the outer log."""
    (folder / "log").mkdir(parents=True, exist_ok=True)
    logs, own = (folder / "log").resolve(), {}
    with (
        locked(logs / "lock", folder, wait),
        tempfile.TemporaryDirectory(prefix="journal.", dir=logs, ignore_cleanup_errors=True) as entries,
    ):
        if not os.environ.get("TWOWIRE_DEPTH"):
            (logs / f"{name}.log").write_bytes(b"")
            own = {"TWOWIRE_LOG": str(logs / f"{name}.log"), "TWOWIRE_BAR": str(logs / "bar") * sys.stderr.isatty()}
        try:
            with _exported(TWOWIRE_JOURNAL=entries, **own):
                yield logs
        finally:
            shutil.rmtree(logs / "bar", ignore_errors=True)


def report_skips(
    name: str, skipped: Path, items: Path | None, max_skipped: float, keep_earlier: bool, outer_journal: str
) -> None:
    """Write the list of what a step `skipped`, and fail if that is too many of the lines of `items`.

    The warnings are shown, unless the step runs within another, which gets its journal and shows them later.
    """
    reasons: dict[str, str] = {}
    if keep_earlier and skipped.exists():
        reasons = dict(line.partition("\t")[::2] for _, line in read_lines(skipped))
    entries = list(journal.entries(Path(os.environ["TWOWIRE_JOURNAL"])))
    own: dict[str, str] = {}  # an inner step has already judged its own share
    for event, key, reason in entries:
        if event in ("skipped", "inherited"):
            reasons.setdefault(key, reason)
        if event == "skipped":
            own.setdefault(key, reason)
    write_text(skipped, "".join(f"{key}\t{reason}\n" for key, reason in reasons.items()))
    with _exported(TWOWIRE_JOURNAL=outer_journal):
        for event, subject, detail in dict.fromkeys(entries):
            journal.record("inherited" if event == "skipped" else event, subject, detail)
        total = sum(1 for _ in read_lines(items)) if items and own else 0
    if total and too_many(len(own), total, max_skipped):
        key, reason = next(iter(own.items()))
        limit = f", more than --max-skipped {max_skipped:g} allows" if len(own) < total else ""
        raise InputError(f"skipped {len(own)} of {total}{limit}; see {skipped}. First, {key}: {reason}")
    if not outer_journal:
        _show(name, list(dict.fromkeys(x.subject for x in entries if x.event == "warned")), skipped.parent)
        _show(name, [f"Skipped {key}: {reason}" for key, reason in reasons.items()], skipped)


def _show(name: str, messages: list[str], where: Path) -> None:
    more = [f"... and {len(messages) - WARNINGS_SHOWN} more in {where}"] if len(messages) > WARNINGS_SHOWN else []
    for message in messages[:WARNINGS_SHOWN] + more:
        print(f"WARNING ({name}) {message}", file=sys.stderr)


@contextmanager
def _exported(**variables: str) -> Iterator[None]:
    before = {name: os.environ.get(name, "") for name in variables}
    os.environ.update(variables)
    try:
        yield
    finally:
        os.environ.update(before)
