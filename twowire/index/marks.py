"""The analyst's confirmations and rejections."""

import sqlite3
from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from twowire.errors import InputError
from twowire.evaluation.detection import DecisionOptions
from twowire.index.blocks import draw_from
from twowire.index.catalogue import Catalogue
from twowire.index.files import find_file
from twowire.index.metadata import FILE_COLUMN
from twowire.index.people import enrol_again, find_person, parse_time, read_people, side_at
from twowire.index.scoring import Watchlist
from twowire.index.shards import read_block, read_timeline
from twowire.io.text import read_table
from twowire.reports.sheets import spellings
from twowire.reports.stretches import moment_of

_VERDICTS = {
    **dict.fromkeys(("confirmed", "confirm", "yes", "y", "true"), True),
    **dict.fromkeys(("rejected", "reject", "no", "n", "false"), False),
    "clear": None,
}


class Mark(NamedTuple):
    """`confirmed` is None to take a mark back. Without a time `at`, the side most like the person is meant."""

    person: str
    file: str
    confirmed: bool | None
    at: float | None = None
    origin: str = ""


def read_marks(sheet: Path) -> Iterator[Mark]:
    """Read what the report saves, or matches.csv with a `mark` column added. A row with no mark is passed over."""
    for line, cells in read_table(sheet, "person", FILE_COLUMN, "mark|verdict"):
        origin, cells = f"{sheet}, line {line}: ", {name.lower(): cell for name, cell in cells.items()}
        if word := cells["mark"].lower():
            if word not in _VERDICTS:
                raise InputError(f"{origin}the mark must be confirmed, rejected or clear, not '{cells['mark']}'")
            try:
                times = [parse_time(time) for time in cells.get("at", "").split()[:1]]
            except InputError as error:
                raise InputError(f"{origin}{error}") from error
            yield Mark(cells["person"], cells["file"], _VERDICTS[word], next(iter(times), None), origin)


def store_marks(catalogue: Catalogue, marks: Iterable[Mark]) -> int:
    """Keep all of the marks or none, enrol their people again, and return how many there were."""
    with catalogue.changing():
        people = {person.number: person for person in read_people(catalogue)}
        agents = [person for person in people.values() if person.ignored]
        sample = cache(partial(draw_from, catalogue))
        watchlist = cache(lambda number: Watchlist(catalogue, [people[number]], agents, DecisionOptions(), sample))
        seen: dict[tuple[int, str], bool | None] = {}
        for mark in marks:
            try:
                person, file = _find(catalogue, mark)
                if seen.setdefault((person, file["digest"]), mark.confirmed) != mark.confirmed:
                    raise InputError(f"{mark.file}, or a copy of it, has another mark for {mark.person} above")
                catalogue.run("DELETE FROM marks WHERE person = ? AND digest = ?", person, file["digest"])
                if mark.confirmed is not None:
                    at = _moment(catalogue, partial(watchlist, person), file, mark.at)
                    catalogue.run("INSERT INTO marks VALUES (?, ?, ?, ?)", person, file["digest"], mark.confirmed, at)
            except InputError as error:
                raise InputError(f"{mark.origin}{error}") from error
        enrol_again(catalogue, sorted({person for person, _ in seen}))
    return len(seen)


def _find(catalogue: Catalogue, mark: Mark) -> tuple[int, sqlite3.Row]:
    person = next(filter(None, (find_person(catalogue, name) for name in spellings(mark.person))), None)
    if not person:
        raise InputError(f"'{mark.person}' is not on the index's list of people")
    if not (file := find_file(catalogue, mark.file)):
        raise InputError(f"'{mark.file}' is not in the index")
    if not file["call"]:
        raise InputError(f"{mark.file} was not searched: {file['problem'] or 'it has not been analysed yet'}")
    return person["id"], file


def _moment(catalogue: Catalogue, scoring: Callable[[], Watchlist], file: sqlite3.Row, at: float | None) -> float:
    """Return a second at which the marked side speaks alone."""
    call = read_timeline(catalogue, file["call"])
    if at is None:
        shard, place = catalogue.run("SELECT shard, place FROM calls WHERE id = ?", file["call"]).fetchone()
        blocks = {gender: read_block(catalogue, shard, gender, np.array([place])) for gender in scoring().genders}
        side = int(scoring().score(blocks).sides[0, 0])
    else:
        side = side_at(call, at, file["name"])
    return moment_of(call, side)
