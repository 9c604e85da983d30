"""Marks on a person's hits. They are kept only for the voice that they were made for."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache, partial

from twowire.collection.archive import Scale
from twowire.enrollment.sides import Call
from twowire.errors import InputError
from twowire.index.archive import Archives
from twowire.index.calls.shards import read_calls
from twowire.index.catalogue.records import TARGET, Listed, SearchedFile
from twowire.index.directory import IndexDir
from twowire.index.marks.sheets import Mark
from twowire.index.people.identity import has_voice
from twowire.index.people.voices import find_person, read_people
from twowire.io.log import warn
from twowire.io.sheets.writing import spellings
from twowire.reports.review import subject_id
from twowire.reports.stretches import moment_of, side_at
from twowire.reports.wording import count


def person_named(index: IndexDir, name: str) -> Listed | None:
    """A report may give a person by their id alone."""
    by_id = (person for person in index.people.all() if subject_id(person.name) == name)
    return next(filter(None, (find_person(index, each) for each in spellings(name))), None) or next(by_id, None)


def for_their_voices(index: IndexDir, marks: Iterable[Mark], force: bool) -> list[Mark]:
    """Return the marks under their people's names, less those made when the name stood for another voice."""
    named = cache(partial(person_named, index))
    fits = cache(lambda person, voice: has_voice(index, index.people.numbered(person), voice))
    kept, foreign = [], []
    for mark in marks:
        if not (person := named(mark.subject)):
            raise InputError(f"{mark.origin}'{mark.subject}' is not on the index's list of people")
        if force or not mark.voice or fits(person.id, mark.voice):
            kept.append(mark._replace(subject=person.name))
        else:
            foreign.append(mark)
    if foreign:
        why = f"{foreign[0].origin}made in a search for another voice than this index's '{foreign[0].subject}'"
        if not kept:
            raise InputError(f"{why}; if it is the same person, give --force true")
        warn(f"Left out {count(len(foreign), 'mark')}. First, {why}")
    return kept


def _score(
    archives: Archives, index: IndexDir, listed: Listed, calls: Mapping[int, Call]
) -> dict[int, tuple[float, int]]:
    """Return a person's score in each of a few calls, and the side that gave it."""
    if not calls:
        return {}
    if not (person := read_people(index, [listed])):
        raise InputError(f"{listed.name} is not enrolled, so a mark needs a time `at` which the voice speaks")
    archive = archives[listed.gender]
    [hits] = archive.watchlist(archive.sought(person), Scale()).score(
        archive.batch_of([x.sides for x in calls.values()])
    )
    return dict(zip(calls, hits[["score", "side"]].tolist(), strict=True))


def store_for_person(
    index: IndexDir, person: Listed, marks: Sequence[tuple[Mark, SearchedFile]], archives: Archives, force: bool
) -> None:
    gender = person.gender if person.choice.voices else ""
    calls = read_calls(index, {file.call or 0 for mark, file in marks if mark.confirmed is not None}, gender)
    doubted = [(mark, file.call or 0) for mark, file in marks if mark.confirmed and mark.origin and not mark.voice]
    doubted = [] if force or not person.choice.voices else doubted
    unplaced = [file.call or 0 for mark, file in marks if mark.confirmed is not None and mark.at is None]
    scored = _score(
        archives, index, person, {call: calls[call] for call in (*unplaced, *(call for _, call in doubted))}
    )
    if 2 * len(unlike := [mark for mark, call in doubted if scored[call][0] < 0]) > len(doubted):
        why = f"{unlike[0].origin}{unlike[0].file} is confirmed, but does not sound like '{person.name}'"
        if person.name == TARGET:  # every folder search uses this name, so it does not show whom a sheet is about
            raise InputError(f"{why}, so the marks may be another search's; if they are right, give --force true")
        warn(why)
    for mark, file in marks:
        if mark.confirmed is None:
            index.marks.delete(person.id, file.digest)
            continue
        call = calls[file.call or 0]
        with mark.blaming():
            side = scored[file.call or 0][1] if mark.at is None else side_at(call, mark.at, file.name)
        index.marks.put(person.id, file.digest, mark.confirmed, moment_of(call, side))
