"""What an index's readers note: where they wrote results, and which alerts they have been shown."""

import json
import os
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from twowire.index.catalogue.database import LIST, Database
from twowire.index.catalogue.hashes import Alert

DEFAULT_READER = "default"
_TABLES = {
    "results": """(path BLOB, name TEXT, first REAL NOT NULL, last REAL NOT NULL, owner BLOB NOT NULL,
        PRIMARY KEY (path, name))""",
    "shown": """(reader TEXT, subject TEXT, audio TEXT, is_sure INTEGER NOT NULL, sheet BLOB NOT NULL,
        PRIMARY KEY (reader, subject, audio))""",
}


class Written(NamedTuple):
    """The file `name` in the folder at `path`, which the index at `owner` wrote between a `first` time and a `last`.

    With no name it stands for all of the folder, or is a shared page.
    """

    path: Path
    name: str
    first: float
    last: float
    owner: Path


class Readers:
    """A small SQLite file, whose transactions are all short. In a read-only index, notes are not kept."""

    def __init__(self, path: Path, given: Path, is_writable: bool) -> None:
        if is_writable and not path.exists():
            path.touch(0o600)
        self._database = Database(path if path.exists() else Path(":memory:"), given)
        if not is_writable:
            self._database.move_to_memory()
        with self._database.explained():
            for name, columns in _TABLES.items():
                self._database.run(f"CREATE TABLE IF NOT EXISTS {name} {columns}")

    def close(self) -> None:
        self._database.connection.close()

    def results(self) -> list[Written]:
        rows = self._database.run("SELECT * FROM results ORDER BY path, name").fetchall()
        return [Written(_path(path), name, first, last, _path(owner)) for path, name, first, last, owner in rows]

    def note(self, written: Written, replaces: bool = True) -> None:
        """Unless it `replaces` the file for certain, what was written there earlier may still be there."""
        statement = """INSERT INTO results VALUES (?1, ?2, ?3, ?4, ?5) ON CONFLICT (path, name)
            DO UPDATE SET first = iif(?6, ?3, min(first, ?3)), last = max(last, ?4), owner = ?5"""
        path, *rest, owner = written
        with self._database.changing():
            self._database.run(statement, os.fsencode(path), *rest, os.fsencode(owner), replaces)

    def shown(self, reader: str) -> dict[Alert, tuple[bool, Path]]:
        """Return whether each alert that a reader has had was sure, and the sheet that first showed it so."""
        rows = self._database.run("SELECT subject, audio, is_sure, sheet FROM shown WHERE reader = ?", reader)
        return {Alert(subject, audio): (bool(is_sure), _path(sheet)) for subject, audio, is_sure, sheet in rows}

    def note_shown(self, reader: str, alerts: Iterable[tuple[Alert, bool]], sheet: Path) -> None:
        statement = """INSERT INTO shown VALUES (?, ?, ?, ?, ?) ON CONFLICT (reader, subject, audio)
            DO UPDATE SET is_sure = 1, sheet = excluded.sheet WHERE excluded.is_sure > is_sure"""
        with self._database.changing():
            for alert, is_sure in alerts:
                self._database.run(statement, reader, *alert, is_sure, os.fsencode(sheet))

    def release(self, sheet: Path, reader: str) -> None:
        """Note that what a reader was shown in a sheet has been taken away with it."""
        with self._database.changing():
            self._database.run(
                "UPDATE shown SET sheet = x'' WHERE reader = ? AND sheet = ?", reader, os.fsencode(sheet)
            )

    def forget(self, subjects: Iterable[str], audio: Iterable[str]) -> None:
        """Take the two halves of alerts."""
        with self._database.changing():
            for column, hashes in ("subject", subjects), ("audio", audio):
                self._database.run(f"DELETE FROM shown WHERE {column} IN {LIST}", json.dumps(list(hashes)))
        self._database.run("VACUUM")

    def take_over(self, other: "Readers", old: Path, new: Path) -> None:
        """Add the notes of the index at `old`, for the one at `new` that succeeds it."""
        for written in other.results():
            self.note(written._replace(owner=new) if written.owner == old else written, replaces=False)
        with self._database.changing():
            for row in other._database.run("SELECT * FROM shown").fetchall():
                self._database.run("INSERT OR IGNORE INTO shown VALUES (?, ?, ?, ?, ?)", *row)


def _path(stored: bytes) -> Path:
    return Path(os.fsdecode(stored))
