"""Who changed the index, when and why; and who has asked not to be in it."""

import json
import re
import time
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from twowire.index.catalogue.database import LIST, Table

FORGOTTEN = "(forgotten)"


class Event(NamedTuple):
    """A mark has the `digest` of its audio, and the time at which it was `made`, if its sheet gave that."""

    time: float
    user: str
    action: str
    person: str = ""
    account: str = ""
    digest: str = ""
    detail: str = ""
    reason: str = ""
    reviewer: str = ""
    comment: str = ""
    made: float = 0
    release: str = ""
    system: str = ""


class Events(Table):
    def add(self, event: Event) -> None:
        self._run(f"INSERT INTO events VALUES (NULL, {', '.join('?' * len(event))})", *event)

    def all(self) -> Iterator[Event]:
        return self._select("true")

    def about(self, digest: str) -> list[Event]:
        return list(self._select("digest = ?", digest))

    def marks(self) -> list[Event]:
        return list(self._select("digest NOT IN ('', ?)", FORGOTTEN))

    def has_made(self, made: float) -> bool:
        return bool(self._value("SELECT 1 FROM events WHERE made = ? AND digest = ''", made))

    def last(self) -> int:
        return int(self._value("SELECT coalesce(max(id), 0) FROM events"))

    def forget(self, digests: Collection[str], people: Collection[str], words: Iterable[str]) -> None:
        """Keep that things were done, but not to which audio or person; and take some `words` out of all free text."""
        blank = "reason = '', comment = ''"
        statement = f"UPDATE events SET digest = ?2, account = '', {blank} WHERE digest IN {LIST}"
        self._run(statement, json.dumps(list(digests)), FORGOTTEN)
        self._run(f"UPDATE events SET person = ?2, {blank} WHERE person IN {LIST}", json.dumps(list(people)), FORGOTTEN)
        texts = self._run("SELECT id, reason, comment FROM events WHERE reason || comment != ''").fetchall()
        words = sorted({*filter(None, words), *people}, key=len, reverse=True)
        for number, *cells in texts:
            self._run(
                "UPDATE events SET reason = ?, comment = ? WHERE id = ?", *(_without(x, words) for x in cells), number
            )

    def _select(self, condition: str, *values: object) -> Iterator[Event]:
        rows = self._run(f"SELECT {', '.join(Event._fields)} FROM events WHERE {condition} ORDER BY id", *values)
        return map(Event._make, rows)


def _without(text: str, words: Iterable[str]) -> str:
    lower = text.lower()
    for word in (word for word in words if word.lower() in lower):
        text = re.sub(rf"(?<!\w){re.escape(word)}(?!\w)", FORGOTTEN, text, flags=re.IGNORECASE)
    return text


class OptOut(NamedTuple):
    column: str
    value: str
    since: float


class OptOuts(Table):
    def all(self) -> list[OptOut]:
        return [OptOut(*row) for row in self._run("SELECT * FROM opt_outs ORDER BY since")]

    def put(self, heading: str, value: str) -> None:
        self._run("INSERT OR IGNORE INTO opt_outs VALUES (?, ?, ?)", heading, value, time.time())

    def delete(self, opt_out: OptOut) -> None:
        self._run("DELETE FROM opt_outs WHERE heading = ? AND value = ?", *opt_out[:2])
