"""An index's agents: those whom it has learnt, and the people whom it was told to ignore."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from pathlib import Path

import numpy as np

from twowire.collection.agents import NOBODY, Agents, Clues, Found, Staff
from twowire.collection.decisions import YES_ODDS
from twowire.collection.fitting import fit
from twowire.collection.model import Collection
from twowire.collection.watchlist import Sought
from twowire.enrollment.sides import Block, Side
from twowire.index.archive import agent_id
from twowire.index.catalogue import Catalogue
from twowire.index.learning import Learnt, recall
from twowire.index.metadata import values_of
from twowire.index.people import Person, read_people
from twowire.index.records import File
from twowire.io.content import file_digest

Calls = Sequence[Sequence[Side]]


class KnownAgents:
    """It reads the index when it is first asked, so use it while `reading` or `writing`."""

    def __init__(self, catalogue: Catalogue, column: str = "") -> None:
        self._catalogue, self._column = catalogue, column

    @cached_property
    def learnt(self) -> Learnt:
        return recall(self._catalogue, self._column)

    @cached_property
    def staff(self) -> Mapping[str, Staff]:
        """By gender, and then by id."""
        ignored = read_people(self._catalogue, [each for each in self._catalogue.people() if each.ignored])
        staff = {}
        for gender in self._catalogue.system.genders:
            voices = defaultdict(list, {name: [*own] for name, own in self.learnt.staff.get(gender, {}).items()})
            for person in ignored:
                voices[person.name].append(person.by_gender[gender].target.sides)
            staff[gender] = {agent_id(name): own for name, own in voices.items()}
        return staff

    @cached_property
    def by_gender(self) -> Mapping[str, Agents]:
        return {gender: Agents(model, self.staff[gender]) for gender, model in self.learnt.collections.items()}

    @cached_property
    def names(self) -> Mapping[str, str]:
        """By id."""
        ignored = (each.name for each in self._catalogue.people() if each.ignored)
        return {agent_id(name): name for name in (*self.learnt.agents, *ignored)}

    @property
    def are_known(self) -> bool:
        return any(self.staff.values()) or self.learnt.signs.channel is not None

    def names_in(self, key: str) -> list[str]:
        """Return the agents whom the metadata gives for a call."""
        return self._named(self._catalogue.files_of_key(key))

    def names_of(self, path: Path) -> list[str]:
        """As `names_in`, for a file, if the index has its audio."""
        return self._named(self._catalogue.files_holding(file_digest(path)))

    def _named(self, files: Iterable[File]) -> list[str]:
        return [name for file in files for name in values_of(file.metadata.get(self.learnt.signs.column))]

    def clues(self, calls: Calls, names: Sequence[Sequence[str]] | None = None) -> Clues:
        """Return what identifies the agents without listening.

        For calls outside the index, give their agents' `names`.
        """
        names, channel = names or [self.names_in(call[0].recording) for call in calls], self.learnt.signs.channel
        known = [side.channel is not None and side.channel == channel for call in calls for side in call]
        return Clues([[*map(agent_id, own)] for own in names], np.array(known, bool))

    def model(self, gender: str, calls: Block) -> Collection:
        """Return the index's model or, if it has no calls, that of these."""
        return self.learnt.collections.get(gender) or fit(self._catalogue.system.verifiers[gender], [calls])

    def find(self, gender: str, calls: Calls, names: Sequence[Sequence[str]] | None = None) -> Found:
        model = self.model(gender, block := Block.of(calls))
        agents = self.by_gender.get(gender) or Agents(model, self.staff[gender])
        return agents.find(model.describe(block), block.sizes, self.clues(calls, names))

    def callers(self, gender: str, calls: Calls, names: Sequence[Sequence[str]] | None = None) -> list[list[Side]]:
        """Return each call without its agents. One that seems to have nobody else is kept whole."""
        is_agent = iter(self.find(gender, calls, names).is_agent if calls else ())
        return [[side for side in call if not next(is_agent)] or list(call) for call in calls]

    def among(self, people: Sequence[Person]) -> dict[int, str]:
        """Return by number the people who were enrolled from an agent's sides, and what to call that agent."""
        gender, calls, owners = self._catalogue.system.genders[0], [], []
        if not people or not self.are_known:
            return {}
        for person in people:
            voice = person.by_gender[gender].target
            for side in voice.sides:
                calls.append([side, *(other for other in voice.partners if other.recording == side.recording)])
                owners += [person.number] + [NOBODY] * (len(calls[-1]) - 1)
        (log_odds, agents), found = self.find(gender, calls), {}
        numbers, ids = np.array(owners), list(self.staff[gender])
        for person in people:
            if np.median(log_odds[own := numbers == person.number]) > np.log(YES_ODDS):
                votes = Counter(self.names[ids[agent]] for agent in agents[own] if agent != NOBODY)
                found[person.number] = f"the agent '{votes.most_common(1)[0][0]}'" if votes else "an agent"
        return found

    def sought(self, people: Sequence[Person]) -> list[Sought]:
        agents = self.among(people)
        return [Sought(x.gender, x.enrollment.voices, x.rejected, x.number in agents) for x in people]
