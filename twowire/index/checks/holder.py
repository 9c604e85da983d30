"""One new call against the history of its account."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from twowire.analysis.together import Analysed
from twowire.collection.archive import Notes
from twowire.collection.decisions import ACCOUNT_ANSWERS
from twowire.diarization.fingerprints import Library
from twowire.diarization.replays import EarlierCalls, Replay
from twowire.enrollment.sides import Call, Side, find_copies
from twowire.index.archive import IndexArchive
from twowire.index.calls import fingerprints
from twowire.index.calls.metadata import call_namer
from twowire.index.calls.replays import history_of, replay_notes
from twowire.index.calls.shards import read_calls
from twowire.io.content import number_of
from twowire.reports.wording import joined, replay_note
from twowire.types import Array


class Verdict(NamedTuple):
    decision: str
    probability: float
    score: float
    note: str


class History:
    """An account's calls, the earliest first. Make it while `reading`."""

    def __init__(self, archive: IndexArchive, column: str, account: str, greetings: Sequence[Array]) -> None:
        index, self._archive = archive.index, archive
        self._files = list({file.call: file for file in history_of(index, column, account)}.values())
        self.is_known = bool(index.files.having(column, account, 1))
        stored = read_calls(index, numbers := [file.call or 0 for file in self._files], archive.gender)
        self._calls = [stored[number] for number in numbers]
        self._agents = [archive.agents_in(call.name) for call in self._calls]
        self._names, replays = [*map(call_namer(index), self._files)], replay_notes(index)
        self._replays = {place for place, file in enumerate(self._files) if file.id in replays}
        marks = {each.call: bool(each.confirmed) for each in index.verdicts.of(account)}
        self._marks = {(0, place): marks[call] for place, call in enumerate(numbers) if call in marks}
        archive.scale  # noqa: B018  # it is read now, while the index stands still
        peaks = dict(fingerprints.of_calls(index, index.calls.numbered(numbers)))
        none = np.empty((0, 3), np.int32)
        self._earlier = EarlierCalls([peaks.get(call.name, none) for call in self._calls], Library(greetings))

    def played_in(self, call: Call, start: float = 0) -> Iterator[Replay]:
        """Yield what a call plays of the account's earlier ones. It may be a window, from a `start` in seconds."""
        if isinstance(call, Analysed) and call.fingerprint is not None:
            speed = call.sides[0].quality.speed if call.sides[0].quality else 1
            turns = [x._replace(start=x.start * speed, end=x.end * speed) for side in call.sides for x in side.turns]
            for each in self._earlier.played_in(call.fingerprint, turns):
                yield each._replace(start=start + each.start / speed, end=start + each.end / speed)

    def renumbered(self, played: Sequence[Replay], earlier: "History") -> list[Replay]:
        """Take what was found with an `earlier` history. A call that has left the account since is dropped."""
        places = {file.call: place for place, file in enumerate(self._files)}
        return [
            x._replace(original=places[call]) for x in played if (call := earlier._files[x.original].call) in places
        ]

    def judge(self, sides: Sequence[Side], agents: Sequence[str], played: Sequence[Replay], is_live: bool) -> Verdict:
        """The index may have this very call, which must not be compared with itself."""
        copies = {each.original for each in played if each.is_copy}
        copies |= {n for n, call in enumerate(self._calls) if find_copies({"one": call.sides, "other": sides})}
        own_names = {self._names[place] for place in copies}
        others = [place for place, name in enumerate(self._names) if name not in own_names]
        played = [each for each in played if each.original in others]

        new, calls = len(self._calls), [*(self._calls[place].sides for place in others), sides]
        originals = [number_of(self._calls[x].sides[0].original or self._calls[x].name) for x in others]
        batch = self._archive.batch_of(calls, [*(self._agents[place] for place in others), agents])
        batch = batch._replace(numbers=np.array([*others, new]), originals=np.array([*originals, 0]))
        is_replay = bool(played or copies & self._replays)
        replays = self._replays.union([new] * is_replay)
        notes = Notes(dict(enumerate(self._names)), replays, [new], [new] * is_live, self._marks)
        found = self._archive.check_accounts([[*others, new]], lambda: [batch], notes)[-1]
        said = ACCOUNT_ANSWERS[found["answer"]], float(found["probability"]), float(found["score"])
        return Verdict(*said, self._note(played))

    def _note(self, played: Sequence[Replay]) -> str:
        notes = []
        for original in dict.fromkeys(each.original for each in played):
            starts, ends = zip(*(each[1:3] for each in played if each.original == original), strict=True)
            notes.append(replay_note(self._files[original].name, min(starts), max(ends)))
        return joined(*notes)
