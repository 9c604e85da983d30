"""The SQLite catalogue of an index, and the rules by which processes share it.

The catalogue alone says what an index holds: a sides directory counts only once a transaction names it. One writer at
a time holds `log/lock`. A reader holds a transaction, which no commit can pass, so a directory that a commit has
dropped can be deleted at once. The journal is SQLite's default one, which leaves no copy of a deleted row behind.
"""

import fcntl
import json
import os
import re
import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

from twowire.errors import InputError
from twowire.io.log import log
from twowire.system import System

FILE, VERSION = "catalogue.sqlite", 1

_SCHEMA = """
CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE shards (id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL, checksums TEXT NOT NULL);
-- A call is one analysis, shared by all files with its key. `place` is its line in the shard's reco2side, and `starts`
-- has a line for each side. Calls that are copies in another coding have the key of one of them as their `original`.
CREATE TABLE calls (id INTEGER PRIMARY KEY AUTOINCREMENT, key TEXT NOT NULL UNIQUE, shard INTEGER NOT NULL,
    place INTEGER NOT NULL, starts TEXT NOT NULL, note TEXT NOT NULL, original TEXT NOT NULL);
CREATE INDEX calls_by_shard ON calls (shard);
CREATE TABLE timelines (call INTEGER PRIMARY KEY REFERENCES calls ON DELETE CASCADE, timeline TEXT NOT NULL);
-- The files that are searched. One with neither a call nor a problem is waiting to be analysed.
CREATE TABLE files (id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE, path BLOB NOT NULL UNIQUE, state TEXT NOT NULL,
    digest TEXT NOT NULL, hearing TEXT NOT NULL, key TEXT NOT NULL, call INTEGER, problem TEXT NOT NULL,
    added REAL NOT NULL, modified REAL NOT NULL, metadata TEXT NOT NULL DEFAULT '{}');
CREATE INDEX files_by_digest ON files (digest);
CREATE INDEX files_by_key ON files (key) WHERE call IS NULL;
CREATE INDEX files_by_call ON files (call, problem);
CREATE TABLE people (id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE, gender TEXT NOT NULL, ignored INTEGER NOT NULL,
    enrollment TEXT NOT NULL DEFAULT '{}');
-- The files from which people are enrolled. `side` is the person's, where the user said which.
CREATE TABLE sources (person INTEGER NOT NULL REFERENCES people ON DELETE CASCADE, role TEXT NOT NULL,
    name TEXT NOT NULL, path BLOB NOT NULL, state TEXT NOT NULL, digest TEXT NOT NULL, hearing TEXT NOT NULL,
    call INTEGER, side INTEGER, problem TEXT NOT NULL, UNIQUE (person, role, path));
CREATE INDEX sources_by_call ON sources (call);
-- A mark belongs to the audio, under any name. `at` is a second at which the marked voice speaks alone.
CREATE TABLE marks (person INTEGER NOT NULL REFERENCES people ON DELETE CASCADE, digest TEXT NOT NULL,
    confirmed INTEGER NOT NULL, at REAL NOT NULL, UNIQUE (person, digest));
-- One-way hashes of forgotten audio, which keep it from being added again by accident.
CREATE TABLE forgotten (hash TEXT PRIMARY KEY) WITHOUT ROWID;
-- While a folder is being added: those of its files that had no call when it began.
CREATE TABLE troubled (file INTEGER, is_audio INTEGER);
-- Calls that have lost a file or a source, and are to be deleted if that was their last.
CREATE TABLE loose (call INTEGER)
"""
_TRIGGERS = [
    f"CREATE TRIGGER {table}_{event.split()[0].lower()} AFTER {event} ON {table} WHEN old.call IS NOT {now} "
    "BEGIN INSERT INTO loose VALUES (old.call); END"
    for table in ("files", "sources")
    for event, now in (("DELETE", "NULL"), ("UPDATE OF call", "coalesce(new.call, 0) AND old.call"))
]


def make_folder(folder: Path) -> None:
    """Make an index's folder, for its owner only. One that holds anything but an index is refused."""
    if re.search(r"[\n\ud800-\udfff]", str(folder.absolute())):
        raise InputError(f"{folder}: Kaldi's tables cannot hold a path with a line break, or one that is not UTF-8")
    if not (folder / FILE).exists():
        if folder.is_dir() and any(path.name != "log" for path in folder.iterdir()):
            raise InputError(f"{folder}: not an index, and not empty; name a new folder")
        folder.mkdir(0o700, parents=True, exist_ok=True)
        folder.chmod(0o700)
        (folder / FILE).touch(0o600)


class Catalogue:
    """An open index. `system` names the one to make it with, or where the one that made it now is."""

    def __init__(self, folder: Path, system: str = "", create: bool = False) -> None:
        self.given, self.folder, self._system_name, self._locked = folder, folder.absolute(), system, False
        if create:
            if system:
                System(system)  # a wrong name must leave no folder behind
            make_folder(folder)
        elif not (folder / FILE).exists():
            raise InputError(f"{folder}: not an index; steps/index_calls.sh makes one")
        with self._explained():
            self._database = sqlite3.connect(folder / FILE, timeout=0.5, isolation_level=None)
        self._database.row_factory = sqlite3.Row
        with self.reading():
            version = self.value("PRAGMA user_version")
        self.run("PRAGMA secure_delete = ON")
        self.run("PRAGMA foreign_keys = ON")
        self.run("PRAGMA temp_store = MEMORY")
        if version > VERSION:
            raise InputError(f"{folder}: format version {version} needs a newer twowire")
        if not version and not create:
            raise InputError(f"{folder}: an empty index; steps/index_calls.sh adds calls")
        if not version:
            self._set_up()
        if create and (system or not version):
            self._note_system()

    def close(self) -> None:
        self._database.close()

    @cached_property
    def system(self) -> System:
        name = self._system_name or self.setting("system")
        try:
            system = System(name)
        except InputError as error:
            advice = "" if self._system_name else "; if the index's system has moved, index any folder with --system"
            raise InputError(f"{error}{advice}") from error
        if system.id != self.setting("system_id"):
            raise InputError(f"{self.folder}: made with another system ({self.setting('system_id')}) than {name}")
        return system

    def run(self, statement: str, *values: object) -> sqlite3.Cursor:
        """SQLite's own wait for a lock cannot be interrupted, so it is short, and is repeated."""
        while True:
            try:
                return self._database.execute(statement, values)
            except sqlite3.OperationalError as error:
                if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                    raise

    def value(self, query: str, *values: object) -> Any:
        """Return the first column of a query's first row, or None."""
        row = self.run(query, *values).fetchone()
        return row and row[0]

    def setting(self, name: str, default: Any = None) -> Any:
        text = self.value("SELECT value FROM settings WHERE name = ?", name)
        return default if text is None else json.loads(text)

    def set(self, name: str, value: object) -> None:
        self.run("REPLACE INTO settings VALUES (?, ?)", name, json.dumps(value))

    @contextmanager
    def reading(self) -> Iterator[None]:
        """See one state of the index throughout. A writer goes on analysing, but waits to commit."""
        with self._transaction("BEGIN", "SELECT count(*) FROM sqlite_master"):
            yield

    @contextmanager
    def changing(self) -> Iterator[None]:
        """Make changes that happen whole or not at all."""
        with self.writing(), self._transaction("BEGIN EXCLUSIVE"):
            yield

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Wait to be the only writer, unless the step that runs this process already is."""
        logs = self.folder.resolve() / "log"
        with ExitStack() as stack, self._explained():
            if not self._locked and f"<{logs}>" not in os.environ.get("TWOWIRE_LOCKS", ""):
                logs.mkdir(0o700, exist_ok=True)
                (logs / "lock").touch(0o600)
                lock = stack.enter_context(open(logs / "lock", "a"))
                try:
                    fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                except BlockingIOError:
                    log(f"Waiting for another run to finish with {self.folder}")
                    fcntl.flock(lock, fcntl.LOCK_EX)
                self._locked = True
                stack.callback(setattr, self, "_locked", False)
            yield

    def vacuum(self) -> None:
        """Write the file anew, so that no unused corner of a page keeps a deleted row."""
        self.run("VACUUM")

    def _set_up(self) -> None:
        name = self._system_name = self._system_name or "starter"
        with self.changing():
            if not self.value("PRAGMA user_version"):
                for statement in (*_SCHEMA.split(";\n"), *_TRIGGERS, f"PRAGMA user_version = {VERSION}"):
                    self.run(statement)
                self.set("system_id", System(name).id)
                self.set("system", name)

    def _note_system(self) -> None:
        """Keep a provided system by its name, and any other by where it now is."""
        name = self._system_name
        place = str(self.system.path.absolute()) if self.system.path == Path(name) else name
        if place != self.setting("system"):
            with self.changing():
                self.set("system", place)

    @contextmanager
    def _transaction(self, *opening: str) -> Iterator[None]:
        if self._database.in_transaction:
            yield
            return
        with self._explained(), self._database:
            for statement in opening:
                self.run(statement)
            yield

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.ProgrammingError, sqlite3.IntegrityError):
            raise
        except sqlite3.DatabaseError as error:
            raise InputError(f"{self.folder / FILE}: {error}") from error
