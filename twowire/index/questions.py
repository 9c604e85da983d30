"""The two ways to put a question to an index's calls: in this process, or as Kaldi tables to a step."""

import shutil
import subprocess
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import numpy as np

from twowire.collection.enroll import Enrollment, Voice
from twowire.collection.model import Collection
from twowire.collection.watchlist import HIT, Sought, Watchlist
from twowire.index.archive import sampled, searched
from twowire.index.catalogue import Catalogue
from twowire.io.places import write_text
from twowire.io.text import read_lines
from twowire.storage.collections import load_collections
from twowire.storage.enrollments import Enrolled, save_enrollments
from twowire.storage.hits import read_numbered_hits
from twowire.storage.links import LinkedSide, link_subsets
from twowire.storage.subsets import Subset, read_batches
from twowire.types import Array


class Wanted(NamedTuple):
    """Which hits a search keeps, as `Watchlist.search` takes it. `files` are the numbers of its calls."""

    quota: int
    above: float
    files: Sequence[int]


class Here:
    """Answers in this process. Use it while `reading`."""

    def __init__(self, catalogue: Catalogue) -> None:
        self.catalogue, self._collections = catalogue, dict[str, Collection]()

    def collections(self, genders: Iterable[str]) -> dict[str, Collection]:
        """Return the index's model for each gender, or nothing if it has no calls."""
        for gender in set(genders) - self._collections.keys():
            if model := self.catalogue.system.fit(gender, *sampled(self.catalogue)):
                self._collections[gender] = model
        return {gender: self._collections[gender] for gender in genders if gender in self._collections}

    def search(self, people: Sequence[Sought], ignored: Sequence[Sought], since: float, wanted: Wanted) -> Array:
        """Return the hits of people, by their place in the list, in the files added `since` a time."""
        system, genders = self.catalogue.system, sorted({each.gender for each in (*people, *ignored)})
        if not (collections := self.collections(genders)):
            return np.empty(0, HIT)
        batches = read_batches(searched(self.catalogue, since), system.dims(*genders))
        watchlist = Watchlist(system.verifiers, collections, people, ignored)
        return watchlist.search(((np.array(files, int), blocks) for files, blocks in batches), *wanted)

    def link(self, ignored: Sequence[Sought], since: float) -> list[LinkedSide]:
        collections, agents = (
            self.collections(self.catalogue.system.genders),
            [(x.gender, x.voices[0]) for x in ignored],
        )
        return (
            [*link_subsets(collections, searched(self.catalogue, since, copies=False), agents)] if collections else []
        )


class ByStep(Here):
    """Writes tables into a `folder`, and runs a step on them: the `command`, with more options and its arguments."""

    def __init__(self, catalogue: Catalogue, folder: Path, command: Sequence[str]) -> None:
        super().__init__(catalogue)
        self._folder, self._command = folder.absolute(), command  # so that no name can read as a command

    def search(self, people: Sequence[Sought], ignored: Sequence[Sought], since: float, wanted: Wanted) -> Array:
        with self._tables(searched(self.catalogue, since), ignored) as sides:
            if not sides:
                return np.empty(0, HIT)
            folder = self._folder
            self._enrolments("people", dict(enumerate(people)))
            rejected = {n: Sought(x.gender, [Voice(x.rejected, 1)]) for n, x in enumerate(people) if x.rejected}
            self._enrolments("rejected", rejected)
            write_text(folder / "marked", "".join(f"{file}\n" for file in wanted.files))
            options = "--best", wanted.quota, "--above", wanted.above, "--keep-calls", folder / "marked"
            self._run([*options, "--rejected", folder / "rejected"], [folder / "people", folder, *sides])
            return read_numbered_hits(folder / "hits")

    def link(self, ignored: Sequence[Sought], since: float) -> list[LinkedSide]:
        with self._tables(searched(self.catalogue, since, copies=False), ignored) as sides:
            if not sides:
                return []
            self._run([], [self._folder, *sides])
            rows = (line.split() for _, line in read_lines(self._folder / "links"))
            return [LinkedSide(call, side, int(voice), float(score)) for call, side, voice, score in rows]

    @contextmanager
    def _tables(self, subsets: Iterable[Subset], ignored: Sequence[Sought]) -> Iterator[list[Path]]:
        """Yield the folders of the subsets. Afterwards only the step's logs are left, since the rest holds voices."""
        shutil.rmtree(self._folder, ignore_errors=True)
        try:
            self._enrolments("ignored", dict(enumerate(ignored)))
            yield self._subsets("sides", subsets)
        finally:
            for path in self._folder.iterdir():
                if path.name != "log":
                    shutil.rmtree(path) if path.is_dir() else path.unlink()

    def _subsets(self, name: str, subsets: Iterable[Subset]) -> list[Path]:
        folders: list[Path] = []
        for subset in subsets:
            folders.append(self._folder / name / str(len(folders)))
            subset.write(folders[-1])
        return folders

    def _enrolments(self, name: str, people: Mapping[int, Sought]) -> None:
        models = {
            str(n): Enrolled(x.gender, Enrollment(x.voices[0], alternatives=x.voices[1:])) for n, x in people.items()
        }
        save_enrollments(self._folder / name, models, self.catalogue.system.id)

    def _run(self, options: Sequence[object], arguments: Sequence[Path]) -> None:
        system, (subsets, calls), folder = self.catalogue.system, sampled(self.catalogue), self._folder
        self._subsets("sample", subsets)
        options = [*options, "--ignored", folder / "ignored", "--fit-on", folder / "sample", "--num-calls", calls]
        with subprocess.Popen([*self._command, *map(str, [*options, "--", system.path, *arguments])]) as step:
            try:
                if status := step.wait():
                    raise SystemExit(status)  # the step has said why
            finally:
                step.terminate()
        self._collections = load_collections(folder / "collection", system.verifiers, system.id)
