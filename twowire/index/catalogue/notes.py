"""What an index notes beside its calls and people: its settings, what it has learnt, and what it has shown."""

import json
import os
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from twowire.index.catalogue.database import Table


class Settings(Table):
    def get(self, name: str, default: Any = None) -> Any:
        text = self._value("SELECT value FROM settings WHERE name = ?", name)
        return default if text is None else json.loads(text)

    def set(self, name: str, value: object) -> None:
        self._run("REPLACE INTO settings VALUES (?, ?)", name, json.dumps(value))


class Learnt(Table):
    """What was worked out from the rest, and can be worked out again."""

    def get(self, name: str) -> bytes | None:
        return self._value("SELECT data FROM learnt WHERE name = ?", name)

    def names(self) -> frozenset[str]:
        return frozenset(name for [name] in self._run("SELECT name FROM learnt"))

    def put(self, name: str, data: bytes) -> None:
        self._run("REPLACE INTO learnt VALUES (?, ?)", name, data)

    def clear(self) -> None:
        self._run("DELETE FROM learnt")


class Results(Table):
    def shown(self) -> dict[tuple[int, int], bool]:
        """Return, by person and file, whether a hit that was shown was a `yes`."""
        query = "SELECT person, id, is_yes FROM shown CROSS JOIN files USING (digest)"
        return {(person, file): bool(is_yes) for person, file, is_yes in self._run(query)}

    def note_shown(self, hits: Sequence[tuple[int, int, bool]]) -> None:
        """Take each hit's person, its file, and whether it is a `yes`."""
        statement = """INSERT INTO shown SELECT people.id, digest, json_extract(value, '$[2]') FROM json_each(?)
            CROSS JOIN people ON people.id = json_extract(value, '$[0]')
            CROSS JOIN files ON files.id = json_extract(value, '$[1]')
            WHERE true ON CONFLICT (person, digest) DO UPDATE SET is_yes = max(is_yes, excluded.is_yes)"""
        self._database.note(statement, json.dumps(hits))

    def folders(self) -> list[tuple[Path, float]]:
        """Return each one, and each shared page, with when it was last written to."""
        return [(Path(os.fsdecode(path)), when) for path, when in self._run("SELECT * FROM results ORDER BY path")]

    def note_folder(self, folder: Path) -> None:
        self._database.note("REPLACE INTO results VALUES (?, ?)", os.fsencode(folder.resolve()), time.time())
