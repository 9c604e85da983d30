"""The audio files: those that are searched, with their metadata, and those that people are enrolled from."""

import json
import math
import os
import time
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from twowire.diarization.fingerprints import LEAST_PEAKS
from twowire.index.catalogue.database import LIST, Database, Table
from twowire.index.catalogue.hashes import audio_hash, row_hash, sound_hash
from twowire.index.catalogue.records import (
    AudioFile,
    AudioOptions,
    EnrollmentFile,
    SearchedFile,
)
from twowire.types import Array

_COLUMNS = "name, path, state, digest, options, modified, call, problem"
_FILE, _SOURCE = f"{_COLUMNS}, added, metadata, day_first, listing, id", f"{_COLUMNS}, role, at, person, id"


class Totals(NamedTuple):
    """How many files there are, are `searched` and have `failed`, and when the `first` and the `last` were added."""

    files: int
    searched: int
    failed: int
    first: float | None
    last: float | None


class Files(Table):
    def all(self) -> Iterator[SearchedFile]:
        return _files(self._database, "true ORDER BY name")

    def numbered(self, number: int) -> SearchedFile:
        return next(_files(self._database, "id = ?", number))

    def named(self, name: str) -> SearchedFile | None:
        return next(_files(self._database, "name = ?", name), None)

    def at(self, path: Path) -> SearchedFile | None:
        return next(_files(self._database, "path = ?", os.fsencode(path)), None)

    def holding(self, digest: str, limit: int = -1) -> list[SearchedFile]:
        return list(_files(self._database, "digest = ? LIMIT ?", digest, limit))

    def with_unusual_names(self) -> Iterator[SearchedFile]:
        """Those whose names are not plain ASCII."""
        return _files(self._database, "name GLOB '*[^ -~]*'")

    def by_number(self, numbers: Iterable[int]) -> dict[int, SearchedFile]:
        return {file.id or 0: file for file in _files(self._database, f"id IN {LIST}", json.dumps(list(numbers)))}

    def of_key(self, key: str) -> list[SearchedFile]:
        return list(_files(self._database, "call = (SELECT id FROM calls WHERE key = ?)", key))

    def having(self, heading: str, value: str, limit: int = -1) -> list[SearchedFile]:
        """Return the last files that have a value under a heading of their metadata, perhaps among others."""
        cells = "SELECT file FROM cells WHERE heading = ? AND value = ? ORDER BY file DESC LIMIT ?"
        return list(_files(self._database, f"id IN ({cells}) ORDER BY id DESC", heading, value, limit))

    def added_since(self, moment: float) -> Iterator[SearchedFile]:
        return _files(self._database, "added >= ?", moment)

    def latest(self, limit: int) -> list[SearchedFile]:
        """Return the last files that were analysed, the last first."""
        return list(_files(self._database, "+call IS NOT NULL ORDER BY id DESC LIMIT ?", limit))

    def unsearched(self, since: float = 0, listing: int = 0) -> Iterator[SearchedFile]:
        """Yield, by name, the files that have no call, of those added `since` a time or seen in a `listing`."""
        return _files(self._database, "call IS NULL AND added >= ? AND listing >= ? ORDER BY +name", since, listing)

    def count_unsearched(self, since: float) -> int:
        return int(self._value("SELECT count(*) FROM files WHERE call IS NULL AND added >= ?", since))

    def totals(self, since: float = 0) -> Totals:
        query = """SELECT count(*), count(call), count(nullif(problem, '')), min(added), max(added) FROM files
            WHERE added >= ?"""
        return Totals(*self._run(query, since).fetchone())

    def values_under(self, heading: str, least_files: int = 1) -> Iterator[str]:
        query = "SELECT value FROM cells WHERE heading = ? GROUP BY value HAVING count(*) >= ?"
        return (value for [value] in self._run(query, heading, least_files))

    def result_cells(self, numbers: Sequence[int]) -> Iterator[tuple[str, str, str, str, str]]:
        """Yield each analysed file's name, digest, start times, note, and metadata as JSON, in the order given."""
        query = """SELECT name, digest, starts, note, metadata FROM json_each(?) CROSS JOIN files ON files.id = value
            CROSS JOIN calls ON calls.id = call"""
        return self._run(query, json.dumps(numbers))

    def put(self, file: SearchedFile) -> None:
        """Store a new file. It may reuse the id of a file that was deleted."""
        own = file.added, json.dumps(file.metadata), file.day_first, file.listing, file.id, file.key
        self._run(f"INSERT INTO files ({_FILE}, key) VALUES ({', '.join('?' * 14)})", *_cells(file), *own)

    def set_metadata(self, file: SearchedFile, metadata: Mapping[str, str], day_first: bool | None) -> None:
        self._run("UPDATE files SET metadata = ?, day_first = ? WHERE id = ?", json.dumps(metadata), day_first, file.id)

    def claim_row(self, file: SearchedFile, cells: Mapping[str, str]) -> bool:
        """Assign a spreadsheet row to a file's audio, unless the row belongs to earlier audio at the same path."""
        row, own = row_hash(file.path, cells), audio_hash(file.digest)
        self._run("INSERT OR IGNORE INTO used_rows VALUES (?, ?)", row, own)
        return bool(self._value("SELECT audio FROM used_rows WHERE hash = ?", row) == own)

    def delete(self, files: Iterable[SearchedFile]) -> None:
        self._run(f"DELETE FROM files WHERE id IN {LIST}", json.dumps([file.id for file in files]))

    def of_calls(self, calls: Iterable[int]) -> Iterator[SearchedFile]:
        return _files(self._database, f"call IN {LIST}", json.dumps(list(calls)))


class Sources(Table):
    """The files that people are enrolled from."""

    def of(self, person: int | None = None) -> list[EnrollmentFile]:
        """Return one person's, or everyone's."""
        condition, values = ("true", ()) if person is None else ("person = ?", (person,))
        return list(_sources(self._database, f"{condition} ORDER BY name, path", *values))

    def put(self, source: EnrollmentFile) -> None:
        """Store a new source, or replace the one with its id."""
        own = source.role, source.at, source.person, source.id, source.key
        self._run(f"REPLACE INTO sources ({_SOURCE}, key) VALUES ({', '.join('?' * 13)})", *_cells(source), *own)

    def delete(self, sources: Iterable[EnrollmentFile]) -> None:
        self._run(f"DELETE FROM sources WHERE id IN {LIST}", json.dumps([source.id for source in sources]))


class Audio(Table):
    """Searched files and sources alike."""

    def holding(self, digests: Iterable[str]) -> list[AudioFile]:
        return self._select(f"digest IN {LIST}", json.dumps(list(digests)))

    def of_calls(self, calls: Iterable[int]) -> list[AudioFile]:
        return self._select(f"call IN {LIST}", json.dumps(list(calls)))

    def below(self, path: Path) -> list[AudioFile]:
        """Return what is at a path, or anywhere below it."""
        stem = os.fsencode(path).rstrip(b"/")
        return self._select("path = ? OR (path > ? AND path < ?)", stem, stem + b"/", stem + b"0")

    def waiting(self, limit: int = -1) -> list[AudioFile]:
        """Return the first files that wait to be analysed or, if there are none, the first sources."""
        condition = "call IS NULL AND problem = '' ORDER BY id LIMIT ?"
        return list(_files(self._database, condition, limit)) or list(_sources(self._database, condition, limit))

    def settle(self, key: str, problem: str = "") -> None:
        """Link the files and sources that wait under this key to their analysed call, or else record why it failed."""
        values = (call := self._value("SELECT id FROM calls WHERE key = ?", key)), problem, key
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

    def forget(self, digests: Collection[str]) -> None:
        """Delete every row about some audio, and keep only its hash."""
        for table in "files", "sources", "marks", "verdicts", "former":
            self._run(f"DELETE FROM {table} WHERE digest IN {LIST}", json.dumps(list(digests)))
        self._run(f"DELETE FROM verdicts WHERE other != '' AND other IN {LIST}", json.dumps(list(digests)))
        self._run("REPLACE INTO forgotten SELECT value FROM json_each(?)", json.dumps([*map(audio_hash, digests)]))

    def forget_sound(self, fingerprint: Array) -> None:
        if len(fingerprint) >= LEAST_PEAKS:
            self._run("REPLACE INTO forgotten VALUES (?)", sound_hash(fingerprint))

    def is_forgotten(self, audio: str | Array) -> bool:
        """Take a file's digest, or the fingerprint of its sound."""
        return bool(self._value("SELECT 1 FROM forgotten WHERE hash = ?", _hash(audio)))

    def readmit(self, audio: str | Array) -> None:
        self._run("DELETE FROM forgotten WHERE hash = ?", _hash(audio))

    def pass_marks_on(self, old: str, new: str) -> None:
        """Move the marks and spreadsheet rows from the audio with one digest to the audio with another."""
        for table in "marks", "verdicts", "former", "events":
            self._run(f"UPDATE OR IGNORE {table} SET digest = ? WHERE digest = ?", new, old)
        self._run("UPDATE verdicts SET other = ? WHERE other = ? AND other != ''", new, old)
        self._run("UPDATE used_rows SET audio = ? WHERE audio = ?", audio_hash(new), audio_hash(old))

    def _select(self, condition: str, *values: object) -> list[AudioFile]:
        return [*_files(self._database, condition, *values), *_sources(self._database, condition, *values)]


class Name(NamedTuple):
    """What results called some audio from one time until another, and the `digest` that they knew it by."""

    name: str
    digest: str
    since: float
    until: float


class FormerNames(Table):
    """The names and digests that files had before they were renamed or saved again."""

    def add(self, old: SearchedFile, digest: str) -> None:
        """Take a file as it was until now, and the `digest` that it has from now on."""
        since = self.of(replace(old, digest=digest))[-1].since
        self._run(
            "INSERT INTO former VALUES (?, ?, ?, ?, ?, ?)", old.id, digest, old.name, old.digest, since, time.time()
        )

    def of(self, file: SearchedFile) -> list[Name]:
        """Return all a file's names, today's last."""
        query = "SELECT name, old_digest, since, until FROM former WHERE digest = ? AND file = ? ORDER BY until"
        names = [Name(*row) for row in self._run(query, file.digest, file.id)]
        return [*names, Name(file.name, file.digest, names[-1].until if names else file.added, math.inf)]

    def first_digest(self, digest: str) -> str:
        """Return the digest with which some audio came into the index."""
        return self._value("SELECT old_digest FROM former WHERE digest = ? ORDER BY until", digest) or digest


def _hash(audio: str | Array) -> str:
    return audio_hash(audio) if isinstance(audio, str) else sound_hash(audio)


def _files(database: Database, condition: str, *values: object) -> Iterator[SearchedFile]:
    for row in database.run(f"SELECT {_FILE} FROM files WHERE {condition}", *values):
        added, metadata, day_first, listing, number = row[8:]
        yield SearchedFile(
            *_fields(row),
            added,
            json.loads(metadata),
            None if day_first is None else bool(day_first),
            listing,
            number,
        )


def _sources(database: Database, condition: str, *values: object) -> Iterator[EnrollmentFile]:
    for row in database.run(f"SELECT {_SOURCE} FROM sources WHERE {condition}", *values):
        yield EnrollmentFile(*_fields(row), *row[8:])


def _cells(audio: AudioFile) -> tuple[object, ...]:
    path, options = os.fsencode(audio.path), str(audio.options)
    return audio.name, path, audio.state, audio.digest, options, audio.modified, audio.call, audio.problem


def _fields(row: Sequence[Any]) -> tuple[str, Path, str, str, AudioOptions, float, int | None, str]:
    name, path, state, digest, options, modified, call, problem = row[:8]
    return name, Path(os.fsdecode(path)), state, digest, AudioOptions.parse(options), modified, call, problem
