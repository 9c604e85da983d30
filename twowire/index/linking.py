"""The voices that recur in an index."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from twowire.errors import InputError
from twowire.index.metadata import find_column
from twowire.index.people import read_ignored
from twowire.index.questions import Here

AGENT_CALLS, AGENT_SHARE = 3, 0.5  # of the agent's calls that have the voice, and of the voice's that are the agent's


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

    def __init__(self, asked: Here, since: float = 0, agent_column: str = "") -> None:
        self.catalogue = catalogue = asked.catalogue
        self.since = since
        self._column = find_column(catalogue.setting("columns", []), agent_column or "agent")
        if agent_column and not self._column:
            raise InputError(f"{catalogue.given}: its metadata has no column '{agent_column}'")
        rows = list(catalogue.calls_of_files(since))
        self.num_files = len(rows)
        self._files: dict[int, list[tuple[int, str, dict[str, str]]]] = defaultdict(list)
        for file, call, name, metadata in rows:
            if call:
                self._files[call].append((file, name, json.loads(metadata)))
        call_of, groups = {file: call for file, call, *_ in rows if call}, defaultdict[int, list[_Member]](list)
        for first_file, name, voice, score in asked.link(read_ignored(catalogue), since):
            call, side = call_of[int(first_file)], int(name.rpartition("-")[2]) - 1
            starts = catalogue.start_times(call)[side]
            groups[voice] += [_Member(n, side, Link("", x, starts, score, "", own)) for n, x, own in self._files[call]]
        self.has_few_voices = any(
            model.has_few_voices for model in asked.collections(catalogue.system.genders).values()
        )
        self._groups = sorted(
            groups.values(), key=lambda group: (-len(group), min(member.link.file for member in group))
        )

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
