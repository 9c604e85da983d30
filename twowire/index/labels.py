"""The labels that an index has of its own calls, from its call log and its marks, and the scale that they give."""

import json
from collections import defaultdict
from collections.abc import Container, Hashable, Sequence
from typing import TYPE_CHECKING

import numpy as np

from twowire.collection.archive import Labelled, MarkedHits, Scale, Sought
from twowire.index.calls.metadata import call_namer, column_of, values_of
from twowire.index.calls.replays import replay_notes
from twowire.index.calls.shards import read_calls
from twowire.index.catalogue.records import SearchedFile
from twowire.index.people.voices import read_people

if TYPE_CHECKING:
    from twowire.index.archive import IndexArchive

LATEST_FILES = 20_000  # among which labels are sought
MOST_CALLS, CALLS_OF_AN_ACCOUNT, MOST_MARKS = 600, 6, 600
BUSIEST = 50  # a value that more of those calls have, such as "unknown", is nobody's account


def recall_scale(archive: "IndexArchive") -> Scale:
    stored = archive.index.learnt.get(f"scale {archive.gender}")
    return Scale(*json.loads(stored)) if stored else Labels(archive).scale()


def remember_scale(archive: "IndexArchive") -> None:
    """Call it while `writing`."""
    scale = archive.scale
    with archive.index.changing():
        archive.index.learnt.put(f"scale {archive.gender}", json.dumps(scale).encode())


class Labels:
    """A `file` of each of some calls that have one account, their `callers`, and the scores of those among them.

    A caller who is marked as not the holder counts as an account of their own. Use it while `reading`.
    """

    def __init__(self, archive: "IndexArchive", column: str = "") -> None:
        self._archive, self.column = archive, column_of(archive.index, "account", column)
        self._is_of_use = archive.learns and bool(archive.model) and not archive.has_few_voices
        self.files, self.callers = list[SearchedFile](), list[Sought]()
        self.labelled = Labelled(np.empty((0, 0)), np.empty(0, int))
        if self.column and archive.model and (accounts := self._choose()):
            self._score(accounts)

    def scale(self, without: Container[str] = ()) -> Scale:
        """Fit the scale to all labels but those of the calls on some accounts."""
        if not self._is_of_use:
            return Scale()
        among = np.array([file.metadata[self.column] not in without for file in self.files], bool)
        return self.labelled.scale(among, self._marked_hits(without))

    def _choose(self) -> list[list[list[SearchedFile]]]:
        """Return the files of each call of some accounts, first of those that have several calls."""
        index, accounts = self._archive.index, defaultdict[Hashable, dict[Hashable, list[SearchedFile]]](dict)
        call_of, replays, seen = call_namer(index), replay_notes(index), set()
        impostors = {each.file for each in index.verdicts.of() if each.account and not each.confirmed}
        originals: dict[int | None, str] = {call.id: call.original for call in index.calls.with_copies()}
        for file in index.files.latest(LATEST_FILES):
            names, original = values_of(file.metadata.get(self.column)), originals.get(file.call, file.call)
            if len(names) == 1 and file.id not in replays and original not in seen:
                seen.add(original)
                accounts[file.id if file.id in impostors else names[0]].setdefault(call_of(file), []).append(file)
        usable = [list(own.values())[:CALLS_OF_AN_ACCOUNT] for own in accounts.values() if len(own) <= BUSIEST]
        usable.sort(key=lambda calls: len(calls) == 1)
        fit = np.searchsorted(np.cumsum([*map(len, usable)]), MOST_CALLS, "right")
        return usable[:fit] if usable and len(usable[0]) > 1 else []

    def _score(self, accounts: Sequence[Sequence[Sequence[SearchedFile]]]) -> None:
        """Of a call's legs or parts, the one with most of the caller's speech stands for it."""
        archive, calls = self._archive, [(n, files) for n, own in enumerate(accounts) for files in own]
        stored = read_calls(archive.index, {x.call or 0 for _, files in calls for x in files}, archive.gender)

        def caller_seconds(file: SearchedFile) -> float:
            batch = archive.batch_of([stored[file.call or 0].sides])
            return float(archive.roles(batch).caller @ batch.block.seconds)

        self.files = [max(files, key=caller_seconds) if len(files) > 1 else files[0] for _, files in calls]
        sides, numbers = [stored[file.call or 0].sides for file in self.files], np.array([n for n, _ in calls])
        self.callers, self.labelled = archive.label(sides, archive.clues(sides), numbers)

    def _marked_hits(self, without: Container[str]) -> MarkedHits:
        """A rejected call is scored as it was before it became the person's rival."""
        archive, index = self._archive, self._archive.index
        listed = [x for x in index.people.all() if x.gender == archive.gender and x.choice.status == "ok"]
        listed = [each for each in listed if each.choice.voices and not each.ignored]
        places = {person.id: place for place, person in enumerate(listed)}
        marks = list({(x.person, x.call): x for x in index.marks.of() if x.person in places}.values())[:MOST_MARKS]
        files = index.files.by_number(mark.file for mark in marks)
        marks = [mark for mark in marks if files[mark.file].metadata.get(self.column, "") not in without]
        if len({mark.confirmed for mark in marks}) < 2:
            return MarkedHits()
        calls = read_calls(index, {mark.call for mark in marks}, archive.gender)
        sought = [each._replace(rejected=()) for each in archive.sought(read_people(index, listed))]
        hits = archive.watchlist(sought, Scale()).score(archive.batch_of([call.sides for call in calls.values()]))
        people, columns = np.array([places[x.person] for x in marks]), [list(calls).index(x.call) for x in marks]
        confirmed = np.array([mark.confirmed for mark in marks], bool)
        return MarkedHits(hits["score"][people, columns], people, confirmed, index.calls.count_searched())
