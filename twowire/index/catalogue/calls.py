"""The analysed calls, and the shards that hold them."""

import json
from collections.abc import Iterable, Mapping, Sequence

from twowire.index import folder as layout
from twowire.index.catalogue.database import LIST, Table
from twowire.index.catalogue.records import (
    Choice,
    Shard,
    StoredCall,
)
from twowire.storage import fingerprints


class Calls(Table):
    def find(self, key: str) -> int | None:
        return self._value("SELECT id FROM calls WHERE key = ?", key)

    def numbered(self, numbers: Iterable[int]) -> list[StoredCall]:
        """Return calls, with those of one shard together, as the next four methods do."""
        return self._select(f"id IN {LIST}", json.dumps(list(numbers)))

    def in_shard(self, shard: int) -> list[StoredCall]:
        return self._select("shard = ?", shard)

    def without_fingerprint(self) -> list[StoredCall]:
        return self._select("NOT has_fingerprint")

    def with_copies(self) -> list[StoredCall]:
        return self._select("original != ''")

    def unused(self) -> list[StoredCall]:
        return self._select("""id IN maybe_unused AND NOT EXISTS (SELECT 1 FROM files WHERE call = calls.id)
            AND NOT EXISTS (SELECT 1 FROM sources WHERE call = calls.id)""")

    def start_times(self, call: int) -> list[str]:
        """Return a cell for each side."""
        return str(self._value("SELECT starts FROM calls WHERE id = ?", call)).split("\n")

    def speakers_and_note(self, call: int) -> tuple[int, str]:
        return len(self.start_times(call)), self._value("SELECT note FROM calls WHERE id = ?", call)

    def latest_with_channels(self, limit: int) -> list[int]:
        """Return the last searched calls whose parties have a channel each."""
        query = "SELECT id FROM calls WHERE channels != '' AND id IN (SELECT call FROM files) ORDER BY id DESC LIMIT ?"
        return [call for [call] in self._run(query, limit)]

    def latest_with_three_sides(self, among: int) -> list[int]:
        """Return those of so many last searched calls that have three or more sides."""
        query = """SELECT id FROM (SELECT id, starts FROM calls ORDER BY id DESC LIMIT ?)
            WHERE starts LIKE '%' || char(10) || '%' || char(10) || '%' AND id IN (SELECT call FROM files)"""
        return [call for [call] in self._run(query, among)]

    def added_since(self, time: float) -> list[int]:
        return [call for [call] in self._run("SELECT call FROM files WHERE added >= ? AND call IS NOT NULL", time)]

    def count_searched(self) -> int:
        """Return a quick count, which may be a little too high."""
        return int(self._value("SELECT min((SELECT count(call) FROM files), (SELECT count(*) FROM calls))"))

    def last(self) -> int:
        return int(self._value("SELECT coalesce(max(seq), 0) FROM sqlite_sequence WHERE name = 'calls'"))

    def add(
        self, key: str, shard: int, starts: Sequence[str], note: str, original: str, channels: Sequence[int | None]
    ) -> None:
        values = key, shard, "\n".join(starts), note, original, "" if None in channels else " ".join(map(str, channels))
        call = self._run("INSERT INTO calls VALUES (NULL, ?, ?, ?, ?, ?, 0, ?)", *values).lastrowid
        self._run("INSERT INTO maybe_unused VALUES (?)", call)

    def set_fingerprinted(self, keys: Iterable[str]) -> None:
        self._run(f"UPDATE calls SET has_fingerprint = 1 WHERE key IN {LIST}", json.dumps(list(keys)))

    def _select(self, condition: str, *values: object) -> list[StoredCall]:
        query = f"SELECT id, key, shard, original FROM calls WHERE {condition} ORDER BY +shard, id"
        return [StoredCall(*row) for row in self._run(query, *values)]

    def searched_in(self, shard: int, since: float, heading: str) -> list[tuple[int, int, str | None]]:
        """Return the number, the call and the metadata under a `heading` of a shard's files added `since` a time."""
        query = """SELECT files.id, call,
            CASE WHEN ?3 != '' THEN (SELECT value FROM json_each(metadata) WHERE key = ?3) END
            FROM calls CROSS JOIN files ON call = calls.id WHERE shard = ?1 AND (NOT ?2 OR added >= ?2)"""
        return self._run(query, shard, since, heading).fetchall()

    def layout_of(self, shard: int) -> list[tuple[int, str, str, str, str]]:
        """Return each of a shard's calls in order: its number, key, sides' start times and channels, and original."""
        query = "SELECT id, key, starts, channels, original FROM calls WHERE shard = ? ORDER BY id"
        return self._run(query, shard).fetchall()

    def may_have_unused(self) -> bool:
        return bool(self._value("SELECT 1 FROM maybe_unused"))

    def clear_maybe_unused(self) -> None:
        self._run("DELETE FROM maybe_unused")


class Replays(Table):
    """The stretches of calls that play back an earlier call of their account."""

    def waiting(self) -> list[int]:
        """Return the calls that are new, or newly described, and are yet to be compared."""
        return [call for [call] in self._run("SELECT call FROM to_compare")]

    def settle(self, found: Iterable[tuple[int, int, float, float]]) -> None:
        """Take each replay's call, the call that it plays, and the seconds from and to which it does."""
        for row in found:
            self._run("REPLACE INTO replays VALUES (?, ?, ?, ?)", *row)
        self._run("DELETE FROM to_compare")

    def by_file(self) -> list[tuple[int, str, float, float]]:
        """Return the number of each file that has a replay, the name of the file that it plays, and the seconds."""
        query = """SELECT id, (SELECT min(name) FROM files WHERE call = original) AS played, start, stop
            FROM replays JOIN files USING (call) WHERE played IS NOT NULL ORDER BY start"""
        return self._run(query).fetchall()


class Shards(Table):
    def all(self) -> list[Shard]:
        return self._select("true ORDER BY id")

    def numbered(self, number: int) -> Shard:
        return self._select("id = ?", number)[0]

    def add(self, name: str, checksums: Mapping[str, str]) -> int:
        return self._run("INSERT INTO shards VALUES (NULL, ?, ?)", name, json.dumps(checksums)).lastrowid or 0

    def replace(self, old: int, new: int | None, dropped: Iterable[int]) -> None:
        """Delete some of a shard's calls, and move the rest."""
        self._run(f"DELETE FROM calls WHERE id IN {LIST}", json.dumps(list(dropped)))
        self._run("UPDATE calls SET shard = ? WHERE shard = ?", new, old)
        self._run("DELETE FROM shards WHERE id = ?", old)

    def lose(self, shard: int, lost: Iterable[int], new: int | None = None) -> None:
        """Delete a shard, whose calls are `lost` or are now in a `new` one.

        The files of the lost calls then wait to be analysed, and their people to be enrolled.
        """
        calls, people = json.dumps(lost := list(lost)), f"(SELECT person FROM sources WHERE call IN {LIST})"
        self._run(f"UPDATE people SET enrollment = ?2, outdated = 1 WHERE id IN {people}", calls, str(Choice()))
        for table in "files", "sources":
            self._run(f"UPDATE {table} SET call = NULL WHERE call IN {LIST}", calls)
        self.replace(shard, new, lost)

    def lose_fingerprints(self, shard: Shard) -> None:
        checksums = {name: value for name, value in shard.checksums.items() if name != fingerprints.FILE}
        self._run("UPDATE shards SET checksums = ? WHERE id = ?", json.dumps(checksums), shard.id)
        self._run("UPDATE calls SET has_fingerprint = 0 WHERE shard = ?", shard.id)

    def _select(self, condition: str, *values: object) -> list[Shard]:
        rows = self._run(f"SELECT id, name, checksums FROM shards WHERE {condition}", *values)
        return [
            Shard(number, self._database.folder / layout.SHARDS / name, json.loads(sums)) for number, name, sums in rows
        ]
