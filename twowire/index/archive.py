"""An index as an `Archive`: with its calls, the agents whom it has learnt, and the people whom it is to ignore."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path

import numpy as np

from twowire.collection.archive import Archive, Batch, Clues, Scale, Sought
from twowire.enrollment.sides import Call, Side
from twowire.index.calls import batches
from twowire.index.calls.metadata import values_of
from twowire.index.calls.scope import Scope
from twowire.index.calls.signs import speaking_order
from twowire.index.catalogue.records import SearchedFile
from twowire.index.directory import IndexDir
from twowire.index.labels import recall_scale
from twowire.index.learning import recall
from twowire.index.people.voices import Person, read_people
from twowire.io.content import file_digest
from twowire.reports.stretches import start_times

Calls = Sequence[Sequence[Side]]
Names = Sequence[Sequence[str]]  # of each call's agents


class IndexArchive(Archive):
    """What the models of one `gender` make of an index. Use it while `reading` or `writing`.

    A question that concerns nobody in particular, such as linking, takes the first gender that the system has.
    """

    def __init__(self, index: IndexDir, gender: str = "", agent_column: str = "") -> None:
        self.index, self.gender = index, gender or index.system.genders[0]
        model, learnt, self.signs = recall(index, self.gender, agent_column)
        staff = dict(learnt)
        for person in read_people(index, [each for each in index.people.all() if each.ignored], self.gender):
            staff[person.name] = [*staff.get(person.name, ()), person.enrollment.target.sides]
        super().__init__(index.system.verifiers[self.gender], model, staff, logged=self.signs.logged)

    @cached_property
    def scale(self) -> Scale:
        return recall_scale(self)

    def batches(self, scope: Scope = Scope(), by_call: bool = False) -> Iterator[Batch]:
        """Yield a call for each searched file, with the file's number; or each call once, `by_call`, with its own."""
        return batches.searched(self.index, self.gender, not self.learns, self.signs, scope, by_call)

    def batch_of(self, calls: Calls, agents: Names | None = None) -> Batch:
        """Take some stored calls, or else calls outside the index with the names of their `agents`."""
        return Batch.of(calls, self.clues(calls, agents))

    def clues(self, calls: Calls, agents: Names | None = None) -> Clues:
        names = agents or [self.agents_in(call[0].recording) for call in calls]
        channels = np.array([-1 if side.channel is None else side.channel for call in calls for side in call])
        starts = (
            [start_times(Call("", 0, list(call)), n) if x.turns else "" for n, x in enumerate(call)] for call in calls
        )
        return self.signs.clues(names, channels, np.concatenate([*map(speaking_order, starts)]))

    def agents_in(self, key: str) -> list[str]:
        """Return the agents whom the metadata gives for a call."""
        return self._named(self.index.files.of_key(key))

    def agents_of(self, path: Path) -> list[str]:
        """As `agents_in`, for a file, if the index has its audio."""
        return self._named(self.index.files.holding(file_digest(path)))

    def without_agents(self, calls: Calls, agents: Names | None = None) -> list[list[Side]]:
        return self.callers(calls, self.clues(calls, agents)) if calls else []

    def agent_behind(self, person: Person) -> str | None:
        """Return the name of the agent from whose sides a person was enrolled: "" if unnamed, None if of no agent."""
        voice = person.enrollment.target
        calls = [[side, *(x for x in voice.partners if x.recording == side.recording)] for side in voice.sides]
        return self.agent_in(calls, self.clues(calls)) if self.staff or self.signs.channel is not None else None

    def sought(self, people: Iterable[Person]) -> list[Sought]:
        return [Sought(x.enrollment.voices, x.rejected, self.agent_behind(x) is not None) for x in people]

    def _named(self, files: Iterable[SearchedFile]) -> list[str]:
        return [name for file in files for name in values_of(file.metadata.get(self.signs.column))]


class Archives(dict[str, IndexArchive]):
    """An index's archives by gender. Each is read when it is first asked for."""

    def __init__(self, index: IndexDir) -> None:
        self._index = index

    def __missing__(self, gender: str) -> IndexArchive:
        self[gender] = IndexArchive(self._index, gender)
        return self[gender]

    def of_people(self, people: Sequence[Person]) -> Iterator[tuple[IndexArchive, list[int]]]:
        """Yield each archive that some people need, with their places in the list."""
        for gender in sorted({person.gender for person in people}):
            yield self[gender], [place for place, person in enumerate(people) if person.gender == gender]
