"""The connection to the catalogue's SQLite file: statements, transactions, and waiting for other processes."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from twowire.errors import InputError
from twowire.index.folder import LOCK
from twowire.io import locks

LIST = "(SELECT value FROM json_each(?1))"  # the first parameter, a JSON list


class Database:
    """The file at `path`, of the index that the user `given` names. Deleted rows are overwritten."""

    def __init__(self, path: Path, given: Path) -> None:
        self.path, self.folder, self._given = path, given.absolute(), given
        with self.explained():
            self.connection = sqlite3.connect(path, timeout=0.5, isolation_level=None)
            self.run("PRAGMA secure_delete = ON")
            self.run("PRAGMA temp_store = MEMORY")

    @property
    def is_writable(self) -> bool:
        return os.access(self.path, os.W_OK)

    def move_to_memory(self) -> None:
        """Go on with a copy, which can be changed though the file cannot."""
        with closing(self.connection) as stored:
            self.connection = sqlite3.connect(":memory:", isolation_level=None)
            stored.backup(self.connection)

    def run(self, statement: str, *values: object) -> sqlite3.Cursor:
        """SQLite's own wait for a lock cannot be interrupted, so it is short, and is repeated."""
        has_waited = False
        while True:
            try:
                return self.connection.execute(statement, values)
            except sqlite3.OperationalError as error:
                if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                    raise
            if not has_waited:
                # SQLite reports a file system without locks as merely busy.
                locks.require_support(self.folder / LOCK, self._given)
                locks.announce_wait(self._given)
                has_waited = True

    def value(self, query: str, *values: object) -> Any:
        """Return the first column of a query's first row, or None."""
        row = self.run(query, *values).fetchone()
        return row and row[0]

    def note(self, statement: str, *values: object) -> None:
        """Store a reader's small record without waiting for the writer's lock. In a read-only index, do nothing."""
        if self.is_writable:
            with self.transaction("BEGIN EXCLUSIVE"):
                self.run(statement, *values)

    @contextmanager
    def transaction(self, *opening: str) -> Iterator[None]:
        if self.connection.in_transaction:
            yield
            return
        with self.explained(), self.connection:
            for statement in opening:
                self.run(statement)
            yield

    @contextmanager
    def explained(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.ProgrammingError, sqlite3.IntegrityError):
            raise
        except sqlite3.DatabaseError as error:
            locks.require_support(self.folder / LOCK, self._given)
            raise InputError(f"{self.path}: {error}") from error


class Table:
    """The queries about one subject."""

    def __init__(self, database: Database) -> None:
        self._database, self._run, self._value = database, database.run, database.value
