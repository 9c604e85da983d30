#!/usr/bin/env python3
"""Fill an index with sampled vectors, and time the steps on it. local/measure_index.sh calls this.

Fifty agents take the calls. A fifth of the callers' sides are those of people who ring about four times, each
on an account of their own.

Example:
  time_index.py --calls=10000 --linked=1000 exp/index_speed exp/index_speed/times
"""

import csv
import os
import subprocess
import tempfile
import time
from collections import Counter
from pathlib import Path
from typing import Annotated

import numpy as np

from twowire.cli import run
from twowire.embedding.quality import Quality
from twowire.enrollment.sides import Call, Side, vectors_of
from twowire.index.archive import IndexArchive
from twowire.index.calls import adding, shards
from twowire.index.calls.analysing import BATCH_SIZE
from twowire.index.catalogue.records import AudioOptions, EnrollmentFile, SearchedFile
from twowire.index.directory import IndexDir
from twowire.index.index import Index
from twowire.index.people import adding as adding_people
from twowire.index.people.voices import read_people
from twowire.index.results.search import MISSES_AMONG_MANY
from twowire.index.tidying import remember
from twowire.io.audio import write_wav
from twowire.io.places import write_text
from twowire.jobs.launcher import Launcher
from twowire.simulation.calls import cut_phrases, simulate_call
from twowire.simulation.voices import random_voice, speak
from twowire.turns import Turn
from twowire.types import Array

PEOPLE, AGENTS, ADDED, PLAIN_DIM = 100, 50, 100, 256
OPTIONS, SOUND = AudioOptions(), Quality(31.25, 0.0021, 3750.0, 0.0112, 1.0)
TURNS = [[Turn(start, start + 4, str(side)) for start in range(5 * side, 60, 10)] for side in (0, 1)]


class Voices:
    """Two sides of one person have a cosine of 0.6, and strangers' cosines spread by about 0.08, as in real calls."""

    def __init__(self, dim: int, regulars: int) -> None:
        self._rng, self._scales = np.random.default_rng(0), np.exp(-np.arange(dim, dtype=np.float32) / 170)
        self._known = self._draw(AGENTS + regulars)

    def _draw(self, count: int) -> Array:
        return self._rng.standard_normal((count, len(self._scales)), np.float32) * self._scales

    def speakers(self, count: int) -> Array:
        """Return the agent and the caller (count, 2) of some calls. A caller who rings only once is -1."""
        regulars = self._rng.integers(AGENTS, len(self._known), count)
        callers = np.where(self._rng.random(count) < 0.2, regulars, -1)
        return np.column_stack([self._rng.integers(AGENTS, size=count), callers])

    def calls(self, speakers: Array) -> list[Call]:
        own = speakers.ravel()
        vectors = np.where(own[:, None] < 0, self._draw(len(own)), self._known[own]) + 0.8 * self._draw(len(own))
        sides = [Side("", "", vector, 24.0, TURNS[number % 2], quality=SOUND) for number, vector in enumerate(vectors)]
        return [Call("", 60.0, sides[at : at + 2]) for at in range(0, len(sides), 2)]


def fill(stored: IndexDir, voices: Voices, numbers: range, added: float = 1) -> dict[str, int]:
    """Add calls as if they had been analysed, and return each file's caller."""
    callers = {}
    for start in range(0, len(numbers), BATCH_SIZE):
        names = [f"{number:07}.wav" for number in numbers[start : start + BATCH_SIZE]]
        speakers, keys = voices.speakers(len(names)), [OPTIONS.key(name) for name in names]
        with stored.changing():
            stored.settings.set("columns", ["agent", "account"])
            shards.add_shard(stored, dict(zip(keys, voices.calls(speakers), strict=True)), {})
            for name, key, (agent, callers[name]) in zip(names, keys, speakers.tolist(), strict=True):
                audio = name, stored.folder / name, "", name, OPTIONS, 1, stored.calls.find(key)
                account = f"AC{callers[name]}" if callers[name] >= 0 else name
                stored.files.put(SearchedFile(*audio, added=added, metadata={"agent": f"a{agent}", "account": account}))
    with stored.changing():
        stored.calls.clear_maybe_unused()
    remember(stored)
    return callers


def enrol(stored: IndexDir, voices: Voices, person: int) -> None:
    names = [f"known{person}-{number}" for number in range(3)]
    calls = voices.calls(np.array([[AGENTS + person, -1]] * len(names)))
    with stored.changing():
        shards.add_shard(stored, dict(zip(map(OPTIONS.key, names), calls, strict=True)), {})
        sources = [EnrollmentFile(x, stored.folder / x, "", x, OPTIONS, 1, role="own", at=1.0) for x in names]
        adding_people.add_person(stored, f"person{person}", sources, "any", ignore=False, force=True)


def time_adding(stored: IndexDir, voices: Voices, folder: Path) -> str:
    """Time all that adding does but the analysis, which never looks at the rest of the index."""
    folder.mkdir()
    for number in range(ADDED):
        (folder / f"{folder.name}{number}.wav").write_text(f"{folder.name} {number}")
    calls, start = voices.calls(voices.speakers(ADDED)), time.process_time()
    with stored.writing():
        listing = adding.list_folder(stored, folder)
        with stored.changing():
            keys = [audio.key for audio in stored.audio.waiting()]
            shards.add_shard(stored, dict(zip(keys, calls, strict=True)), {})
            for key in keys:
                stored.audio.settle(key)
        adding.finish(stored, listing, Launcher())
    return f"{time.process_time() - start:.2f} CPU s"


def write_call(path: Path) -> Path:
    rng = np.random.default_rng(0)
    phrases = {sex: cut_phrases(speak(random_voice(sex, rng), 40, 8000, rng)) for sex in "fm"}
    write_wav(path, simulate_call(phrases, rng).summed[: 60 * 8000], 8000)
    return path


def time_step(name: str, *arguments: object) -> str:
    start = time.monotonic()
    process = subprocess.Popen(
        [Path(__file__).parents[2] / "steps" / name, *map(str, arguments)], stdout=subprocess.DEVNULL
    )
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise ChildProcessError(f"{name} failed")
    cpu, peak = usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1e6
    return f"{time.monotonic() - start:.1f} s, {cpu:.1f} CPU s, {peak:.1f} GB"


def time_faiss(stored: IndexDir) -> str:
    """Find each person's nearest sides by inner product, as many as a search keeps."""
    import faiss

    archive = IndexArchive(stored)
    known = [vectors_of(person.enrollment.target.sides).mean(axis=0, keepdims=True) for person in read_people(stored)]
    people = np.hstack(archive.verifier.views(np.vstack(known)))
    sides = faiss.IndexFlatIP(people.shape[1])
    for batch in archive.batches():
        sides.add(np.hstack(batch.views))
    start = time.process_time()
    sides.search(people, MISSES_AMONG_MANY)
    return f"{time.process_time() - start:.1f} CPU s"


def pairs_found(sheet: Path, callers: dict[str, int]) -> str:
    with open(sheet, encoding="utf-8") as file:
        rows = [(row["voice"], callers.get(row["file"], -1)) for row in csv.DictReader(file)]
    right = Counter(row for row in rows if row[1] >= 0)
    counts = right, Counter(voice for voice, _ in rows), Counter(each for each in callers.values() if each >= 0)
    found, made, true = (sum(n * (n - 1) for n in each.values()) for each in counts)
    return f"{found / max(made, 1):.1%} of the callers' pairs are right, and {found / max(true, 1):.1%} are found"


def main(
    work_dir: Path,
    times_out: Path,
    *,
    system: Annotated[str, "system whose back ends score the vectors"] = "starter",
    calls: Annotated[int, "calls to search"] = 1_000_000,
    linked: Annotated[int, "calls to link"] = 100_000,
    nj: Annotated[int, "cores to use"] = 2,
) -> None:
    people = min(PEOPLE, 1 + calls // 20)
    with tempfile.TemporaryDirectory(dir=work_dir) as name:
        work, index = Path(name), Path(name, "index")
        stored = IndexDir.make(index, system)
        voices = Voices(stored.system.verifiers["any"].dim or PLAIN_DIM, max(linked // 20, people))
        old = linked - linked // 100
        callers = fill(stored, voices, range(old)) | fill(stored, voices, range(old, linked), time.time())
        cost = time_step("link_voices.sh", "--nj", nj, index, work / "links")
        lines = [f"Linking {linked} calls: {cost}; {pairs_found(work / 'links/voices.csv', callers)}"]
        cost = time_step("link_voices.sh", "--nj", nj, "--since", "2001-01-01", index, work / "new_links")
        lines.append(f"Linking the last {linked - old} of them: {cost}")
        cost = time_step("check_accounts.sh", "--nj", nj, index, work / "accounts")
        lines.append(f"Checking the accounts of {linked} calls: {cost}")
        fill(stored, voices, range(linked, calls))
        for person in range(people):
            enrol(stored, voices, person)
        remember(stored)
        cost = time_step("check_call.sh", "--account", f"AC{AGENTS}", index, write_call(work / "call.wav"))
        lines.append(f"Checking a call of a minute for {people} people and its account, among {calls} calls: {cost}")
        cost = time_step("search_index.sh", "--nj", nj, index, work / "results")
        lines.append(f"Searching {calls} calls for {people} people: {cost}")
        start = time.process_time()
        with Index(index) as opened:
            opened.search()
        lines.append(f"The same in Python, with no sheet or report: {time.process_time() - start:.1f} CPU s")
        lines.append(f"Faiss's exact search of the same views, once they are in memory: {time_faiss(stored)}")
        empty = IndexDir.make(work / "empty", str(stored.system.path))
        costs = (time_adding(each, voices, work / f"to_{each.folder.name}") for each in (empty, stored))
        lines.append("Adding {} calls, less their analysis: {} to an empty index, {} to that one".format(ADDED, *costs))
    write_text(times_out, "".join(f"{line}\n" for line in lines))


if __name__ == "__main__":
    run(main)
