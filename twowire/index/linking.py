"""The voices that recur in an index."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from functools import partial
from typing import NamedTuple

import numpy as np

from twowire.enrollment.linking import link_sides
from twowire.errors import InputError
from twowire.evaluation.detection import DecisionOptions
from twowire.index.blocks import draw_from, read_batches
from twowire.index.catalogue import Catalogue
from twowire.index.metadata import find_column
from twowire.index.people import read_people
from twowire.index.scoring import Watchlist
from twowire.index.shards import read_damaged_sides
from twowire.types import Array

IGNORED_SHARE = 1 / 3  # of a group's sides that match an ignored person, from which the rest are that person's too
AGENT_CALLS, AGENT_SHARE = 3, 0.5  # of the agent's calls that have the voice, and of the voice's that are the agent's
FEW_CALLS = 10


class Link(NamedTuple):
    """A line of voices.csv or, if the voice fills the calls of an `agent`, of agent_voices.csv."""

    voice: str
    file: str
    start_times: str
    score: float
    agent: str
    metadata: Mapping[str, str]


class _Member(NamedTuple):
    file: int
    side: int
    link: Link


class Links:
    """Groups the sides of the calls added `since` a time. Use it while `reading`."""

    def __init__(self, catalogue: Catalogue, since: float = 0, agent_column: str = "") -> None:
        self.catalogue, self.since = catalogue, since
        self._column = find_column(catalogue.setting("columns", []), agent_column or "agent")
        if agent_column and not self._column:
            raise InputError(f"{catalogue.given}: its metadata has no column '{agent_column}'")
        rows = list(catalogue.calls_of_files(since))
        self.num_files = len(rows)
        self._files: dict[int, list[tuple[int, str, dict[str, str]]]] = defaultdict(list)
        for file, call, name, metadata in rows:
            if call:
                self._files[call].append((file, name, json.loads(metadata)))
        self.is_thin = len(self._files) < FEW_CALLS
        groups = self._link({file: call for file, call, *_ in rows if call}) if self._files else []
        self._groups = sorted(groups, key=lambda group: (-len(group), min(member.link.file for member in group)))

    def rows(self) -> Iterator[tuple[tuple[int, int], Link]]:
        """Yield the file's number, the side and the row of each member: the largest group first, and its best first."""
        calls_of = Counter(self._agent(metadata) for own in self._files.values() for *_, metadata in own)
        numbers = Counter[str]()
        for group in self._groups:
            agents = Counter(self._agent(member.link.metadata) for member in group)
            [(agent, shared)] = agents.most_common(1)
            if shared < max(AGENT_CALLS, AGENT_SHARE * calls_of[agent], AGENT_SHARE * len(group)):
                agent = ""
            numbers[kind := "agent" if agent else "voice"] += 1
            for file, side, link in sorted(group, key=lambda member: (-member.link.score, member.link.file)):
                yield (file, side), link._replace(voice=f"{kind}{numbers[kind]}", agent=agent)

    def _agent(self, metadata: Mapping[str, str]) -> str:
        return metadata.get(self._column, "") if self._column else ""

    def _link(self, call_of: Mapping[int, int]) -> list[list[_Member]]:
        vectors, calls, sides, ignored = self._read(call_of)
        firsts: dict[str, int] = {}  # a copy in another coding is no second call
        originals = {x.id: firsts.setdefault(x.original, x.id) for x in self.catalogue.calls_that_have_copies()}
        # Damage makes strangers alike. So all damaged sides count as of one call, and are never joined for that.
        damaged = read_damaged_sides(self.catalogue)
        apart = [
            -1 if at in damaged else originals.get(at[0], at[0])
            for at in zip(calls.tolist(), sides.tolist(), strict=True)
        ]
        labels, scores = link_sides(vectors, np.array(apart))
        sizes = np.bincount(labels)
        wanted = (sizes > 1) & (np.bincount(labels, ignored) < IGNORED_SHARE * sizes)
        groups: dict[int, list[_Member]] = defaultdict(list)
        for number in np.flatnonzero(wanted[labels] & ~ignored).tolist():
            call, side = int(calls[number]), int(sides[number])
            starts = self.catalogue.start_times(call)[side]
            for file, name, metadata in self._files[call]:
                link = Link("", name, starts, float(scores[number]), "", metadata)
                groups[labels[number]].append(_Member(file, side, link))
        return [group for group in groups.values() if len({call_of[member.file] for member in group}) > 1]

    def _read(self, call_of: Mapping[int, int]) -> tuple[Array, Array, Array, Array]:
        """Return each side's vector (N, D), call (N,), place in it (N,), and whether it is an ignored person's (N,)."""
        catalogue, gender = self.catalogue, self.catalogue.system.genders[0]
        agents = read_people(catalogue, [person for person in catalogue.people() if person.ignored])
        watchlist = Watchlist(catalogue, [], agents, DecisionOptions(), partial(draw_from, catalogue))

        parts = []
        for files, blocks in read_batches(catalogue, sorted({gender, *watchlist.genders}), self.since):
            sizes, vectors = blocks[gender].sizes, catalogue.system.verifiers[gender].balanced(blocks[gender].vectors)
            calls = np.array([call_of[file] for file in files.tolist()])
            is_first = np.array([self._files[call_of[file]][0][0] == file for file in files.tolist()]).repeat(sizes)
            places = np.arange(len(vectors)) - np.repeat(np.cumsum(sizes) - sizes, sizes)
            ignored = watchlist.is_ignored(blocks) if agents else np.zeros(len(vectors), bool)
            parts.append([column[is_first] for column in (vectors, calls.repeat(sizes), places, ignored)])
        vectors, calls, places, ignored = map(np.concatenate, zip(*parts, strict=True))
        return vectors, calls, places, ignored
