"""The catalogue of an index: which audio, people and marks there are. All of twowire's SQL is in this module.

The catalogue alone says what an index holds: a sides directory counts only once a transaction names it. One writer at
a time holds the index's lock. A reader holds a transaction, which makes any commit wait, so a directory that a commit
has dropped can be deleted at once. The journal is SQLite's default one, which leaves no copy of a deleted row behind.
"""

import json
import os
import sqlite3
import time
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, Self

from twowire.errors import InputError
from twowire.index import folder as layout
from twowire.index import version1
from twowire.index.hashes import audio_hash, row_hash
from twowire.index.records import (
    SEPARATOR,
    AudioFile,
    AudioOptions,
    Choice,
    File,
    Listed,
    Shard,
    Source,
    StoredCall,
    StoredMark,
)
from twowire.io import locks
from twowire.reports.wording import SKIPPED
from twowire.storage import fingerprints
from twowire.storage.provided import Default, choose_default
from twowire.system import System

VERSION = 3

_PERSON = "person INTEGER NOT NULL REFERENCES people ON DELETE CASCADE"
_MARK = f"{_PERSON}, digest TEXT NOT NULL, confirmed INTEGER NOT NULL, at REAL NOT NULL"
_AUDIO = "name, path, state, digest, options, modified, call, problem"
_AUDIO_TYPES = """name TEXT NOT NULL, path BLOB NOT NULL, state TEXT NOT NULL, digest TEXT NOT NULL,
    options TEXT NOT NULL, modified REAL NOT NULL, call INTEGER, problem TEXT NOT NULL, key TEXT NOT NULL"""
_FILE, _SOURCE = f"{_AUDIO}, added, metadata, day_first, listing, id", f"{_AUDIO}, role, at, person, id"
_CHANNELS = "channels TEXT NOT NULL DEFAULT ''"
_LIST = "(SELECT value FROM json_each(?1))"  # the first parameter, a JSON list

# `records` explains most of the columns.
_TABLES = {
    "settings": "(name TEXT PRIMARY KEY, value TEXT NOT NULL)",
    "shards": "(id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL, checksums TEXT NOT NULL)",
    # `starts` and `note` are the cells of a result, ready for a million rows. `starts` has a line for each side.
    # If the parties have a channel each, `channels` has a word for each side.
    "calls": f"""(id INTEGER PRIMARY KEY AUTOINCREMENT, key TEXT NOT NULL UNIQUE, shard INTEGER NOT NULL,
        starts TEXT NOT NULL, note TEXT NOT NULL, original TEXT NOT NULL, has_fingerprint INTEGER NOT NULL,
        {_CHANNELS})""",
    "files": f"""(id INTEGER PRIMARY KEY, {_AUDIO_TYPES}, added REAL NOT NULL, metadata TEXT NOT NULL,
        day_first INTEGER, listing INTEGER NOT NULL, UNIQUE (name), UNIQUE (path))""",
    # A person is `outdated` from when their sources change until they are enrolled again.
    "people": """(id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE, gender TEXT NOT NULL, ignored INTEGER NOT NULL,
        enrollment TEXT NOT NULL, outdated INTEGER NOT NULL)""",
    "sources": f"(id INTEGER PRIMARY KEY, {_PERSON}, role TEXT NOT NULL, at REAL, {_AUDIO_TYPES})",
    # A mark belongs to the audio, under any name. It is shelved, with its `voice`, while its person's name is used for
    # someone else.
    "marks": f"({_MARK}, UNIQUE (person, digest))",
    "shelved_marks": f"({_MARK}, voice TEXT NOT NULL)",
    # One-way hashes: of forgotten audio, and of each row of a sheet with the audio that it was given to.
    "forgotten": "(hash TEXT PRIMARY KEY) WITHOUT ROWID",
    "used_rows": "(hash TEXT PRIMARY KEY, audio TEXT NOT NULL) WITHOUT ROWID",
    # Calls that are new or have lost a file or a source, and are to be deleted if nothing refers to them.
    "maybe_unused": "(call INTEGER)",
    # The files by each value of their metadata. Triggers keep it up to date.
    "cells": "(heading TEXT, value TEXT, file INTEGER, PRIMARY KEY (heading, value, file)) WITHOUT ROWID",
    # What was worked out from the rest: the archive's model, and under their numbers the people's voices. Anything here
    # can be worked out again, and triggers delete it with what it came from.
    "learnt": "(name TEXT PRIMARY KEY, data BLOB NOT NULL)",
    # The hits that searches have shown, and the folders that results were written to.
    "shown": f"({_PERSON}, digest TEXT NOT NULL, is_yes INTEGER NOT NULL, PRIMARY KEY (person, digest))",
    "results": "(path BLOB PRIMARY KEY, written REAL NOT NULL)",
}
_INDEXES = {
    "calls_by_shard": "calls (shard)",
    "calls_to_fingerprint": "calls (shard) WHERE NOT has_fingerprint",
    "files_by_digest": "files (digest)",
    "files_by_key": "files (key) WHERE call IS NULL",
    "files_by_call": "files (call, problem)",
    "used_rows_by_audio": "used_rows (audio)",
    "sources_by_call": "sources (call)",
    "sources_by_person": "sources (person)",
    "sources_by_digest": "sources (digest)",
    "shown_by_digest": "shown (digest)",
}
# The rows of `cells` for the file in {0}. A value that several rows of a call log gave is split again.
_CELLS = f"""SELECT cell.key, part.value, {{0}}.id FROM {{1}} json_each({{0}}.metadata) AS cell,
    json_each('[' || replace(json_quote(cell.value), '{SEPARATOR}', '","') || ']') AS part WHERE part.value != ''"""
_ADD_CELLS = f"INSERT OR IGNORE INTO cells {_CELLS.format('new', '')}"
_DROP_CELLS = f"DELETE FROM cells WHERE (heading, value, file) IN ({_CELLS.format('old', '')})"
_UNLEARN_PERSON = "DELETE FROM learnt WHERE name = CAST(old.id AS TEXT)"
_USE_TRIGGERS = {
    f"{table}_{event.split()[0].lower()}": f"AFTER {event} ON {table} WHEN old.call IS NOT NULL "
    "BEGIN INSERT INTO maybe_unused VALUES (old.call); END"
    for table in ("files", "sources")
    for event in ("DELETE", "UPDATE OF call")
}
_TRIGGERS = _USE_TRIGGERS | {
    "file_added": f"AFTER INSERT ON files BEGIN {_ADD_CELLS}; END",
    "file_described": f"AFTER UPDATE OF metadata ON files BEGIN {_DROP_CELLS}; {_ADD_CELLS}; END",
    "file_gone": f"AFTER DELETE ON files BEGIN {_DROP_CELLS}; DELETE FROM learnt; END",
    "call_gone": "AFTER DELETE ON calls BEGIN DELETE FROM learnt; END",
    "person_changed": f"AFTER UPDATE ON people BEGIN {_UNLEARN_PERSON}; END",
    "person_gone": f"AFTER DELETE ON people BEGIN {_UNLEARN_PERSON}; END",
}
# Each of these tables is rebuilt from the table of the same name in version 1.
_FROM_VERSION1 = {
    "shards": "id, name, v1_checksums(name, checksums)",
    "calls": "id, key, shard, starts, note, original, 0, ''",
    "files": "id, name, path, state, digest, hearing, modified, call, problem, key, added, metadata, NULL, 0",
    "people": "id, name, gender, ignored, enrollment, 0",
    "sources": """NULL, person, role, CASE WHEN role IN ('own', 'confirmed') THEN
        (SELECT v1_moment(timeline, side) FROM timelines WHERE timelines.call = old_sources.call) END,
        name, path, state, digest, hearing, v1_modified(state), call, problem, v1_key(hearing, digest)""",
    "marks": "person, digest, confirmed, at",
}


class Totals(NamedTuple):
    """How many files there are, are `searched` and have `failed`, and when the `first` and the `last` were added."""

    files: int
    searched: int
    failed: int
    first: float | None
    last: float | None


class Catalogue:
    """An open index. `system` names the one to make it with, or where the one that made it now is.

    A new one is empty, unless it is given a function to `fill` it, which runs before anyone else can see it.
    """

    def __init__(
        self, folder: Path, system: str = "", create: bool = False, fill: Callable[[Self], None] | None = None
    ) -> None:
        self.given = folder if create else layout.find(folder)
        self.folder, self._system_name, self._locked = self.given.absolute(), system, False
        if create:
            if system:
                System(system)  # a wrong name must leave no folder behind
            layout.prepare(folder)
            if not (self.folder / layout.CATALOGUE).exists():
                self._make(Default(system) if system else choose_default(), fill)
        with self._explained():
            self._database = sqlite3.connect(self.folder / layout.CATALOGUE, timeout=0.5, isolation_level=None)
            self._run("PRAGMA secure_delete = ON")
            self._run("PRAGMA temp_store = MEMORY")
            if self._version() < VERSION:
                self._migrate()
            self._run("PRAGMA foreign_keys = ON")
        if create and system and (place := _place_of(system, self.system)) != self.setting("system"):
            with self.changing():
                self.set("system", place)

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
        system.adapt_to(self.setting("system_id"))
        if system.id != self.setting("system_id"):
            raise InputError(
                f"{self.given}: made with another system ({self.setting('system_id')}) than {name}; "
                "steps/change_system.sh moves an index to another"
            )
        return system

    # Sharing the index among processes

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
        """Wait to be the only writer."""
        with ExitStack() as stack, self._explained():
            if not self._locked:
                (self.folder / layout.LOGS).mkdir(0o700, exist_ok=True)
                (self.folder / layout.LOCK).touch(0o600)
                stack.enter_context(locks.holding(self.folder / layout.LOCK, self.given))
                self._locked = True
                stack.callback(setattr, self, "_locked", False)
            yield

    def undo(self) -> None:
        """Take back all that was done since `changing` began, and end it."""
        self._database.rollback()

    def vacuum(self) -> None:
        """Write the file anew, so that no unused corner of a page keeps a deleted row."""
        self._run("VACUUM")

    def require_sound(self) -> None:
        with self.reading():
            if self._value("PRAGMA quick_check(1)") != "ok":
                raise InputError(f"{self.given / layout.CATALOGUE}: damaged; restore it from a copy")

    def copy_into(self, other: "Catalogue") -> None:
        """Replace all that another catalogue holds. It gets no shards."""
        with self.reading():
            self._database.backup(other._database)

    # Settings

    def setting(self, name: str, default: Any = None) -> Any:
        text = self._value("SELECT value FROM settings WHERE name = ?", name)
        return default if text is None else json.loads(text)

    def set(self, name: str, value: object) -> None:
        self._run("REPLACE INTO settings VALUES (?, ?)", name, json.dumps(value))

    def set_system(self, name: str, caveat: str = "") -> None:
        """Call it only when the index has no calls. A `caveat` goes into its reports."""
        self.system, self._system_name = System(name), name
        self.set("caveat", caveat)
        self.set("system_id", self.system.id)
        self.set("system", _place_of(name, self.system))

    # Files

    def files(self) -> Iterator[File]:
        return self._files("true ORDER BY name")

    def file(self, number: int) -> File:
        return next(self._files("id = ?", number))

    def file_named(self, name: str) -> File | None:
        return next(self._files("name = ?", name), None)

    def file_at(self, path: Path) -> File | None:
        return next(self._files("path = ?", os.fsencode(path)), None)

    def files_holding(self, digest: str, limit: int = -1) -> list[File]:
        return list(self._files("digest = ? LIMIT ?", digest, limit))

    def files_with_unusual_names(self) -> Iterator[File]:
        """Those whose names are not plain ASCII."""
        return self._files("name GLOB '*[^ -~]*'")

    def unsearched(self, since: float = 0, listing: int = 0) -> Iterator[File]:
        """Yield, by name, the files that have no call, of those added `since` a time or seen in a `listing`."""
        return self._files("call IS NULL AND added >= ? AND listing >= ? ORDER BY +name", since, listing)

    def totals(self, since: float = 0) -> Totals:
        query = """SELECT count(*), count(call), count(nullif(problem, '')), min(added), max(added) FROM files
            WHERE added >= ?"""
        return Totals(*self._run(query, since).fetchone())

    def count_unsearched(self, since: float) -> int:
        return int(self._value("SELECT count(*) FROM files WHERE call IS NULL AND added >= ?", since))

    def put_file(self, file: File) -> None:
        """Store a new file. It may reuse the id of a file that was deleted."""
        own = file.added, json.dumps(file.metadata), file.day_first, file.listing, file.id, file.key
        self._run(f"INSERT INTO files ({_FILE}, key) VALUES ({', '.join('?' * 14)})", *_cells(file), *own)

    def set_metadata(self, file: File, metadata: Mapping[str, str], day_first: bool | None) -> None:
        self._run("UPDATE files SET metadata = ?, day_first = ? WHERE id = ?", json.dumps(metadata), day_first, file.id)

    def delete_files(self, files: Iterable[File]) -> None:
        self._run(f"DELETE FROM files WHERE id IN {_LIST}", json.dumps([file.id for file in files]))

    def cells_of_files(self, numbers: Sequence[int]) -> Iterator[tuple[str, str, str, str]]:
        """Yield each analysed file's name, start times, note, and metadata as JSON, in the order given."""
        query = """SELECT name, starts, note, metadata FROM json_each(?) CROSS JOIN files ON files.id = value
            CROSS JOIN calls ON calls.id = call"""
        return self._run(query, json.dumps(numbers))

    def files_numbered(self, numbers: Iterable[int]) -> dict[int, File]:
        return {file.id or 0: file for file in self._files(f"id IN {_LIST}", json.dumps(list(numbers)))}

    def files_of_key(self, key: str) -> list[File]:
        return list(self._files("call = (SELECT id FROM calls WHERE key = ?)", key))

    def files_with(self, heading: str, value: str, limit: int = -1) -> list[File]:
        """Return the last files that have a value under a heading of their metadata, perhaps among others."""
        cells = "SELECT file FROM cells WHERE heading = ? AND value = ? ORDER BY file DESC LIMIT ?"
        return list(self._files(f"id IN ({cells}) ORDER BY id DESC", heading, value, limit))

    def values_under(self, heading: str, least_files: int = 1) -> Iterator[str]:
        query = "SELECT value FROM cells WHERE heading = ? GROUP BY value HAVING count(*) >= ?"
        return (value for [value] in self._run(query, heading, least_files))

    # Files and sources alike

    def audio_holding(self, digests: Iterable[str]) -> list[AudioFile]:
        return self._audio(f"digest IN {_LIST}", json.dumps(list(digests)))

    def audio_of_calls(self, calls: Iterable[int]) -> list[AudioFile]:
        return self._audio(f"call IN {_LIST}", json.dumps(list(calls)))

    def audio_below(self, path: Path) -> list[AudioFile]:
        """Return what is at a path, or anywhere below it."""
        stem = os.fsencode(path).rstrip(b"/")
        return self._audio("path = ? OR (path > ? AND path < ?)", stem, stem + b"/", stem + b"0")

    def waiting(self, limit: int = -1) -> list[AudioFile]:
        """Return the first files that wait to be analysed or, if there are none, the first sources."""
        condition = "call IS NULL AND problem = '' ORDER BY id LIMIT ?"
        return list(self._files(condition, limit)) or list(self._sources(condition, limit))

    def settle(self, key: str, problem: str = "") -> None:
        """Link the files and sources that wait under this key to their analysed call, or else record why it failed."""
        values = (call := self.find_call(key)), problem, key
        statement = "UPDATE files INDEXED BY files_by_key SET call = ?, problem = ? WHERE key = ? AND call IS NULL"
        self._run(statement, *values)
        if call:
            query = "SELECT person FROM sources WHERE key = ? AND call IS NULL"
            self._run(f"UPDATE people SET outdated = 1 WHERE id IN ({query})", key)
        self._run("UPDATE sources SET call = ?, problem = ? WHERE key = ? AND call IS NULL", *values)

    def try_again(self) -> None:
        """Let all audio that could not be analysed wait for another attempt."""
        for table in "files", "sources":
            self._run(f"UPDATE {table} SET problem = '' WHERE call IS NULL AND digest != ''")

    def forget_audio(self, digests: Collection[str]) -> None:
        """Delete every row about some audio, and keep only its hash."""
        for table in "files", "sources", "marks", "shelved_marks", "shown":
            self._run(f"DELETE FROM {table} WHERE digest IN {_LIST}", json.dumps(list(digests)))
        self._run("REPLACE INTO forgotten SELECT value FROM json_each(?)", json.dumps([*map(audio_hash, digests)]))

    def is_forgotten(self, digest: str) -> bool:
        return bool(self._value("SELECT 1 FROM forgotten WHERE hash = ?", audio_hash(digest)))

    def readmit(self, digest: str) -> None:
        self._run("DELETE FROM forgotten WHERE hash = ?", audio_hash(digest))

    def claim_row(self, file: File, cells: Mapping[str, str]) -> bool:
        """Assign a spreadsheet row to a file's audio, unless the row belongs to earlier audio at the same path."""
        statement = "INSERT INTO used_rows VALUES (?, ?) ON CONFLICT DO UPDATE SET audio = audio RETURNING audio"
        return bool(self._value(statement, row_hash(file.path, cells), own := audio_hash(file.digest)) == own)

    def hand_down(self, old: str, new: str) -> None:
        """Move the marks and spreadsheet rows from the audio with one digest to the audio with another."""
        for table in "marks", "shelved_marks", "shown":
            self._run(f"UPDATE OR IGNORE {table} SET digest = ? WHERE digest = ?", new, old)
        self._run("UPDATE used_rows SET audio = ? WHERE audio = ?", audio_hash(new), audio_hash(old))

    # Calls and shards

    def shards(self) -> list[Shard]:
        return self._shards("true ORDER BY id")

    def shard(self, number: int) -> Shard:
        return self._shards("id = ?", number)[0]

    def add_shard(self, name: str, checksums: Mapping[str, str]) -> int:
        return int(self._value("INSERT INTO shards VALUES (NULL, ?, ?) RETURNING id", name, json.dumps(checksums)))

    def add_call(
        self, key: str, shard: int, starts: Sequence[str], note: str, original: str, channels: Sequence[int | None]
    ) -> None:
        values = key, shard, "\n".join(starts), note, original, "" if None in channels else " ".join(map(str, channels))
        call = self._value("INSERT INTO calls VALUES (NULL, ?, ?, ?, ?, ?, 0, ?) RETURNING id", *values)
        self._run("INSERT INTO maybe_unused VALUES (?)", call)

    def set_fingerprinted(self, keys: Iterable[str]) -> None:
        self._run(f"UPDATE calls SET has_fingerprint = 1 WHERE key IN {_LIST}", json.dumps(list(keys)))

    def find_call(self, key: str) -> int | None:
        return self._value("SELECT id FROM calls WHERE key = ?", key)

    def calls(self, numbers: Iterable[int]) -> list[StoredCall]:
        """Return calls, with those of one shard together, as the next three methods do."""
        return self._calls(f"id IN {_LIST}", json.dumps(list(numbers)))

    def calls_in(self, shard: int) -> list[StoredCall]:
        return self._calls("shard = ?", shard)

    def calls_without_fingerprint(self) -> list[StoredCall]:
        return self._calls("NOT has_fingerprint")

    def unused_calls(self) -> list[StoredCall]:
        return self._calls("""id IN maybe_unused AND NOT EXISTS (SELECT 1 FROM files WHERE call = calls.id)
            AND NOT EXISTS (SELECT 1 FROM sources WHERE call = calls.id)""")

    def calls_that_have_copies(self) -> list[StoredCall]:
        return self._calls("original != ''")

    def start_times(self, call: int) -> list[str]:
        """Return a cell for each side."""
        return str(self._value("SELECT starts FROM calls WHERE id = ?", call)).split("\n")

    def speakers_and_note(self, call: int) -> tuple[int, str]:
        return len(self.start_times(call)), self._value("SELECT note FROM calls WHERE id = ?", call)

    def searched_in(self, shard: int, since: float, heading: str) -> list[tuple[int, str, int, str, str | None]]:
        """Return, for each of a shard's files that was added `since` a time: its number, its key, its number of sides,
        their channels, and its metadata under a `heading`.
        """
        query = """SELECT files.id, calls.key, length(starts) - length(replace(starts, char(10), '')) + 1, channels,
            CASE WHEN ?3 != '' THEN (SELECT value FROM json_each(metadata) WHERE key = ?3) END
            FROM calls CROSS JOIN files ON call = calls.id WHERE shard = ?1 AND (NOT ?2 OR added >= ?2)"""
        return self._run(query, shard, since, heading).fetchall()

    def latest_with_channels(self, limit: int) -> list[int]:
        """Return the last searched calls whose parties have a channel each."""
        query = "SELECT id FROM calls WHERE channels != '' AND id IN (SELECT call FROM files) ORDER BY id DESC LIMIT ?"
        return [call for [call] in self._run(query, limit)]

    def count_searched_calls(self) -> int:
        """Return a quick count, which may be a little too high."""
        return int(self._value("SELECT min((SELECT count(call) FROM files), (SELECT count(*) FROM calls))"))

    def last_call(self) -> int:
        return int(self._value("SELECT coalesce(max(seq), 0) FROM sqlite_sequence WHERE name = 'calls'"))

    def replace_shard(self, old: int, new: int | None, dropped: Iterable[int]) -> None:
        """Delete some of a shard's calls, and move the rest."""
        self._run(f"DELETE FROM calls WHERE id IN {_LIST}", json.dumps(list(dropped)))
        self._run("UPDATE calls SET shard = ? WHERE shard = ?", new, old)
        self._run("DELETE FROM shards WHERE id = ?", old)

    def lose_shard(self, shard: int) -> None:
        """Delete a shard and its calls. Their files then wait to be analysed, and their people to be enrolled."""
        calls = "(SELECT id FROM calls WHERE shard = ?1)"
        people = f"(SELECT person FROM sources WHERE call IN {calls})"
        self._run(f"UPDATE people SET enrollment = ?2, outdated = 1 WHERE id IN {people}", shard, str(Choice()))
        for table in "files", "sources":
            self._run(f"UPDATE {table} SET call = NULL WHERE call IN {calls}", shard)
        self.replace_shard(shard, None, [call.id for call in self.calls_in(shard)])

    def lose_fingerprints(self, shard: Shard) -> None:
        checksums = {name: value for name, value in shard.checksums.items() if name != fingerprints.FILE}
        self._run("UPDATE shards SET checksums = ? WHERE id = ?", json.dumps(checksums), shard.id)
        self._run("UPDATE calls SET has_fingerprint = 0 WHERE shard = ?", shard.id)

    def clear_maybe_unused(self) -> None:
        if self._value("SELECT 1 FROM maybe_unused"):
            with self.changing():
                self._run("DELETE FROM maybe_unused")

    # People

    def people(self) -> list[Listed]:
        return self._people("true ORDER BY name")

    def person(self, number: int) -> Listed:
        return self._people("id = ?", number)[0]

    def people_to_enrol_again(self) -> list[Listed]:
        """Those who are outdated, or whose confirmed sources are no longer the searched calls that are confirmed."""
        have = "SELECT person, call FROM sources WHERE role = 'confirmed'"
        want = "SELECT person, call FROM marks CROSS JOIN files USING (digest) WHERE confirmed AND call"
        differing = " OR ".join(f"id IN (SELECT person FROM ({a} EXCEPT {b}))" for a, b in ((have, want), (want, have)))
        return self._people(f"outdated OR {differing}")

    def people_using(self, digests: Iterable[str]) -> list[Listed]:
        """Those who are enrolled from some audio, or have marks on it."""
        rows = " UNION ".join(f"SELECT person FROM {table} WHERE digest IN {_LIST}" for table in ("sources", "marks"))
        return self._people(f"id IN ({rows}) ORDER BY name", json.dumps(list(digests)))

    def put_person(self, name: str, gender: str, ignored: bool) -> int:
        """Add a person, or change one. Someone who is ignored stays so."""
        statement = """INSERT INTO people VALUES (NULL, ?, ?, ?, ?, 0) ON CONFLICT (name)
            DO UPDATE SET gender = excluded.gender, ignored = max(ignored, excluded.ignored) RETURNING id"""
        return int(self._value(statement, name, gender, ignored, str(Choice())))

    def set_choice(self, person: int, choice: Choice) -> None:
        self._run("UPDATE people SET enrollment = ?, outdated = 0 WHERE id = ?", str(choice), person)

    def delete_person(self, person: int) -> None:
        self._run("DELETE FROM people WHERE id = ?", person)

    def sources(self, person: int | None = None) -> list[Source]:
        """Return one person's, or everyone's."""
        condition, values = ("true", ()) if person is None else ("person = ?", (person,))
        return list(self._sources(f"{condition} ORDER BY name, path", *values))

    def put_source(self, source: Source) -> None:
        """Store a new source, or replace the one with its id."""
        own = source.role, source.at, source.person, source.id, source.key
        self._run(f"REPLACE INTO sources ({_SOURCE}, key) VALUES ({', '.join('?' * 13)})", *_cells(source), *own)

    def delete_sources(self, sources: Iterable[Source]) -> None:
        self._run(f"DELETE FROM sources WHERE id IN {_LIST}", json.dumps([source.id for source in sources]))

    # Marks

    def marks(self, person: int | None = None) -> list[StoredMark]:
        """Return the marks of one person, or of everyone, on each analysed file of their audio; the latest first."""
        query = """SELECT person, id, call, confirmed, at FROM marks CROSS JOIN files USING (digest)
            WHERE call AND (?1 IS NULL OR person = ?1) ORDER BY marks.rowid DESC, call"""
        return [StoredMark(*row) for row in self._run(query, person)]

    def count_marks(self, person: int, confirmed: bool) -> int:
        return int(self._value("SELECT count(*) FROM marks WHERE person = ? AND confirmed = ?", person, confirmed))

    def put_mark(self, person: int, digest: str, confirmed: bool, at: float) -> None:
        self._run("REPLACE INTO marks VALUES (?, ?, ?, ?)", person, digest, confirmed, at)

    def delete_mark(self, person: int, digest: str) -> None:
        self._run("DELETE FROM marks WHERE person = ? AND digest = ?", person, digest)

    def delete_marks_without_file(self) -> None:
        for table in "marks", "shelved_marks", "shown":
            self._run(f"DELETE FROM {table} WHERE NOT EXISTS (SELECT 1 FROM files WHERE digest = {table}.digest)")

    def shelve_marks(self, person: int, voice: str) -> int:
        """Put a person's marks aside as those of a voice, and return how many there were."""
        self._run("INSERT INTO shelved_marks SELECT *, ? FROM marks WHERE person = ? ORDER BY rowid", voice, person)
        return self._run("DELETE FROM marks WHERE person = ?", person).rowcount

    def shelved_voices(self, person: int) -> list[str]:
        query = "SELECT voice FROM shelved_marks WHERE person = ? GROUP BY voice ORDER BY max(rowid)"
        return [voice for [voice] in self._run(query, person)]

    def restore_marks(self, person: int, voice: str) -> None:
        shelf = "FROM shelved_marks WHERE person = ? AND voice = ?"
        self._run(f"REPLACE INTO marks SELECT person, digest, confirmed, at {shelf} ORDER BY rowid", person, voice)
        self._run(f"DELETE {shelf}", person, voice)

    # What was learnt, shown and written

    def learnt(self, name: str) -> bytes | None:
        return self._value("SELECT data FROM learnt WHERE name = ?", name)

    def learnt_names(self) -> frozenset[str]:
        return frozenset(name for [name] in self._run("SELECT name FROM learnt"))

    def put_learnt(self, name: str, data: bytes) -> None:
        self._run("REPLACE INTO learnt VALUES (?, ?)", name, data)

    def unlearn(self) -> None:
        self._run("DELETE FROM learnt")

    def shown(self) -> dict[tuple[int, int], bool]:
        """Return, by person and file, whether a hit that was shown was a `yes`."""
        query = "SELECT person, id, is_yes FROM shown CROSS JOIN files USING (digest)"
        return {(person, file): bool(is_yes) for person, file, is_yes in self._run(query)}

    def note_shown(self, hits: Sequence[tuple[int, int, bool]]) -> None:
        """Take each hit's person, its file, and whether it is a `yes`."""
        statement = """INSERT INTO shown SELECT people.id, digest, json_extract(value, '$[2]') FROM json_each(?)
            CROSS JOIN people ON people.id = json_extract(value, '$[0]')
            CROSS JOIN files ON files.id = json_extract(value, '$[1]')
            WHERE true ON CONFLICT DO UPDATE SET is_yes = max(is_yes, excluded.is_yes)"""
        self._note(statement, json.dumps(hits))

    def result_folders(self) -> list[tuple[Path, float]]:
        """Return each one, and each shared page, with when it was last written to."""
        return [(Path(os.fsdecode(path)), when) for path, when in self._run("SELECT * FROM results ORDER BY path")]

    def note_results(self, folder: Path) -> None:
        self._note("REPLACE INTO results VALUES (?, ?)", os.fsencode(folder.resolve()), time.time())

    def _note(self, statement: str, *values: object) -> None:
        """Store a reader's small record without waiting for the writer's lock. In a read-only index, do nothing."""
        if os.access(self.folder / layout.CATALOGUE, os.W_OK):
            with self._transaction("BEGIN EXCLUSIVE"):
                self._run(statement, *values)

    # Rows as records

    def _files(self, condition: str, *values: object) -> Iterator[File]:
        for row in self._run(f"SELECT {_FILE} FROM files WHERE {condition}", *values):
            added, metadata, day_first, listing, number = row[8:]
            yield File(
                *_fields(row),
                added,
                json.loads(metadata),
                None if day_first is None else bool(day_first),
                listing,
                number,
            )

    def _sources(self, condition: str, *values: object) -> Iterator[Source]:
        for row in self._run(f"SELECT {_SOURCE} FROM sources WHERE {condition}", *values):
            yield Source(*_fields(row), *row[8:])

    def _audio(self, condition: str, *values: object) -> list[AudioFile]:
        return [*self._files(condition, *values), *self._sources(condition, *values)]

    def _shards(self, condition: str, *values: object) -> list[Shard]:
        rows = self._run(f"SELECT id, name, checksums FROM shards WHERE {condition}", *values)
        return [Shard(number, self.folder / layout.SHARDS / name, json.loads(sums)) for number, name, sums in rows]

    def _calls(self, condition: str, *values: object) -> list[StoredCall]:
        query = f"SELECT id, key, shard, original FROM calls WHERE {condition} ORDER BY +shard, id"
        return [StoredCall(*row) for row in self._run(query, *values)]

    def _people(self, condition: str, *values: object) -> list[Listed]:
        rows = self._run(f"SELECT id, name, gender, ignored, enrollment FROM people WHERE {condition}", *values)
        return [Listed(n, name, gender, bool(ignored), Choice.parse(text)) for n, name, gender, ignored, text in rows]

    # The file itself

    def _version(self) -> int:
        version = self._value("PRAGMA user_version")
        if version > VERSION:
            raise InputError(f"{self.given}: format version {version} needs a newer twowire")
        if not version:
            raise InputError(
                f"{self.given / layout.CATALOGUE}: empty, so the index's people, marks and metadata are missing; "
                "restore it from a copy, or index into a new folder"
            )
        return int(version)

    def _make(self, system: Default, fill: Callable[[Self], None] | None) -> None:
        """A catalogue gets its name only when it is whole, so an empty one always means damage."""
        with self.writing():
            if (self.folder / layout.CATALOGUE).exists():  # another run was first
                return
            (draft := self.folder / layout.LOGS / layout.CATALOGUE).unlink(missing_ok=True)
            draft.touch(0o600)
            with closing(sqlite3.connect(draft, isolation_level=None)) as self._database:
                self._run("PRAGMA journal_mode = MEMORY")
                self._run("PRAGMA secure_delete = ON")
                with self.changing():
                    self._create_tables()
                    self._create_indexes()
                    self.set_system(*system)
                if fill:
                    fill(self)
            draft.rename(self.folder / layout.CATALOGUE)

    def _create_tables(self) -> None:
        for name, columns in _TABLES.items():
            self._run(f"CREATE TABLE IF NOT EXISTS {name} {columns}")
        self._run(f"PRAGMA user_version = {VERSION}")

    def _create_indexes(self) -> None:
        for name, columns in _INDEXES.items():
            self._run(f"CREATE INDEX IF NOT EXISTS {name} ON {columns}")
        for name, action in _TRIGGERS.items():
            self._run(f"CREATE TRIGGER IF NOT EXISTS {name} {action}")

    def _migrate(self) -> None:
        """Bring an earlier version up to date: on the disk or, if that cannot be written, in memory."""
        with ExitStack() as stack:
            if os.access(self.folder / layout.CATALOGUE, os.W_OK):
                stack.enter_context(self.writing())
            else:
                with closing(self._database) as stored:
                    self._database = sqlite3.connect(":memory:", isolation_level=None)
                    stored.backup(self._database)
            with self._transaction("BEGIN EXCLUSIVE"):
                if (version := self._version()) == VERSION:  # another run was first
                    return
                if version == 1:
                    self._convert_version1()
                else:
                    self._run(f"ALTER TABLE calls ADD {_CHANNELS}")
                self._create_tables()
                self._create_indexes()
                self._run(f"INSERT OR IGNORE INTO cells {_CELLS.format('files', 'files,')}")
                self._run("UPDATE calls SET note = replace(note, 'recordings left out at', ?)", SKIPPED)
                self.set("results_known_from", time.time())

    def _convert_version1(self) -> None:
        define, shards = self._database.create_function, self.folder / layout.SHARDS
        define("v1_checksums", 2, lambda name, stored: version1.checksums(shards / name, stored))
        define("v1_key", 2, lambda options, digest: AudioOptions.parse(options).key(digest))
        define("v1_modified", 1, version1.modified)
        define("v1_moment", 2, version1.moment)
        for name in _USE_TRIGGERS:
            self._run(f"DROP TRIGGER {name}")
        for name in _FROM_VERSION1:
            self._run(f"ALTER TABLE {name} RENAME TO old_{name}")
        self._run("ALTER TABLE loose RENAME TO maybe_unused")
        self._create_tables()
        for name, columns in _FROM_VERSION1.items():
            self._run(f"INSERT INTO {name} SELECT {columns} FROM old_{name} ORDER BY rowid")
        query = "SELECT timeline FROM timelines WHERE call = ?"
        for person, enrollment in self._run("SELECT id, enrollment FROM people").fetchall():
            self.set_choice(person, version1.choice(enrollment, lambda call: self._value(query, call)))
        for file in self._files("metadata != '{}'"):
            self.claim_row(file, file.metadata)
        for name in "timelines", "troubled", *(f"old_{name}" for name in _FROM_VERSION1):
            self._run(f"DROP TABLE {name}")
        self._run("DELETE FROM settings WHERE name IN ('adding', 'made_with')")

    def _run(self, statement: str, *values: object) -> sqlite3.Cursor:
        """SQLite's own wait for a lock cannot be interrupted, so it is short, and is repeated."""
        has_waited = False
        while True:
            try:
                return self._database.execute(statement, values)
            except sqlite3.OperationalError as error:
                if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                    raise
            if not has_waited:
                # SQLite reports a file system without locks as merely busy.
                locks.require_support(self.folder / layout.LOCK, self.given)
                locks.announce_wait(self.given)
                has_waited = True

    def _value(self, query: str, *values: object) -> Any:
        """Return the first column of a query's first row, or None."""
        row = self._run(query, *values).fetchone()
        return row and row[0]

    @contextmanager
    def _transaction(self, *opening: str) -> Iterator[None]:
        if self._database.in_transaction:
            yield
            return
        with self._explained(), self._database:
            for statement in opening:
                self._run(statement)
            yield

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.ProgrammingError, sqlite3.IntegrityError):
            raise
        except sqlite3.DatabaseError as error:
            locks.require_support(self.folder / layout.LOCK, self.given)
            raise InputError(f"{self.folder / layout.CATALOGUE}: {error}") from error


def _place_of(name: str, system: System) -> str:
    """A provided system is kept by its name, and any other by where it now is."""
    return str(system.path.absolute()) if system.path == Path(name) else name


def _cells(audio: AudioFile) -> tuple[object, ...]:
    path, options = os.fsencode(audio.path), str(audio.options)
    return audio.name, path, audio.state, audio.digest, options, audio.modified, audio.call, audio.problem


def _fields(row: Sequence[Any]) -> tuple[str, Path, str, str, AudioOptions, float, int | None, str]:
    name, path, state, digest, options, modified, call, problem = row[:8]
    return name, Path(os.fsdecode(path)), state, digest, AudioOptions.parse(options), modified, call, problem
