"""The voices that recur in an index."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from twowire.index.archive import IndexArchive
from twowire.index.calls.metadata import call_namer, column_of, values_of
from twowire.index.calls.scope import Scope
from twowire.index.catalogue.records import SearchedFile
from twowire.index.people.voices import read_people


class Link(NamedTuple):
    """A line of voices.csv or, if the voice is an `agent`'s, of agent_voices.csv.

    The voice is in so many `calls`, on so many `accounts`, and may be that of a `listed` person.
    """

    voice: str
    file: str
    start_times: str
    score: float
    agent: str
    metadata: Mapping[str, str]
    calls: int
    accounts: int
    listed: str


class _Member(NamedTuple):
    file: SearchedFile
    side: int
    score: float


class _Group(NamedTuple):
    members: Sequence[_Member]
    agent: str
    calls: int
    accounts: int
    listed: str


class Links:
    """Groups the sides of all the calls, and keeps the voices that are in one added `since` a time.

    Use it while `reading`.
    """

    def __init__(self, archive: IndexArchive, since: float = 0, account_column: str = "") -> None:
        self.index = index = archive.index
        self.scope, self.account_column = Scope(since), column_of(index, "account", account_column)
        self.has_few_voices, everyone = archive.has_few_voices, index.people.all()
        people = read_people(index, [x for x in everyone if not x.ignored and x.choice.status == "ok"], archive.gender)
        ignored, voices = {each.name for each in everyone if each.ignored}, defaultdict(list)
        listed, new = {x.name: [x.enrollment.target.sides] for x in people}, index.calls.added_since(since)
        found = archive.link(archive.batches(by_call=True), listed, np.array(new) if since else None)
        for number, voice in enumerate(found):
            if voice.agent not in ignored:
                voices[voice.agent or number].append(voice)  # an agent may have several
        groups, call_of = [], call_namer(index)
        for own in voices.values():
            joins = (each for voice in own for each in zip(*(column.tolist() for column in voice[:3]), strict=True))
            sides = {call: (side, round(score, 4)) for call, side, score in sorted(joins, key=lambda each: each[2])}
            # A call that is in several files gives a member for each, with the side that is surest to have the voice.
            members = [_Member(file, *sides[file.call or 0]) for file in index.files.of_calls(sides)]
            calls = len(set({each.file.call: call_of(each.file) for each in members}.values()))
            if calls > 1 and any(member.file.added >= since for member in members):
                accounts = {x for each in members for x in values_of(each.file.metadata.get(self.account_column))}
                agent = (own[0].agent or "unnamed") * own[0].is_agent
                groups.append(_Group(members, agent, calls, len(accounts), own[0].person))
        self._groups = sorted(groups, key=lambda x: (-x.accounts, -x.calls, min(each.file.name for each in x.members)))

    def rows(self) -> Iterator[tuple[tuple[int, int], Link]]:
        """Yield the file's number, the side and the row of each member: the voice with most accounts first."""
        numbers = Counter[str]()
        for members, agent, calls, accounts, listed in self._groups:
            numbers[kind := "agent" if agent else "voice"] += 1
            for file, side, score in sorted(members, key=lambda member: (-member.score, member.file.name)):
                starts = self.index.calls.start_times(file.call or 0)[side]
                own = f"{kind}{numbers[kind]}", file.name, starts, score, agent, file.metadata
                yield (file.id or 0, side), Link(*own, calls, accounts, listed)
