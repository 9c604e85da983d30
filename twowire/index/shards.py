"""The sides directories of an index. Each is written once, and is replaced whole when a call must leave it."""

import json
import mmap
import os
import re
import shutil
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import numpy as np

from twowire.diarization.repeats import Repeats
from twowire.enrollment.sides import Call, Side
from twowire.errors import InputError
from twowire.index.catalogue import Catalogue
from twowire.io.content import digest, file_digest
from twowire.reports.stretches import start_times
from twowire.reports.wording import call_note
from twowire.storage import repeats
from twowire.storage.sides import read_sides, write_sides
from twowire.turns import Turn
from twowire.types import Array

CALLS_IN_A_SHARD = 2000
_VECTOR_HEADER = len(b" \0BFV \4....")  # between a key and its numbers, in a binary archive

Analysis = Mapping[str, Call]
"""A call as the extractor of each gender describes it."""


class Block(NamedTuple):
    """T calls as arrays: each one's number of sides (T,), and all their `vectors` (N, D) and `seconds` (N,)."""

    sizes: Array
    vectors: Array
    seconds: Array


def add_shard(catalogue: Catalogue, calls: Mapping[str, Analysis]) -> None:
    """Store calls by key. Call it while `changing`, and refer to them in the same transaction."""
    if not calls:
        return
    shard = _write(catalogue, calls)
    for place, key in enumerate(calls):
        call = next(iter(calls[key].values()))
        starts = "\n".join(start_times(call, side) for side in range(len(call.sides)))
        statement = "INSERT INTO calls (key, shard, place, starts, note, original) VALUES (?, ?, ?, ?, ?, ?)"
        number = catalogue.run(statement, key, shard, place, starts, call_note(call), call.sides[0].original).lastrowid
        catalogue.run("INSERT INTO timelines VALUES (?, ?)", number, _timeline(call))


def find_call(catalogue: Catalogue, key: str) -> int | None:
    return catalogue.value("SELECT id FROM calls WHERE key = ?", key)


def read_block(catalogue: Catalogue, shard: int, gender: str, places: Array) -> Block:
    """Read some of a shard's calls."""
    return read_block_from(*locate(catalogue, shard), gender, places)


def locate(catalogue: Catalogue, shard: int) -> tuple[Path, dict[str, str]]:
    """Return a shard's folder and the checksums of its files."""
    name, checksums = catalogue.run("SELECT name, checksums FROM shards WHERE id = ?", shard).fetchone()
    return catalogue.folder / "sides" / name, json.loads(checksums)


def read_block_from(
    folder: Path, checksums: Mapping[str, str], gender: str, places: Array, check: bool = True
) -> Block:
    """As `read_sides`, but fast enough for millions: where each vector lies follows from the lengths of the keys."""

    def content(name: str, check: bool = True) -> mmap.mmap:
        try:
            with open(folder / name, "rb") as file:
                data = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
            if not check or digest([memoryview(data)]) == checksums[name]:
                return data
        except (FileNotFoundError, ValueError):
            pass
        raise InputError(f"{folder / name}: missing or damaged; restore it from a copy")

    fields = content("side2dur")[:].split()
    names, archive = fields[::2], np.frombuffer(content(f"{gender}/ivector.ark", check), np.uint8)
    firsts = np.flatnonzero([name.endswith(b"-1") for name in names])
    sizes = np.diff(firsts, append=len(names))[places]
    rows = np.repeat(firsts[places] - np.cumsum(sizes) + sizes, sizes) + np.arange(sizes.sum())
    headers = np.cumsum(np.fromiter(map(len, names), int) + _VECTOR_HEADER)
    width, rest = divmod(len(archive) - int(headers[-1]), len(names))
    if rest or width <= 0:
        raise InputError(f"{folder / gender / 'ivector.ark'}: damaged; restore it from a copy")
    vectors = np.lib.stride_tricks.sliding_window_view(archive, width)[headers[rows] + rows * width]
    return Block(sizes, vectors.view("<f4"), np.array([float(fields[2 * row + 1]) for row in rows.tolist()]))


def read_timeline(catalogue: Catalogue, call: int) -> Call:
    """Return a call, named by its key, without its vectors."""
    query = "SELECT key, original, timeline FROM calls JOIN timelines ON call = id WHERE id = ?"
    key, original, text = catalogue.run(query, call).fetchone()
    stored = json.loads(text)
    sides = [
        Side(name, key, np.empty(0), seconds, [Turn(a / 1000, b / 1000, name) for a, b in turns], original)
        for number, (seconds, turns) in enumerate(stored["sides"], 1)
        for name in [f"{key}-{number}"]
    ]
    return Call(key, stored["seconds"], sides, recorded=stored["recorded"])


def read_calls(catalogue: Catalogue, numbers: Iterable[int], gender: str) -> dict[int, Call]:
    """Return calls by their number in the catalogue, reading each shard once."""
    query = "SELECT shard, place, id FROM calls WHERE id IN (SELECT value FROM json_each(?)) ORDER BY shard, place"
    calls = {}
    for shard, group in groupby(catalogue.run(query, json.dumps(list(numbers))).fetchall(), lambda row: row[0]):
        rows = list(group)
        vectors = iter(read_block(catalogue, shard, gender, np.array([row["place"] for row in rows])).vectors)
        for row in rows:
            call = calls[row["id"]] = read_timeline(catalogue, row["id"])
            call.sides[:] = [replace(side, vector=next(vectors)) for side in call.sides]
    return calls


def read_repeats(catalogue: Catalogue) -> Repeats:
    """Return the fingerprints of the greetings found so far, and of the latest calls."""
    path = catalogue.folder / repeats.FILE
    return repeats.load_repeats(path) if path.exists() else Repeats()


def write_repeats(catalogue: Catalogue, known: Repeats) -> None:
    repeats.save_repeats(catalogue.folder / repeats.FILE, known)
    (catalogue.folder / repeats.FILE).chmod(0o600)


def tidy(catalogue: Catalogue) -> None:
    """Delete the calls that nothing refers to any more, and whatever a killed writer left uncommitted."""
    _sweep(catalogue)
    query = """SELECT DISTINCT shard, id FROM loose CROSS JOIN calls ON id = call
        WHERE NOT EXISTS (SELECT 1 FROM files WHERE call = calls.id)
        AND NOT EXISTS (SELECT 1 FROM sources WHERE call = calls.id) ORDER BY shard"""
    for shard, rows in groupby(catalogue.run(query).fetchall(), lambda row: row["shard"]):
        old = locate(catalogue, shard)[0]
        with catalogue.changing():
            _drop(catalogue, shard, [row["id"] for row in rows])
        shutil.rmtree(old, ignore_errors=True)
    if catalogue.value("SELECT count(*) FROM loose"):
        with catalogue.changing():
            catalogue.run("DELETE FROM loose")
            catalogue.run("DELETE FROM marks WHERE NOT EXISTS (SELECT 1 FROM files WHERE digest = marks.digest)")
    known = read_repeats(catalogue)
    if gone := [key for key in known.recent if not find_call(catalogue, key)]:
        write_repeats(catalogue, known.forget(gone))


def _drop(catalogue: Catalogue, shard: int, numbers: Sequence[int]) -> None:
    folder, checksums = locate(catalogue, shard)
    catalogue.run("DELETE FROM calls WHERE id IN (SELECT value FROM json_each(?))", json.dumps(numbers))
    catalogue.run("DELETE FROM shards WHERE id = ?", shard)
    if kept := [row["key"] for row in catalogue.run("SELECT key FROM calls WHERE shard = ? ORDER BY place", shard)]:
        if damaged := [name for name in checksums if file_digest(folder / name) != checksums[name]]:
            raise InputError(f"{folder / damaged[0]}: missing or damaged; restore it from a copy")
        old = read_sides(folder, dict.fromkeys(catalogue.system.genders), with_turns=True)
        new = _write(catalogue, {key: old.call(key) for key in kept})
        for place, key in enumerate(kept):
            catalogue.run("UPDATE calls SET shard = ?, place = ? WHERE key = ?", new, place, key)


def _sweep(catalogue: Catalogue) -> None:
    wanted = {row["name"] for row in catalogue.run("SELECT name FROM shards")}
    for folder in catalogue.folder.glob("sides/*"):
        if folder.name not in wanted and re.fullmatch("[0-9a-f]{16}", folder.name):
            shutil.rmtree(folder)
    for path in catalogue.folder.glob(f".{repeats.FILE}.*.part"):
        path.unlink()


def _write(catalogue: Catalogue, calls: Mapping[str, Analysis]) -> int | None:
    """Put a new sides directory safely on the disk, and only then into the catalogue."""
    system, folder = catalogue.system, catalogue.folder / "sides" / os.urandom(8).hex()
    try:
        named = ({gender: _as_stored(call, key) for gender, call in calls[key].items()} for key in calls)
        write_sides(folder, system.label, system.genders, named)
        (folder / "reco2key").write_text("".join(f"{key} {key}\n" for key in calls))
        for path in (*folder.rglob("*"), folder, folder.parent, catalogue.folder):
            if path != catalogue.folder:
                path.chmod(0o700 if path.is_dir() else 0o600)
            descriptor = os.open(path, os.O_RDONLY)
            os.fsync(descriptor)
            os.close(descriptor)
    except OSError:
        shutil.rmtree(folder, ignore_errors=True)  # a full disk gets its space back
        raise
    names = ["side2dur", *(f"{gender}/ivector.ark" for gender in system.genders)]
    checksums = json.dumps({name: file_digest(folder / name) for name in names})
    return catalogue.run("INSERT INTO shards (name, checksums) VALUES (?, ?)", folder.name, checksums).lastrowid


def _as_stored(call: Call, key: str) -> Call:
    call = call.renamed(key)
    call.sides[:] = [replace(side, vector=side.vector.astype("<f4", copy=False)) for side in call.sides]
    return call


def _timeline(call: Call) -> str:
    """What the report shows of a call, its turns in milliseconds, kept where one call of a million is quick to find."""
    sides = [
        (round(side.seconds, 2), [(round(1000 * turn.start), round(1000 * turn.end)) for turn in side.turns])
        for side in call.sides
    ]
    timeline = {"seconds": round(call.seconds, 3), "sides": sides, "recorded": list(call.recorded)}
    return json.dumps(timeline, separators=(",", ":"))
