"""Folders of calls as analysts might have them, put together from sides whose speakers are known."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from twowire.backend.labelled import Labelled
from twowire.collection.enroll import Voice
from twowire.enrollment.sides import Side
from twowire.types import Array

ENOUGH_TO_ENROL = 9  # vectors: three sides, in each of their forms


class Folder(NamedTuple):
    """`share` of the calls have the person. `agent` of them have one other voice; `sides` is 1 for voicemails."""

    calls: int = 100
    share: float = 0.05
    agent: float = 0.0
    sides: int = 2
    among_men: bool = False
    elsewhere: float = 0.0
    brief: bool = False


FOLDERS = {
    "The person in no call of 100": Folder(share=0),
    "In 1 of 100": Folder(share=0.01),
    "In half of 30": Folder(30, 0.5),
    "In all of 15": Folder(15, 1),
    "In half of 30 voicemails": Folder(30, 0.5, sides=1),
    "In all of 15 voicemails": Folder(15, 1, sides=1),
    "One agent in 80% of 30 calls": Folder(30, 0.1, agent=0.8),
    "A woman among men, and 3 other women": Folder(among_men=True),
    "Half from the other site": Folder(elsewhere=0.5),
    "Nine tenths from it": Folder(elsewhere=0.9),
    "All from it": Folder(elsewhere=1),
    "Voicemails, half from it": Folder(sides=1, elsewhere=0.5),
    "1 call": Folder(1, 0.5),
    "5 calls": Folder(5, 0.2),
    "10 calls": Folder(10, 0.2),
    "20 calls": Folder(20, 0.1),
    "10,000 calls, whose sides repeat": Folder(10_000, 0.002),
    "Calls of 5 s, at the mild site": Folder(brief=True),
}


class Stock:
    """The sides of one site to draw from. Those of one session of each speaker are kept for enrolment."""

    def __init__(self, data: Labelled, site: str, rng: "np.random.Generator") -> None:
        self.data, self.site, self.rng = data, site, rng
        self._sides = [
            Side(str(row), "", *pair) for row, pair in enumerate(zip(data.vectors, data.seconds, strict=True))
        ]
        self.speakers = np.unique(data.speakers).tolist()
        self.people = [name for name in self.speakers if len(set(data.sessions[data.speakers == name])) > 1]

    def is_woman(self, speaker: str) -> bool:
        return bool(self.data.genders[self.data.speakers == speaker][0] == "f")

    def speaker_of(self, side: Side) -> str:
        return str(self.data.speakers[int(side.name)])

    def draw(self, allowed: Array, count: int) -> list[Side]:
        """Draw from the sides in a mask, repeating one only when all have been drawn."""
        return [self._sides[row] for row in np.resize(self.rng.permutation(np.flatnonzero(allowed)), count)]

    def of(self, speaker: str, count: int, across_sessions: bool = False) -> list[Side]:
        own = (self.data.speakers == speaker) & (self.data.originals == self.site)
        return self.draw(own if across_sessions else own & (self.data.sessions == self._known_session(speaker)), count)

    def strangers(self, count: int, apart_from: Sequence[str] = ()) -> list[Side]:
        """Draw a side each of different speakers."""
        names = self.rng.permutation([name for name in self.speakers if name not in apart_from])[:count]
        return [self.of(name, 1, across_sessions=True)[0] for name in names]

    def voice(self, person: str) -> Voice:
        return Voice(self.of(person, 3), 1.0, self.strangers(3, [person]))

    def folder(self, person: str, plan: Folder) -> list[list[Side]]:
        if 0 < plan.elsewhere < 1:
            away = round(plan.elsewhere * plan.calls)
            parts = plan._replace(calls=away, elsewhere=1), plan._replace(calls=plan.calls - away, elsewhere=0)
            return [call for part in parts for call in self.folder(person, part)]
        data, rng = self.data, self.rng
        site = (
            "brief" if plan.brief else ({"mild": "harsh", "harsh": "mild"}[self.site] if plan.elsewhere else self.site)
        )
        usable = data.originals == site
        own = usable & (data.speakers == person) & (data.sessions != self._known_session(person))
        others = usable & (data.speakers != person)
        crowd = others & (data.genders == "m") if plan.among_men else others
        firsts = self.draw(own, int(plan.calls * plan.share + rng.random()))
        firsts += self.draw(others & (data.genders == "f"), 3 * plan.among_men)
        agent = rng.choice([name for name in self.speakers if name != person])
        seconds = self.draw(others & (data.speakers == agent), round(plan.agent * plan.calls))
        rest = self.draw(crowd, 2 * plan.calls - len(firsts) - len(seconds))
        sides = [*firsts, *rest, *seconds]
        return [[sides[number], sides[plan.calls + number]][: plan.sides] for number in range(plan.calls)]

    def _known_session(self, speaker: str) -> str:
        sessions, counts = np.unique(self.data.sessions[self.data.speakers == speaker], return_counts=True)
        return str(sessions[np.argmin(np.where(counts >= ENOUGH_TO_ENROL, counts, np.inf))])
