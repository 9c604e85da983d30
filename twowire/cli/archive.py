"""What the tools that take an archive of sides directories share."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path

from twowire.collection.archive import Archive, Batch, Staff
from twowire.errors import InputError
from twowire.jobs.progress import Progress
from twowire.storage.agents import as_staff
from twowire.storage.batches import Selection
from twowire.storage.collections import load_collections
from twowire.storage.enrollments import load_enrollments
from twowire.storage.system_dir import SystemDir


class SidesDirs:
    """One job's share of some sides directories, and the system that made them. Their calls are numbered from 0."""

    def __init__(self, system_dir: str, folders: Sequence[Path], job: int = 1, num_jobs: int = 1) -> None:
        if not 1 <= job <= num_jobs:
            raise InputError(f"--job must be from 1 to --num-jobs, which is {num_jobs}")
        self._folders = folders[job - 1 :: num_jobs]
        self.system = SystemDir(system_dir, vectors=Selection.open(folders[0]).folder)

    @cached_property
    def names(self) -> list[str]:
        """The calls' names, by their numbers."""
        return [call for folder in self._folders for call in Selection.open(folder).reco2side]

    def side_names(self) -> list[Sequence[str]]:
        return [own for folder in self._folders for own in Selection.open(folder).reco2side.values()]

    def batches(self, gender: str) -> Iterator[Batch]:
        first = 0
        with Progress("sides directories", len(self._folders)) as progress:
            for selection in map(Selection.open, progress.over(self._folders)):
                self.system.require_label(selection.folder)
                yield from selection.batches(gender, self.system.verifiers[gender].dim, first)
                first += len(selection.reco2side)

    def archive(self, collection: Path, agents: str, gender: str) -> Archive:
        """Open a model that fit-collection.py wrote, with the `agents` of an enrolment directory if one is named."""
        models = load_collections(collection, self.system.verifiers, self.system.id)
        if gender not in models:
            raise InputError(f"{collection}: has no model for the gender '{gender}'; fit-collection.py makes one")
        return Archive(self.system.verifiers[gender], models[gender], self.staff(agents, gender))

    def staff(self, folder: str, gender: str) -> Staff:
        return as_staff(load_enrollments(Path(folder), self.system.id), gender) if folder else {}
