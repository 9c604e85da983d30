"""Adding a folder: each file gets a row at once, and a call when its batch has been analysed."""

import json
import os
import re
import sqlite3
import time
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from itertools import islice
from pathlib import Path

from twowire.batch import Input, analyse_all
from twowire.diarization.repeats import Repeats
from twowire.index.catalogue import Catalogue
from twowire.index.shards import CALLS_IN_A_SHARD, Analysis, add_shard, find_call, read_timeline, write_repeats
from twowire.io import headerless
from twowire.io.content import digest, file_digest, state
from twowire.io.folders import Entry, list_folder
from twowire.io.sources import Hints, parse_channel
from twowire.reports.playback import Recording, is_copy
from twowire.reports.sheets import spellings
from twowire.system import System

WAITING = "not analysed yet; indexing is under way, or must be run again"
_ROWS_IN_A_COMMIT = 2000


@dataclass(frozen=True)
class Hearing:
    """How a file is listened to. `coding` is that of a file with no header."""

    channel: str = "auto"
    summed: bool = True
    coding: str = ""

    def __str__(self) -> str:
        return json.dumps(asdict(self))

    @classmethod
    def parse(cls, text: str) -> "Hearing":
        return cls(**json.loads(text))

    def of(self, path: Path) -> "Hearing":
        return Hearing(self.channel, self.summed, headerless.format_of(path))

    def key(self, content: str) -> str:
        """Unlike the steps' keys it leaves out the code's version, or every upgrade would analyse an archive again."""
        return digest([f"{content} {self}".encode()])


def list_files(catalogue: Catalogue, folder: Path) -> list[Entry]:
    """Return a folder's files, less an index or a report that lies in it."""
    own = catalogue.folder.resolve()
    entries = list_folder(folder.resolve() if folder.is_dir() else folder.parent.resolve() / folder.name).values()
    return [entry for entry in entries if not (entry.path.is_relative_to(own) or is_copy(entry.path))]


def hash_of(content: str) -> str:
    return digest([f"forgotten {content}".encode()])


def note_files(
    catalogue: Catalogue, folder: Path, entries: Sequence[Entry], channel: str, forgotten: bool
) -> Counter[str]:
    """Give each file a row, and count those that are `new`, `changed` or `forgotten`. Only these are read."""
    counts, left = Counter[str](), iter(entries)
    while batch := list(islice(left, _ROWS_IN_A_COMMIT)):
        news = [found for entry in batch if (found := _inspect(catalogue, entry, Hearing(channel).of(entry.path)))]
        with catalogue.changing():
            for *_, content in news if forgotten else ():
                catalogue.run("DELETE FROM forgotten WHERE hash = ?", hash_of(content))
            counts.update(_note(catalogue, folder, *found) for found in news)
    return counts


def keep_only(catalogue: Catalogue, entries: Sequence[Entry]) -> None:
    """Drop the rows of all other files. Their calls stay until `tidy`, so that one which was renamed is found."""
    wanted = {(os.fsencode(entry.path), entry.name) for entry in entries}
    with catalogue.changing():
        for row in catalogue.run("SELECT id, path, name FROM files").fetchall():
            if (row["path"], row["name"]) not in wanted:
                catalogue.run("DELETE FROM files WHERE id = ?", row["id"])


def waiting(catalogue: Catalogue, channel: str, limit: int = CALLS_IN_A_SHARD) -> dict[str, Path]:
    """Return the next files to analyse, by key."""
    query = """SELECT key, path FROM files WHERE call IS NULL AND problem = ''
        AND json_extract(hearing, '$.channel') = ? LIMIT ?"""
    return {key: Path(os.fsdecode(path)) for key, path in catalogue.run(query, channel, limit)}


def analyse(
    system: System, paths: Mapping[str, Path], hearing: Hearing, known: Repeats = Repeats(), remember: bool = False
) -> tuple[dict[str, Analysis | str], Repeats]:
    """Analyse files in this process. Return by key each one's analysis or why it has none, and the repeats found."""
    inputs = [Input(key, path, Hints(parse_channel(hearing.channel), hearing.summed)) for key, path in paths.items()]
    calls, repeats = analyse_all(system.diarizer, system.extractors, system.rate, inputs, known, remember)
    outcomes = zip(paths.items(), calls, strict=True)
    return {key: call if isinstance(call, dict) else cause(str(call), path) for (key, path), call in outcomes}, repeats


def recording(catalogue: Catalogue, row: sqlite3.Row) -> Recording:
    """Return an analysed file, given its row in `files` or `sources`."""
    path, hearing = Path(os.fsdecode(row["path"])), Hearing.parse(row["hearing"])
    described, call = f"{row['digest']} {row['state']}", read_timeline(catalogue, row["call"])
    return Recording(row["name"], path, described, parse_channel(hearing.channel), call, hearing.coding)


def commit(catalogue: Catalogue, outcomes: Mapping[str, Analysis | str], repeats: Repeats) -> None:
    """Store, by key, each waiting file's analysis or the reason why it has none."""
    calls = [(key, call) for key, call in outcomes.items() if not isinstance(call, str)]
    write_repeats(catalogue, repeats)
    with catalogue.changing():
        for start in range(0, len(calls), CALLS_IN_A_SHARD):
            add_shard(catalogue, dict(calls[start : start + CALLS_IN_A_SHARD]))
        for key, outcome in outcomes.items():
            problem = outcome if isinstance(outcome, str) else ""
            statement = "UPDATE files INDEXED BY files_by_key SET call = ?, problem = ? WHERE key = ? AND call IS NULL"
            catalogue.run(statement, find_call(catalogue, key), problem, key)


def cause(message: str, path: Path | str) -> str:
    """Return the reason why a file is unusable, without its path, and as text that can be stored."""
    plain = " ".join(message.split())
    while plain.startswith(prefix := " ".join(f"{path}:".split())):
        plain = plain.removeprefix(prefix).strip()
    return re.sub(r"[\ud800-\udfff]", "?", plain) or "cannot be read"


def rows_of(catalogue: Catalogue, entries: Sequence[Entry]) -> Iterator[tuple[Entry, sqlite3.Row]]:
    return ((entry, row) for entry in entries if (row := _row_at(catalogue, entry.path)))


def _row_at(catalogue: Catalogue, path: Path) -> sqlite3.Row | None:
    return catalogue.run("SELECT * FROM files WHERE path = ?", os.fsencode(path)).fetchone()


def _inspect(catalogue: Catalogue, entry: Entry, hearing: Hearing) -> tuple[Entry, Hearing, str, str] | None:
    """Return the state and the digest of a file that is not known as it now is. One that failed is tried again."""
    now, row = state(entry.path), _row_at(catalogue, entry.path)
    if row and row["state"] == now:
        old = Hearing.parse(row["hearing"])
        if row["call"] and old.channel == hearing.channel and hearing.coding in ("unknown", old.coding):
            return None
        if row["digest"]:
            return entry, hearing, now, row["digest"]
    return entry, hearing, now, "" if entry.problem else file_digest(entry.path)


def _note(catalogue: Catalogue, folder: Path, entry: Entry, hearing: Hearing, now: str, content: str) -> str:
    if catalogue.value("SELECT 1 FROM forgotten WHERE hash = ?", hash_of(content)):
        return "forgotten"
    path, key = os.fsencode(entry.path), hearing.key(content)
    row = _row_at(catalogue, entry.path) or _moved(catalogue, entry, content)
    name = row["name"] if row and row["path"] == path else _free_name(catalogue, folder, entry, row)
    same = row is not None and row["digest"] == content
    modified = os.stat(entry.path).st_mtime if os.path.exists(entry.path) else time.time()
    times = (row["added"], min(row["modified"], modified)) if row and same else (time.time(), modified)
    values = (name, path, now, content, str(hearing), key, find_call(catalogue, key), entry.problem, *times)
    columns = "(name, path, state, digest, hearing, key, call, problem, added, modified)"
    if row:
        catalogue.run(f"UPDATE files SET {columns} = (?, ?, ?, ?, ?, ?, ?, ?, ?, ?) WHERE id = ?", *values, row["id"])
        return "known" if same or not row["call"] else "changed"
    catalogue.run(f"INSERT INTO files {columns} VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", *values)
    return "new"


def _moved(catalogue: Catalogue, entry: Entry, content: str) -> sqlite3.Row | None:
    """Return the row of a file that held the same, or that had the name if it is not audio, and is there no more."""
    query = "SELECT * FROM files WHERE digest = ? ORDER BY name != ? LIMIT 100"
    rows = catalogue.run(
        query if content else "SELECT * FROM files WHERE +digest = ? AND name = ?", content, entry.name
    )
    return next((row for row in rows.fetchall() if not os.path.lexists(row["path"])), None)


def _free_name(catalogue: Catalogue, folder: Path, entry: Entry, own: sqlite3.Row | None) -> str:
    """A file is called by its path below its folder, and by more of its path if another folder had that name first."""
    name, top = entry.name, folder.resolve() if folder.is_dir() else folder.resolve().parent
    above = os.fsencode(top).decode(errors="backslashreplace").split("/")
    while catalogue.value("SELECT id FROM files WHERE name = ?", name) not in (None, own and own["id"]):
        name = f"{above.pop()}/{name}" if above else f"{name}~"
    return name


def find_file(catalogue: Catalogue, text: str) -> sqlite3.Row | None:
    """Return the row of a file, given as results name it or by its path."""
    for name in spellings(text):
        if row := catalogue.run("SELECT * FROM files WHERE name = ?", name).fetchone():
            return row
    return None if "\0" in text else _row_at(catalogue, Path(text).parent.resolve() / Path(text).name)


def unsearched(catalogue: Catalogue, since: float) -> Iterator[tuple[str, str, dict[str, str]]]:
    """Yield the name, the reason and the metadata of each file that has no call."""
    query = "SELECT name, problem, metadata FROM files WHERE call IS NULL AND added >= ? ORDER BY name"
    return ((name, why or WAITING, json.loads(cells)) for name, why, cells in catalogue.run(query, since))


def count_unsearched(catalogue: Catalogue, since: float) -> int:
    return int(catalogue.value("SELECT count(*) FROM files WHERE call IS NULL AND added >= ?", since))
