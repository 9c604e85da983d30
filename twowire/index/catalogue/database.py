"""The connection to the catalogue's SQLite file: statements, transactions, and waiting for other processes."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext
from pathlib import Path
from typing import Any

from twowire.errors import InputError
from twowire.index.folder import CATALOGUE, LOCK, READ_LOCK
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
            self.run("PRAGMA cache_spill = 30000")  # pages; a change that spills to the file shuts readers out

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

    @contextmanager
    def reading(self) -> Iterator[None]:
        if self.connection.in_transaction:
            yield
            return
        with self.readers(alone=False), self.explained(), self.connection:
            self.run("BEGIN")
            self.run("SELECT count(*) FROM sqlite_master")
            yield

    @contextmanager
    def changing(self) -> Iterator[None]:
        """SQLite keeps new readers out while a commit waits for an old one. So the wait comes before the commit."""
        if self.connection.in_transaction:
            yield
            return
        with self.explained(), self.connection:
            self.run("BEGIN IMMEDIATE")
            yield
            if self.connection.in_transaction:
                with self.readers(alone=True):
                    self.run("COMMIT")

    def readers(self, alone: bool) -> AbstractContextManager[None]:
        """Count as one of the catalogue's readers, or wait until there is none."""
        if self.path != self.folder / CATALOGUE or not self.is_writable:
            return nullcontext()
        return locks.among_readers(self.folder / READ_LOCK, self._given, alone)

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
