"""Everyone on the list against every call."""

import json
import math
from collections.abc import Iterator, Mapping
from functools import cache, lru_cache, partial
from typing import NamedTuple

import numpy as np

from twowire.errors import InputError
from twowire.evaluation.detection import DecisionOptions
from twowire.index.blocks import Batch, draw_from, in_threads, read_batches
from twowire.index.catalogue import Catalogue
from twowire.index.people import marked_sides, read_people
from twowire.index.records import WAITING
from twowire.index.scoring import Scored, Watchlist
from twowire.index.shards import read_calls
from twowire.index.shortlist import Shortlist
from twowire.io.log import warn
from twowire.reports.stretches import with_sequels
from twowire.reports.wording import joined
from twowire.types import Array

UNSCORED = "unscored"
MAX_ROWS, SHORTLIST = 1_000_000, 25_000
MISSES_OF_A_SHORTLIST = 1000  # for each person; further down, a shortlist has too many gaps to be worth listing
_FOUND = ("yes", "unsure", "ambiguous", "doubtful")
_MARKS = ("", "rejected", "confirmed")
_HIT = np.dtype(
    [
        ("person", "i4"),
        ("file", "i8"),
        ("score", "f8"),
        ("side", "i1"),
        ("voice", "i1"),
        ("mark", "i1"),
        ("found", "?"),
        ("alike", "i4"),
    ]
)
_ROWS_IN_A_QUERY = 20_000


class Row(NamedTuple):
    """A line of matches.csv. The score of a file that was not searched is NaN."""

    person: str
    file: str
    score: float
    decision: str
    start_times: str
    note: str
    metadata: Mapping[str, str]


class Search:
    """Scores the calls added `since` a time. Use it, and its rows, while `reading`.

    `hits` has each person's matches and, up to `max_rows` in all unless that is 0, their best other calls. Of more
    calls than `shortlist`, unless that is 0, only about so many are scored in full, which `num_scored` then counts.
    """

    def __init__(
        self,
        catalogue: Catalogue,
        costs: DecisionOptions,
        since: float = 0,
        max_rows: int = MAX_ROWS,
        shortlist: int = SHORTLIST,
        only: str = "",
        voice: int | None = None,
        threads: int = 1,
    ) -> None:
        everyone = read_people(catalogue)
        self.catalogue, self.costs, self.since = catalogue, costs, since
        self.people = [person for person in everyone if not person.ignored and only in ("", person.name)]
        for person in catalogue.people():
            if not person.choice.voices and only in ("", person.name):
                warn(f"{person.name} is not enrolled, and is left out; steps/add_person.sh takes more recordings")
        if not self.people:
            raise InputError(f"{catalogue.given}: nobody is on its list; steps/add_person.sh adds people")
        self.num_files, calls, *_ = catalogue.totals(since)
        self._quota = max(max_rows // len(self.people), 1) if max_rows > 0 else self.num_files
        agents = [person for person in everyone if person.ignored]
        sample_of = cache(partial(draw_from, catalogue))
        self._watchlist = Watchlist(catalogue, self.people, agents, costs, sample_of, voice)
        self._marks = self._read_marks()
        self.is_shortlisted, self.num_scored = 0 < shortlist < calls, 0
        select = None
        if self.is_shortlisted:
            self._quota = min(self._quota, MISSES_OF_A_SHORTLIST)
            select = Shortlist(catalogue.system, self.people, sample_of, shortlist / calls, list(self._marks))
        batches = read_batches(catalogue, self._watchlist.genders, since, threads, select)
        self._floors = np.full(len(self.people), -np.inf)
        parts, size, limit = [np.empty(0, _HIT)], 0, 2 * self._quota * len(self.people)
        for numbers, scored in in_threads(self._score, batches, threads):
            self.num_scored += len(numbers)
            parts.append(self._worth_keeping(numbers, scored))
            if (size := size + len(parts[-1])) > limit:
                parts = [self._best(np.concatenate(parts))]
                size, limit = len(parts[0]), max(limit, 2 * len(parts[0]))
        self.hits = self._best(np.concatenate(parts))

    def rows(self) -> Iterator[Row]:
        """Yield each person's rows, best first. If some are left out, a file not searched has one row for everyone."""
        ends = np.searchsorted(self.hits["person"], np.arange(1, len(self.people)))
        whole = self.num_files <= self._quota and not self.is_shortlisted
        for person, hits in zip(self.people, np.split(self.hits, ends), strict=True):
            yield from (row for _, row in self.describe(hits))
            yield from self._unscored(person.name) if whole else ()
        yield from () if whole else self._unscored("")

    def describe(self, hits: Array) -> Iterator[tuple[tuple[int, int, int, str], Row]]:
        """Yield the file's number, the side, the voice and the mark of some hits, and their rows."""
        enrolled = [
            {side.recording for voice in person.enrollment.voices for side in voice.sides} for person in self.people
        ]
        parse = lru_cache(1024)(json.loads)
        for start in range(0, len(hits), _ROWS_IN_A_QUERY):
            some = hits[start : start + _ROWS_IN_A_QUERY]
            rows = self.catalogue.cells_of_files(some["file"].tolist())
            for hit, (name, starts, note, metadata, key) in zip(some.tolist(), rows, strict=True):
                person, file, score, side, voice, mark, found, alike = hit
                decision, reason = self._verdict(person, voice, mark, found)
                if key in enrolled[person] and not mark:
                    reason = joined(reason, "one of the enrolment calls")
                times = with_sequels(starts.split("\n"), side, alike) if found else ""
                row = Row(self.people[person].name, name, score, decision, times, joined(reason, note), parse(metadata))
                yield (file, side, voice, _MARKS[mark]), row

    def count_files(self) -> dict[str, int]:
        """Return the number of files with each decision but `no`."""
        found = self.hits[self.hits["found"]]
        kinds = np.zeros(len(found), int)
        for person, verdicts in enumerate(self._watchlist.verdicts):
            for voice, (decision, _) in enumerate(verdicts):
                if decision != "yes":
                    own = (found["person"] == person) & (found["voice"] == voice) & (found["mark"] == 0)
                    kinds[own] = _FOUND.index(decision)
        counts = {word: len(np.unique(found["file"][kinds == kind])) for kind, word in enumerate(_FOUND)}
        return {word: number for word, number in counts.items() if number}

    def _score(self, batch: Batch) -> tuple[Array, Scored]:
        return batch.files, self._watchlist.score(batch.blocks)

    def _verdict(self, person: int, voice: int, mark: int, found: bool) -> tuple[str, str]:
        if mark:
            return "yes" if found else "no", _MARKS[mark]
        if not found:
            return "no", ""
        decision, reason = self._watchlist.verdicts[person][voice]
        return decision, joined(f"voice {voice + 1}" * (len(self.people[person].enrollment.voices) > 1), reason)

    def _unscored(self, person: str) -> Iterator[Row]:
        for file in self.catalogue.unsearched(self.since):
            yield Row(person, file.name, math.nan, UNSCORED, "", file.problem or WAITING, file.metadata)

    def _read_marks(self) -> dict[int, list[tuple[int, bool, int | None]]]:
        """Return, by file, each mark's person, its verdict, and its side if that was found."""
        places = {person.number: place for place, person in enumerate(self.people)}
        own = [mark for mark in self.catalogue.marks() if mark.person in places]
        sides = marked_sides(own, read_calls(self.catalogue, {mark.call for mark in own}))
        marks: dict[int, list[tuple[int, bool, int | None]]] = {}
        for mark in own:
            marks.setdefault(mark.file, []).append((places[mark.person], bool(mark.confirmed), sides.get(mark)))
        return marks

    def _worth_keeping(self, numbers: Array, scored: Scored) -> Array:
        found, marks = scored.scores > self.costs.threshold, np.zeros(scored.scores.shape, np.int8)
        for column in np.flatnonzero(np.isin(numbers, list(self._marks))):
            for person, confirmed, side in self._marks[numbers[column]]:
                found[person, column], marks[person, column] = confirmed, 1 + confirmed
                if side is not None:
                    scored.sides[person, column] = side
        at = np.nonzero(found | (marks > 0) | (scored.scores > self._floors[:, None]))
        columns = at[0], numbers[at[1]], scored.scores[at], scored.sides[at], scored.voices[at], marks[at], found[at]
        return np.rec.fromarrays([*columns, scored.alike[at]], _HIT).view(np.ndarray)

    def _best(self, hits: Array) -> Array:
        """Sort hits, drop those beyond each person's quota, and note the score that a later one must beat."""
        hits = hits[np.lexsort((hits["file"], -hits["score"], hits["person"]))]
        ranks = np.arange(len(hits)) - np.searchsorted(hits["person"], np.arange(len(self.people)))[hits["person"]]
        last = hits[ranks == self._quota - 1]
        self._floors[last["person"]] = last["score"]
        return hits[(ranks < self._quota) | hits["found"] | (hits["mark"] > 0)]
