"""What an index notes beside its calls and people: its settings, and what it has learnt."""

import json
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
