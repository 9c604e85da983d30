"""Bringing a catalogue of an earlier format version up to date. Versions 1 and 3 were released."""

import os
import time
from pathlib import Path

from twowire.index import folder as layout
from twowire.index.catalogue import schema, version1
from twowire.index.catalogue.database import Database
from twowire.index.catalogue.files import Files
from twowire.index.catalogue.hashes import Alert
from twowire.index.catalogue.notes import Settings
from twowire.index.catalogue.people import People
from twowire.index.catalogue.readers import DEFAULT_READER, Readers, Written
from twowire.index.catalogue.records import EARLIER_TARGET, AudioOptions
from twowire.reports.wording import SKIPPED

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


def migrate(database: Database, version: int, readers: Readers) -> None:
    """Call it within a transaction."""
    if version == 1:
        _from_version1(database)
    else:
        _move_notes(database, readers)
        _from_version3(database)
    database.run(f"PRAGMA user_version = {schema.VERSION}")


def _move_notes(database: Database, readers: Readers) -> None:
    """Version 3 kept the readers' notes in the catalogue, and had one reader."""
    for path, written in database.run("SELECT * FROM results").fetchall():
        readers.note(Written(Path(os.fsdecode(path)), "", 0, written, database.folder.resolve()))
    shown = database.run("SELECT name, digest, is_yes FROM shown JOIN people ON id = person").fetchall()
    readers.note_shown(DEFAULT_READER, [(Alert.of("person", *hit), is_yes) for *hit, is_yes in shown], Path())
    for table in "results", "shown":
        database.run(f"DROP TABLE {table}")


def _from_version3(database: Database) -> None:
    """A folder search kept the marks for earlier voices in a table of their own. Each voice becomes a person."""
    query = """SELECT voice, gender FROM shelved_marks JOIN people ON id = person
        GROUP BY voice ORDER BY max(shelved_marks.rowid)"""
    for voice, gender in database.run(query).fetchall():
        person = People(database).put(EARLIER_TARGET + voice, gender, False)
        marks = "SELECT ?, digest, confirmed, at FROM shelved_marks WHERE voice = ? ORDER BY rowid"
        database.run(f"REPLACE INTO marks {marks}", person, voice)
    database.run("DROP TABLE shelved_marks")
    database.run("DELETE FROM learnt")
    schema.create_tables(database)
    schema.create_indexes(database)
    _drop_speed_notes(database)


def _drop_speed_notes(database: Database) -> None:
    """Version 3 said of many sound calls that their speed looked wrong."""
    poor, wrong = "poor audio, in which a voice may be missed: ", "its speed looks wrong"
    for text in f"{wrong}, ", f", {wrong}", f"{poor}{wrong}. ", f"{poor}{wrong}":
        database.run("UPDATE calls SET note = replace(note, ?1, '') WHERE instr(note, ?1)", text)


def _from_version1(database: Database) -> None:
    define, shards = database.connection.create_function, database.folder / layout.SHARDS
    define("v1_checksums", 2, lambda name, stored: version1.checksums(shards / name, stored))
    define("v1_key", 2, lambda options, digest: AudioOptions.parse(options).key(digest))
    define("v1_modified", 1, version1.modified)
    define("v1_moment", 2, version1.moment)
    for name in schema.USE_TRIGGERS:
        database.run(f"DROP TRIGGER {name}")
    for name in _FROM_VERSION1:
        database.run(f"ALTER TABLE {name} RENAME TO old_{name}")
    database.run("ALTER TABLE loose RENAME TO maybe_unused")
    schema.create_tables(database)
    for name, columns in _FROM_VERSION1.items():
        database.run(f"INSERT INTO {name} SELECT {columns} FROM old_{name} ORDER BY rowid")
    query = "SELECT timeline FROM timelines WHERE call = ?"
    for person, enrollment in database.run("SELECT id, enrollment FROM people").fetchall():
        People(database).set_choice(person, version1.choice(enrollment, lambda call: database.value(query, call)))
    for file in [each for each in Files(database).all() if each.metadata]:
        Files(database).claim_row(file, file.metadata)
    for name in "timelines", "troubled", *(f"old_{name}" for name in _FROM_VERSION1):
        database.run(f"DROP TABLE {name}")
    database.run("DELETE FROM settings WHERE name IN ('adding', 'made_with')")
    schema.create_indexes(database)
    database.run(schema.FILL_CELLS)
    database.run("UPDATE calls SET note = replace(note, 'recordings left out at', ?)", SKIPPED)
    Settings(database).set("results_known_from", time.time())
