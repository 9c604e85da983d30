"""The people on the list, and the analyst's marks."""

import json
from collections.abc import Iterable

from twowire.index.catalogue.database import LIST, Table
from twowire.index.catalogue.records import (
    Choice,
    Listed,
    StoredMark,
    StoredVerdict,
)


class People(Table):
    def all(self) -> list[Listed]:
        return self._select("true ORDER BY name")

    def numbered(self, number: int) -> Listed:
        return self._select("id = ?", number)[0]

    def has_sought(self) -> bool:
        """Whether anyone can be searched for."""
        return any(person.choice.voices and not person.ignored for person in self.all())

    def to_enrol_again(self) -> list[Listed]:
        """Those who are outdated, or whose confirmed sources are no longer the searched calls that are confirmed.

        Nobody is enrolled from marks alone.
        """
        have = "SELECT person, call FROM sources WHERE role = 'confirmed'"
        want = "SELECT person, call FROM marks CROSS JOIN files USING (digest) WHERE confirmed AND call"
        differing = " OR ".join(f"id IN (SELECT person FROM ({a} EXCEPT {b}))" for a, b in ((have, want), (want, have)))
        return self._select(f"id IN (SELECT person FROM sources) AND (outdated OR {differing})")

    def using(self, digests: Iterable[str]) -> list[Listed]:
        """Those who are enrolled from some audio, or have marks on it."""
        rows = " UNION ".join(f"SELECT person FROM {table} WHERE digest IN {LIST}" for table in ("sources", "marks"))
        return self._select(f"id IN ({rows}) ORDER BY name", json.dumps(list(digests)))

    def put(self, name: str, gender: str, ignored: bool) -> int:
        """Add a person, or change one. Someone who is ignored stays so."""
        statement = """INSERT INTO people VALUES (NULL, ?, ?, ?, ?, 0) ON CONFLICT (name)
            DO UPDATE SET gender = excluded.gender, ignored = max(ignored, excluded.ignored)"""
        self._run(statement, name, gender, ignored, str(Choice()))
        return int(self._value("SELECT id FROM people WHERE name = ?", name))

    def set_choice(self, person: int, choice: Choice) -> None:
        self._run("UPDATE people SET enrollment = ?, outdated = 0 WHERE id = ?", str(choice), person)

    def delete(self, person: int) -> None:
        self._run("DELETE FROM people WHERE id = ?", person)

    def _select(self, condition: str, *values: object) -> list[Listed]:
        rows = self._run(f"SELECT id, name, gender, ignored, enrollment FROM people WHERE {condition}", *values)
        return [Listed(n, name, gender, bool(ignored), Choice.parse(text)) for n, name, gender, ignored, text in rows]


class Marks(Table):
    def of(self, person: int | None = None) -> list[StoredMark]:
        """Return the marks of one person, or of everyone, on each analysed file of their audio; the latest first."""
        query = """SELECT person, id, call, confirmed, at FROM marks CROSS JOIN files USING (digest)
            WHERE call AND (?1 IS NULL OR person = ?1) ORDER BY marks.rowid DESC, call"""
        return [StoredMark(*row) for row in self._run(query, person)]

    def count(self, person: int, confirmed: bool) -> int:
        return int(self._value("SELECT count(*) FROM marks WHERE person = ? AND confirmed = ?", person, confirmed))

    def put(self, person: int, digest: str, confirmed: bool, at: float) -> None:
        self._run("REPLACE INTO marks VALUES (?, ?, ?, ?)", person, digest, confirmed, at)

    def delete(self, person: int, digest: str) -> None:
        self._run("DELETE FROM marks WHERE person = ? AND digest = ?", person, digest)

    def delete_without_file(self) -> None:
        for table in "marks", "verdicts", "former":
            self._run(f"DELETE FROM {table} WHERE NOT EXISTS (SELECT 1 FROM files WHERE digest = {table}.digest)")
        self._run("DELETE FROM verdicts WHERE other != '' AND NOT EXISTS (SELECT 1 FROM files WHERE digest = other)")

    def move(self, person: int, to: int) -> int:
        """Give one person's marks to another, and return how many there were."""
        statement = "REPLACE INTO marks SELECT ?, digest, confirmed, at FROM marks WHERE person = ? ORDER BY rowid"
        self._run(statement, to, person)
        return self._run("DELETE FROM marks WHERE person = ?", person).rowcount


class Verdicts(Table):
    """The marks for accounts, and for linked voices, whose `account` is empty."""

    def of(self, account: str | None = None) -> list[StoredVerdict]:
        query = """SELECT account, id, call, confirmed, at,
            (SELECT max(call) FROM files WHERE digest = other AND other != ''), other_at
            FROM verdicts CROSS JOIN files USING (digest) WHERE call AND (?1 IS NULL OR account = ?1)"""
        return [StoredVerdict(*row) for row in self._run(query, account)]

    def put(
        self, account: str, digest: str, confirmed: bool | None, at: float | None, others: Iterable[tuple[str, float]]
    ) -> None:
        """Replace a mark, or take it back if `confirmed` is None. Each voice of a call may have its own."""
        self._run(
            "DELETE FROM verdicts WHERE account = ?1 AND digest = ?2 AND (?1 != '' OR at = ?3)", account, digest, at
        )
        for other in () if confirmed is None else (("", None), *others):
            self._run("INSERT INTO verdicts VALUES (?, ?, ?, ?, ?, ?)", account, digest, confirmed, at, *other)
