"""The voices that recur in an index."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, repeat
from typing import NamedTuple

import numpy as np

from twowire.index.archive import IndexArchive
from twowire.index.calls.metadata import call_namer, column_of, values_of
from twowire.index.calls.scope import Scope
from twowire.index.catalogue.records import SearchedFile
from twowire.index.marks.verdicts import Spot, Verdicts
from twowire.index.people.voices import read_people
from twowire.index.results.search import MARKS

REJECTED = MARKS[1]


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


class Member(NamedTuple):
    """A `mark` is the analyst's, for this side in this voice."""

    file: SearchedFile
    side: int
    score: float
    mark: str


class _Group(NamedTuple):
    members: Sequence[Member]
    agent: str
    calls: int
    accounts: int
    listed: str


class _Voice(NamedTuple):
    """The `scores` at which some sides joined a voice, and whose it is."""

    scores: dict[Spot, float]
    agent: str = ""
    listed: str = ""


class Links:
    """Groups the sides of all the calls, and keeps the voices that are in one added `since` a time.

    Use it while `reading`.
    """

    def __init__(self, archive: IndexArchive, since: float = 0, account_column: str = "") -> None:
        self.index = index = archive.index
        self.scope, self.account_column = Scope(since), column_of(index, "account", account_column)
        self.has_few_voices, self._verdicts, self._call_of = archive.has_few_voices, Verdicts(index), call_namer(index)
        voices = self._link(archive)
        corrected = self._verdicts.regroup([voice.scores for voice in voices])
        groups = (self._group(*each) for each in zip(corrected, chain(voices, repeat(_Voice({}))), strict=False))
        recent = [x for x in groups if x.calls > 1 and any(member.file.added >= since for member in x.members)]
        self._groups = sorted(recent, key=lambda x: (-x.accounts, -x.calls, min(each.file.name for each in x.members)))

    def rows(self) -> Iterator[tuple[Member, Link]]:
        """Yield each member and its row, the voice with most accounts first. Rejected members come last."""
        numbers = Counter[str]()
        for members, agent, calls, accounts, listed in self._groups:
            numbers[kind := "agent" if agent else "voice"] += 1
            for member in sorted(members, key=lambda each: (each.mark == REJECTED, -each.score, each.file.name)):
                file, side, score, _ = member
                starts = self.index.calls.start_times(file.call or 0)[side]
                own = f"{kind}{numbers[kind]}", file.name, starts, score, agent, file.metadata
                yield member, Link(*own, calls, accounts, listed)

    def _link(self, archive: IndexArchive) -> list[_Voice]:
        """An agent's voices become one, and those of the ignored people are left out."""
        index, since, everyone = self.index, self.scope.since, self.index.people.all()
        people = read_people(index, [x for x in everyone if not x.ignored and x.choice.status == "ok"], archive.gender)
        listed, new = {x.name: [x.enrollment.target.sides] for x in people}, index.calls.added_since(since)
        ignored, voices = {each.name for each in everyone if each.ignored}, dict[str | int, _Voice]()
        for n, voice in enumerate(
            archive.link(archive.batches(by_call=True), listed, np.array(new) if since else None)
        ):
            if voice.agent not in ignored:
                whose = (voice.agent or "unnamed") * voice.is_agent, voice.person
                spots = zip(voice.calls.tolist(), voice.places.tolist(), strict=True)
                own = voices.setdefault(voice.agent or n, _Voice({}, *whose))
                own.scores.update(zip(spots, voice.scores.round(4).tolist(), strict=True))
        return list(voices.values())

    def _group(self, spots: set[Spot], voice: _Voice) -> _Group:
        """A call that is in several files gives a member for each, with the side that is surest to have the voice."""
        verdicts, sides = self._verdicts, {}
        rejected = [spot for spot in voice.scores.keys() - spots if verdicts.of_voices.get(spot) is False]
        for spot in *rejected, *sorted(spots, key=lambda spot: (voice.scores.get(spot, 0), spot)):
            mark = MARKS[2 * verdicts.of_voices.get(spot, False)] if spot in spots else REJECTED
            sides[spot[0]] = spot[1], voice.scores.get(spot, 0), mark
        members = [Member(file, *sides[file.call or 0]) for file in self.index.files.of_calls(sides)]
        files = [member.file for member in members if member.mark != REJECTED]
        calls = len(set({file.call: self._call_of(file) for file in files}.values()))
        accounts = {x for file in files for x in values_of(file.metadata.get(self.account_column))}
        return _Group(members, voice.agent, calls, len(accounts), verdicts.person_of(spots, voice.listed))
