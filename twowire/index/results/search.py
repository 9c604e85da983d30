"""Everyone on the list against every call."""

import json
import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from twowire.collection.archive import HIT, Scale, Sought
from twowire.collection.decisions import ANSWERS, NO, YES
from twowire.enrollment.sides import places
from twowire.errors import InputError
from twowire.evaluation.detection import DecisionOptions
from twowire.index.archive import Archives, IndexArchive
from twowire.index.calls.replays import replay_notes
from twowire.index.calls.scope import Scope
from twowire.index.catalogue.records import EARLIER_TARGET, WAITING
from twowire.index.directory import IndexDir
from twowire.index.marks.verdicts import Verdicts
from twowire.index.people.voices import Person, read_people
from twowire.index.results.alerts import Place, alert_of
from twowire.index.results.budget import DEFERRED, Budget
from twowire.io.log import warn
from twowire.reports.stretches import with_sequels
from twowire.reports.wording import IMPLIED, joined
from twowire.types import Array

UNSCORED = "unscored"
MAX_ROWS = 1_000_000
MANY_FILES, MISSES_AMONG_MANY = 25_000, 1000  # for each person; nobody reads further down so long a list
MARKS = ("", "rejected", "confirmed")
_DECIDED = np.dtype(
    [
        *HIT.descr,
        *[("probability", "f8"), ("answer", "i1"), ("mark", "i1"), ("known", "?"), ("implied", "?"), ("deferred", "?")],
        *[("sound_probability", "f8"), ("sound_answer", "i1")],
    ]
)
"""A hit is `known` if the person was enrolled from that call. Its mark may be only `implied` by other marks. The last
two fields are what the sound alone says.
"""
_ROWS_IN_A_QUERY = 20_000


class Row(NamedTuple):
    """A line of matches.csv. The score and the probability of a file that was not searched are NaN.

    A hit has the id of its `alert`.
    """

    person: str
    file: str
    score: float
    decision: str
    start_times: str
    note: str
    metadata: Mapping[str, str]
    probability: float
    alert: str = ""


class _Mark(NamedTuple):
    """A mark has no `side` if that speech was not found. It may be only `implied` by marks on other pages."""

    confirmed: bool
    side: int | None
    implied: bool = False


def read_sought(index: IndexDir, only: str = "") -> list[Person]:
    """Return everyone who can be looked for, or `only` one."""
    listed = [person for person in index.people.all() if only in ("", person.name)]
    for person in listed:
        if not (person.choice.voices or person.name.startswith(EARLIER_TARGET)):
            warn(f"{person.name} is not enrolled, and is left out; steps/add_person.sh takes more recordings")
    return read_people(index, [person for person in listed if not person.ignored])


class Search:
    """Scores the calls in a `scope`, for everyone or `only` one person, and perhaps one `voice` of theirs.

    `hits` has all that is marked, is in one of the `files` or is like the person, and each person's best other calls:
    up to `max_rows` in all, unless that is 0. With a reader's `place`, it has just the hits that are new to them.
    Use it, and its rows, while `reading`.
    """

    def __init__(
        self,
        index: IndexDir,
        costs: DecisionOptions | None,
        scope: Scope = Scope(),
        max_rows: int = MAX_ROWS,
        only: str = "",
        voice: int | None = None,
        place: Place | None = None,
        files: Sequence[int] = (),
        alerts_per_day: int | None = None,
    ) -> None:
        self.index, self._archives, self.budget = index, Archives(index), Budget(index, alerts_per_day)
        self.scope, self.place, self.people = scope, place, read_sought(index, only)
        if not self.people:
            raise InputError(f"{index.given}: nobody is on its list; steps/add_person.sh adds people")
        self.costs, self.num_files = self._archives[self.people[0].gender].costs(costs), scope.count(index)
        self._quota = max(max_rows // len(self.people), 1) if max_rows > 0 else max(self.num_files, 1)
        if max_rows > 0 and self.num_files > MANY_FILES:
            self._quota = min(self._quota, MISSES_AMONG_MANY)
        self._sought: dict[str, list[Sought]] = {}
        marks, self._replays = self._read_marks(), replay_notes(index)
        wanted = sorted({*files, *(file for _, file in marks)})
        hits = np.concatenate([self._look_for(*own, voice, wanted) for own in self._archives.of_people(self.people)])
        hits = hits[np.argsort(hits["person"], kind="stable")]
        _apply(marks, hits)
        ranks = places(np.bincount(hits["person"]))
        hits = hits[(ranks < self._quota) | (hits["answer"] != NO) | np.isin(hits["call"], wanted)]
        alerts = hits[is_alert := ((hits["answer"] != NO) | (hits["mark"] > 0)) & ~hits["known"]]
        order = alerts["probability"] + alerts["score"] * 1e-9  # many are certain
        hits["deferred"][is_alert] = self.budget.defers(alerts["call"].tolist(), order, alerts["mark"] > 0)
        hits = hits[self._are_new(hits, place)] if place else hits
        self.deferred = hits["probability"][hits["deferred"]].tolist()
        self.hits = hits[~hits["deferred"]] if place else hits

    @property
    def scale(self) -> Scale:
        return self._archives[self.people[0].gender].scale

    def rows(self) -> Iterator[Row]:
        """Yield each person's rows, best first. If some are left out, a file not searched has one row for everyone."""
        ends = np.searchsorted(self.hits["person"], np.arange(1, len(self.people)))
        whole = self.num_files <= self._quota and not self.place
        for person, hits in zip(self.people, np.split(self.hits, ends), strict=True):
            yield from (row for _, row in self.describe(hits))
            yield from self._unscored(person.name) if whole else ()
        yield from () if whole else self._unscored("")

    def describe(self, hits: Array) -> Iterator[tuple[str, Row]]:
        """Yield the marks of some hits, and their rows."""
        parse, verdict = lru_cache(1024)(json.loads), lru_cache(None)(self._verdict)
        for start in range(0, len(hits), _ROWS_IN_A_QUERY):
            some = hits[start : start + _ROWS_IN_A_QUERY]
            rows = self.index.files.result_cells(some["call"].tolist())
            for hit, (name, digest, starts, note, metadata) in zip(some.tolist(), rows, strict=True):
                person, file, score, side, voice, alike, _, probability, answer, mark, is_known, implied, deferred = (
                    hit[:13]
                )
                decision, reason = verdict(person, voice, mark, answer)
                reason = IMPLIED[answer == YES] if implied else reason
                if deferred:
                    decision, reason = DEFERRED, joined(f"{decision}, but beyond the day's alerts", reason)
                if is_known:
                    reason = joined(reason, "a known call, from which the voice was learnt")
                times = "" if answer == NO else with_sequels(starts.split("\n"), side, alike)
                said = decision, times, joined(reason, self._replays.get(file, ""), note), parse(metadata), probability
                who, is_hit = self.people[person].name, (answer != NO or mark) and not is_known
                alert = alert_of(self.index, "person", who, digest).id if is_hit else ""
                yield "" if implied else MARKS[mark], Row(who, name, score, *said, alert)

    def count(self) -> Counter[str]:
        """Return the number of rows that have each decision but `no`. Known calls and deferred hits are left out."""
        found = self.hits[(self.hits["answer"] != NO) & ~self.hits["known"] & ~self.hits["deferred"]]
        words = np.array([[x.enrollment.in_words(n)[0] for n in range(len(ANSWERS))] for x in self.people])
        return Counter(np.where(found["mark"], "yes", words[found["person"], found["answer"]]).tolist())

    def matches(self) -> Iterator[tuple[int, int, str, bool]]:
        """Yield the file, the side and the person of each `yes`, and whether that person has an agent's voice."""
        for archive, own in self._archives.of_people(self.people):
            for place, sought in zip(own, self._sought[archive.gender], strict=True):
                hits = self.hits[(self.hits["answer"] == YES) & (self.hits["person"] == place)]
                for file, side, mark in hits[["call", "side", "mark"]].tolist():
                    if mark or self.people[place].enrollment.status == "ok":
                        yield file, side, self.people[place].name, sought.is_agent

    def standings(self) -> list[tuple[list[float], list[float]]]:
        """Return each person's scores in strangers' calls, and in their own known calls."""
        found = {
            place: (strangers.tolist(), known.tolist())
            for archive, own in self._archives.of_people(self.people)
            for place, (strangers, known) in zip(
                own, archive.standings(self._sought[archive.gender], self.costs), strict=True
            )
        }
        return [found[place] for place in range(len(self.people))]

    def _look_for(self, archive: IndexArchive, people: list[int], voice: int | None, wanted: Sequence[int]) -> Array:
        """Return the hits of the people at some places in the list, with their answers."""
        sought = archive.sought(self.people[place] for place in people)
        sought = sought if voice is None else [each._replace(voices=[each.voices[voice]]) for each in sought]
        above, self._sought[archive.gender] = self.costs.threshold if self.costs else 0, sought
        found = archive.search(sought, archive.batches(self.scope), self._quota, above, wanted)
        hits, scored = np.zeros(len(found), _DECIDED), self.num_files - self.scope.count_unsearched(self.index)
        hits[list(HIT.names or ())] = found
        hits["person"], hits["voice"] = np.array(people)[found["person"]], found["voice"] + (voice or 0)
        hits["known"] = self._are_known(hits)
        hits["probability"], hits["answer"] = archive.judge(found, scored, self.costs, hits["known"])
        return hits

    def _are_known(self, hits: Array) -> Array:
        keys = ({side.recording for voice in x.enrollment.voices for side in voice.sides} for x in self.people)
        pairs = [
            (n, file.id or 0) for n, own in enumerate(keys) for key in own for file in self.index.files.of_key(key)
        ]
        return np.isin(
            hits["call"] * len(self.people) + hits["person"], [file * len(self.people) + n for n, file in pairs]
        )

    def _are_new(self, hits: Array, place: Place) -> Array:
        is_new = (hits["answer"] != NO) & ((hits["mark"] == 0) | hits["implied"]) & ~hits["known"]
        found = hits[is_new][["person", "call", "answer", "deferred"]].tolist()
        files = self.index.files.by_number(file for _, file, *_ in found)
        alerts = (alert_of(self.index, "person", self.people[x].name, files[file].digest) for x, file, *_ in found)
        is_new[is_new] = [
            not place.has_shown(alert) if deferred else place.shows(alert, answer == YES)
            for alert, (*_, answer, deferred) in zip(alerts, found, strict=True)
        ]
        return is_new

    def _verdict(self, person: int, voice: int, mark: int, answer: int) -> tuple[str, str]:
        if mark or answer == NO:
            return ANSWERS[answer].decision, MARKS[mark]
        decision, reason = (enrollment := self.people[person].enrollment).in_words(answer)
        return decision, joined(f"voice {voice + 1}" * (len(enrollment.voices) > 1), reason)

    def _unscored(self, person: str) -> Iterator[Row]:
        for file in self.scope.unsearched(self.index):
            yield Row(person, file.name, math.nan, UNSCORED, "", file.problem or WAITING, file.metadata, math.nan)

    def _read_marks(self) -> dict[tuple[int, int], _Mark]:
        """Return them by person and file."""
        found, listed = (
            dict[tuple[int, int], _Mark](),
            {person.number: place for place, person in enumerate(self.people)},
        )
        self.verdicts = Verdicts(self.index)
        for place, person in enumerate(self.people if self.verdicts else ()):
            for (call, side), is_them in sorted(self.verdicts.about(person.name).items(), key=lambda each: each[1]):
                found |= {(place, x.id or 0): _Mark(is_them, side, True) for x in self.index.files.of_calls([call])}
        for mark in (mark for mark in self.index.marks.of() if mark.person in listed):
            marked = next((side for _, side in self.verdicts.spots(mark.call, mark.at)), None)
            found[listed[mark.person], mark.file] = _Mark(bool(mark.confirmed), marked)
        return found


def _apply(marks: Mapping[tuple[int, int], _Mark], hits: Array) -> None:
    """That one side is implied to be someone else says nothing of a hit on another."""
    hits["sound_probability"], hits["sound_answer"] = hits["probability"], hits["answer"]
    for at in np.flatnonzero(np.isin(hits["call"], [file for _, file in marks])):
        hit = hits[at]
        if mark := marks.get((hit["person"], hit["call"])):
            confirmed, side, implied = mark
            if not implied or (not hit["known"] and (confirmed or side == hit["side"])):
                hit["mark"], hit["answer"], hit["probability"] = 1 + confirmed, YES if confirmed else NO, confirmed
                hit["side"], hit["implied"], hit["known"] = hit["side"] if side is None else side, implied, False
