"""The catalogue's tables. `records` explains most of their columns."""

from twowire.index.catalogue.database import Database
from twowire.index.catalogue.records import SEPARATOR

VERSION = 4
_PERSON = "person INTEGER NOT NULL REFERENCES people ON DELETE CASCADE"
_AUDIO_TYPES = """name TEXT NOT NULL, path BLOB NOT NULL, state TEXT NOT NULL, digest TEXT NOT NULL,
    options TEXT NOT NULL, modified REAL NOT NULL, call INTEGER, problem TEXT NOT NULL, key TEXT NOT NULL"""
_TABLES = {
    "settings": "(name TEXT PRIMARY KEY, value TEXT NOT NULL)",
    "shards": "(id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL, checksums TEXT NOT NULL)",
    # `starts` and `note` are the cells of a result, ready for a million rows. `starts` has a line for each side.
    # If the parties have a channel each, `channels` has a word for each side.
    "calls": """(id INTEGER PRIMARY KEY AUTOINCREMENT, key TEXT NOT NULL UNIQUE, shard INTEGER NOT NULL,
        starts TEXT NOT NULL, note TEXT NOT NULL, original TEXT NOT NULL, has_fingerprint INTEGER NOT NULL,
        channels TEXT NOT NULL DEFAULT '')""",
    "files": f"""(id INTEGER PRIMARY KEY, {_AUDIO_TYPES}, added REAL NOT NULL, metadata TEXT NOT NULL,
        day_first INTEGER, listing INTEGER NOT NULL, UNIQUE (name), UNIQUE (path))""",
    # A person is `outdated` from when their sources change until they are enrolled again.
    "people": """(id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE, gender TEXT NOT NULL, ignored INTEGER NOT NULL,
        enrollment TEXT NOT NULL, outdated INTEGER NOT NULL)""",
    "sources": f"(id INTEGER PRIMARY KEY, {_PERSON}, role TEXT NOT NULL, at REAL, {_AUDIO_TYPES})",
    # A mark belongs to the audio, under any name.
    "marks": f"""({_PERSON}, digest TEXT NOT NULL, confirmed INTEGER NOT NULL, at REAL NOT NULL,
        UNIQUE (person, digest))""",
    # The marks on an `account`'s callers or, without one, on the members of a linked voice. Each has a row without an
    # `other`, and one for each other call in which that account's or that voice's speaker was heard.
    "verdicts": """(account TEXT NOT NULL, digest TEXT NOT NULL, confirmed INTEGER NOT NULL, at REAL,
        other TEXT NOT NULL, other_at REAL)""",
    # One-way hashes: of forgotten files and their sound, and of each row of a sheet with its audio.
    "forgotten": "(hash TEXT PRIMARY KEY) WITHOUT ROWID",
    "used_rows": "(hash TEXT PRIMARY KEY, audio TEXT NOT NULL) WITHOUT ROWID",
    # Calls that are new or have lost a file or a source, and are to be deleted if nothing refers to them.
    "maybe_unused": "(call INTEGER)",
    # Calls that play back an earlier one, and those that are yet to be compared with their account's others.
    "replays": "(call INTEGER, original INTEGER, start REAL, stop REAL, PRIMARY KEY (call, original)) WITHOUT ROWID",
    "to_compare": "(call INTEGER PRIMARY KEY)",
    # The files by each value of their metadata. Triggers keep it up to date.
    "cells": "(heading TEXT, value TEXT, file INTEGER, PRIMARY KEY (heading, value, file)) WITHOUT ROWID",
    # What was worked out from the rest: the archive's model and scale, and under their numbers the people's voices.
    # Anything here can be worked out again, and triggers delete it with what it came from.
    "learnt": "(name TEXT PRIMARY KEY, data BLOB NOT NULL)",
    # What a file was called, and what its digest then was, from one time to another. `digest` is today's.
    "former": """(file INTEGER NOT NULL, digest TEXT NOT NULL, name TEXT NOT NULL, old_digest TEXT NOT NULL,
        since REAL NOT NULL, until REAL NOT NULL)""",
    "events": """(id INTEGER PRIMARY KEY AUTOINCREMENT, time REAL NOT NULL, user TEXT NOT NULL, action TEXT NOT NULL,
        person TEXT NOT NULL, account TEXT NOT NULL, digest TEXT NOT NULL, detail TEXT NOT NULL, reason TEXT NOT NULL,
        reviewer TEXT NOT NULL, comment TEXT NOT NULL, made REAL NOT NULL, release TEXT NOT NULL,
        system TEXT NOT NULL)""",
    "opt_outs": "(heading TEXT, value TEXT, since REAL NOT NULL, PRIMARY KEY (heading, value))",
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
    "former_by_digest": "former (digest)",
    "verdicts_by_digest": "verdicts (digest)",
    "events_by_digest": "events (digest)",
}
# The rows of `cells` for the file in {0}. A value that several rows of a call log gave is split again.
_CELLS = f"""SELECT cell.key, part.value, {{0}}.id FROM {{1}} json_each({{0}}.metadata) AS cell,
    json_each('[' || replace(json_quote(cell.value), '{SEPARATOR}', '","') || ']') AS part WHERE part.value != ''"""
_ADD_CELLS = f"INSERT OR IGNORE INTO cells {_CELLS.format('new', '')}"
_DROP_CELLS = f"DELETE FROM cells WHERE (heading, value, file) IN ({_CELLS.format('old', '')})"
_UNLEARN_PERSON = "DELETE FROM learnt WHERE name = CAST(old.id AS TEXT) OR name LIKE 'scale %'"
USE_TRIGGERS = {
    f"{table}_{event.split()[0].lower()}": f"AFTER {event} ON {table} WHEN old.call IS NOT NULL "
    "BEGIN INSERT INTO maybe_unused VALUES (old.call); END"
    for table in ("files", "sources")
    for event in ("DELETE", "UPDATE OF call")
}
_TRIGGERS = USE_TRIGGERS | {
    "file_added": f"AFTER INSERT ON files BEGIN {_ADD_CELLS}; END",
    "file_described": f"AFTER UPDATE OF metadata ON files BEGIN {_DROP_CELLS}; {_ADD_CELLS}; END",
    "file_gone": f"AFTER DELETE ON files BEGIN {_DROP_CELLS}; DELETE FROM learnt; END",
    "call_gone": "AFTER DELETE ON calls BEGIN DELETE FROM learnt; END",
    "replay_gone": "AFTER DELETE ON calls BEGIN DELETE FROM replays WHERE old.id IN (call, original); END",
    "call_described": """AFTER UPDATE OF call, metadata ON files
        WHEN new.call IS NOT NULL AND new.metadata != '{}'
        AND (new.call IS NOT old.call OR new.metadata != old.metadata)
        BEGIN INSERT OR IGNORE INTO to_compare VALUES (new.call); END""",
    "person_changed": f"AFTER UPDATE ON people BEGIN {_UNLEARN_PERSON}; END",
    **{
        f"{table}_{event.lower()}": f"AFTER {event} ON {table} BEGIN DELETE FROM learnt WHERE name LIKE 'scale %'; END"
        for table in ("marks", "verdicts")
        for event in ("INSERT", "DELETE")
    },
    "person_gone": f"AFTER DELETE ON people BEGIN {_UNLEARN_PERSON}; END",
}
FILL_CELLS = f"INSERT OR IGNORE INTO cells {_CELLS.format('files', 'files,')}"


def create_tables(database: Database) -> None:
    for name, columns in _TABLES.items():
        database.run(f"CREATE TABLE IF NOT EXISTS {name} {columns}")
    database.run(f"PRAGMA user_version = {VERSION}")


def create_indexes(database: Database) -> None:
    for name, columns in _INDEXES.items():
        database.run(f"CREATE INDEX IF NOT EXISTS {name} ON {columns}")
    for name, action in _TRIGGERS.items():
        database.run(f"CREATE TRIGGER IF NOT EXISTS {name} {action}")
