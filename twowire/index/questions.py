"""The two ways to put a question to an index's calls: in this process, or as Kaldi tables to a step."""

import shutil
import subprocess
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import numpy as np

from twowire.collection.agents import Staff
from twowire.collection.enroll import Enrollment, Voice
from twowire.collection.model import Collection
from twowire.collection.watchlist import HIT, Sought, Watchlist
from twowire.index.agents import KnownAgents
from twowire.index.archive import searched
from twowire.index.catalogue import Catalogue
from twowire.index.scope import Scope
from twowire.io.kaldi import tables
from twowire.io.places import write_text
from twowire.storage.accounts import Judged, judge_subsets, read_judged
from twowire.storage.agents import as_enrollments
from twowire.storage.collections import save_collections
from twowire.storage.enrollments import Enrolled, save_enrollments
from twowire.storage.hits import read_numbered_hits
from twowire.storage.links import LinkedSide, link_subsets, read_links
from twowire.storage.subsets import Subset, read_batches
from twowire.types import Array


class Wanted(NamedTuple):
    """Which hits a search keeps, as `Watchlist.search` takes it. `files` are the numbers of its calls."""

    quota: int
    above: float
    files: Sequence[int]


class Here:
    """Answers in this process. Use it while `reading`. Calls are named by the numbers of their files.

    Linking and account checks know nobody's gender, so they use the first gender that the system has.
    """

    def __init__(self, catalogue: Catalogue, agent_column: str = "") -> None:
        self.catalogue, self.agents = catalogue, KnownAgents(catalogue, agent_column)
        self.gender = catalogue.system.genders[0]

    @property
    def collections(self) -> Mapping[str, Collection]:
        """The index's model for each gender, or nothing if it has no calls."""
        return self.agents.learnt.collections

    def search(self, people: Sequence[Sought], scope: Scope, wanted: Wanted) -> Array:
        """Return the hits of people, by their place in the list."""
        if not self.collections:
            return np.empty(0, HIT)
        watchlist = Watchlist(self.catalogue.system.verifiers, self.collections, people, self.agents.by_gender)
        batches = read_batches(self._searched(scope), self.catalogue.system.dims(*watchlist.genders))
        return watchlist.search(((np.array(x.calls, int), x.blocks, x.clues) for x in batches), *wanted)

    def link(self, listed: Staff) -> list[LinkedSide]:
        if not (model := self.collections.get(self.gender)):
            return []
        return [*link_subsets(model, self.gender, self._searched(copies=False), self.agents.staff[self.gender], listed)]

    def judge_accounts(self, accounts: Mapping[str, Sequence[str]]) -> list[Judged]:
        """Take the calls of each account, the earliest first."""
        if not (model := self.collections.get(self.gender)):
            return []
        return [*judge_subsets(model, self.gender, self._searched, self.agents.staff[self.gender], accounts)]

    def _searched(self, scope: Scope = Scope(), copies: bool = True) -> Iterator[Subset]:
        return searched(self.catalogue, scope, self.agents.learnt.signs, copies)


class ByStep(Here):
    """Writes tables into a `folder`, and runs a step on them: the `command`, with more options and its arguments."""

    def __init__(self, catalogue: Catalogue, folder: Path, command: Sequence[str], agent_column: str = "") -> None:
        super().__init__(catalogue, agent_column)
        self._folder, self._command = folder.absolute(), command  # so that no name can read as a command

    def search(self, people: Sequence[Sought], scope: Scope, wanted: Wanted) -> Array:
        with self._tables(self._searched(scope)) as sides:
            if not sides:
                return np.empty(0, HIT)
            folder = self._folder
            self._people("people", dict(enumerate(people)))
            self._people(
                "rejected", {n: Sought(x.gender, [Voice(x.rejected, 1)]) for n, x in enumerate(people) if x.rejected}
            )
            write_text(folder / "marked", "".join(f"{file}\n" for file in wanted.files))
            write_text(folder / "staff", "".join(f"{n}\n" for n, each in enumerate(people) if each.is_agent))
            options = "--best", wanted.quota, "--above", wanted.above, "--keep-calls", folder / "marked"
            lists = "--rejected", folder / "rejected", "--sought-agents", folder / "staff"
            self._run([*options, *lists], [folder / "people", folder, *sides])
            return read_numbered_hits(folder / "hits")

    def link(self, listed: Staff) -> list[LinkedSide]:
        with self._tables(self._searched(copies=False)) as sides:
            if not sides:
                return []
            self._save("listed", as_enrollments({self.gender: listed}))
            self._run(["--listed", self._folder / "listed"], [self._folder, *sides])
            return read_links(self._folder / "links")

    def judge_accounts(self, accounts: Mapping[str, Sequence[str]]) -> list[Judged]:
        with self._tables(self._searched()) as sides:
            if not sides:
                return []
            tables.write_tokens(self._folder / "account2reco", accounts)
            self._run([], [self._folder / "account2reco", self._folder, *sides])
            return read_judged(self._folder / "callers")

    @contextmanager
    def _tables(self, subsets: Iterable[Subset]) -> Iterator[list[Path]]:
        """Yield the folders of the subsets. Afterwards only the step's logs are left, since the rest holds voices."""
        shutil.rmtree(self._folder, ignore_errors=True)
        self._folder.mkdir(parents=True)
        try:
            folders: list[Path] = []
            for subset in subsets:
                folders.append(self._folder / "sides" / str(len(folders)))
                subset.write(folders[-1])
            yield folders
        finally:
            for path in self._folder.iterdir():
                if path.name != "log":
                    shutil.rmtree(path) if path.is_dir() else path.unlink()

    def _people(self, name: str, people: Mapping[int, Sought]) -> None:
        self._save(
            name,
            {str(n): Enrolled(x.gender, Enrollment(x.voices[0], alternatives=x.voices[1:])) for n, x in people.items()},
        )

    def _save(self, name: str, models: Mapping[str, Enrolled]) -> None:
        save_enrollments(self._folder / name, models, self.catalogue.system.id)

    def _run(self, options: Sequence[object], arguments: Sequence[Path]) -> None:
        system, folder = self.catalogue.system, self._folder
        self._save("agents", as_enrollments(self.agents.staff))
        save_collections(folder / "model", self.collections, system.id)
        options = [*options, "--agents", folder / "agents", "--collection", folder / "model"]
        with subprocess.Popen([*self._command, *map(str, [*options, "--", system.path, *arguments])]) as step:
            try:
                if status := step.wait():
                    raise SystemExit(status)  # the step has said why
            finally:
                step.terminate()
