"""The analyst's confirmations and rejections."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from twowire.enrollment.sides import Call
from twowire.errors import InputError
from twowire.index.archive import Archives
from twowire.index.calls.files import find_file
from twowire.index.calls.metadata import FILE_COLUMN
from twowire.index.calls.shards import read_calls
from twowire.index.catalogue.records import TARGET, Listed, SearchedFile
from twowire.index.directory import IndexDir
from twowire.index.history import Signature, record
from twowire.index.people.enrolling import enrol_again
from twowire.index.people.identity import has_voice
from twowire.index.people.voices import find_person, read_people
from twowire.index.tidying import remember
from twowire.io.log import warn
from twowire.io.sheets.reading import read_table
from twowire.io.sheets.writing import spellings
from twowire.reports.review import subject_id
from twowire.reports.stretches import moment_of, parse_time, side_at
from twowire.reports.wording import count

_VERDICTS = {
    **dict.fromkeys(("confirmed", "confirm", "yes", "y", "true"), True),
    **dict.fromkeys(("rejected", "reject", "no", "n", "false"), False),
    "clear": None,
}


class Mark(NamedTuple):
    """`confirmed` is None to take a mark back. Without a time `at`, the side most like the person is meant.

    A report adds the ids of the `audio` and of the `voice`, which stay valid if a file's or a person's name is reused.
    """

    person: str
    file: str
    confirmed: bool | None
    at: float | None = None
    audio: str = ""
    voice: str = ""
    origin: str = ""
    reviewer: str = ""
    comment: str = ""


def read_marks(sheet: Path) -> Iterator[Mark]:
    """Read what the report saves, or matches.csv with a `mark` column added. A row with no mark is passed over."""
    for line, cells in read_table(sheet, "person", FILE_COLUMN, "mark|verdict"):
        origin, cells = f"{sheet}, line {line}: ", {name.lower(): cell for name, cell in cells.items()}
        if word := cells["mark"].lower():
            if word not in _VERDICTS:
                raise InputError(f"{origin}the mark must be confirmed, rejected or clear, not '{cells['mark']}'")
            with _blaming(origin):
                times = [parse_time(time) for time in cells.get("at", "").split()[:1]]
            audio, voice = (cells.get(column, "").lower() for column in ("twowire_audio", "twowire_voice"))
            own = cells["person"] or cells.get("twowire_person", ""), cells["file"], _VERDICTS[word]
            said = cells.get("reviewer", ""), cells.get("comment", "")
            yield Mark(*own, next(iter(times), None), audio, voice, origin, *said)


def store_marks(index: IndexDir, marks: Iterable[Mark], force: bool = False, signature: Signature = Signature()) -> int:
    """Keep the marks, enrol their people again, and return how many there were. One bad mark keeps them all out.

    Those made for another voice are left out, unless they are kept by `force`. So are a report's marks for a call or a
    person that has left the index since.
    """
    with index.changing():
        marks = _still_there(index, list(marks))
        by_person: dict[int, dict[str, tuple[Mark, SearchedFile]]] = defaultdict(dict)
        for person, mark in _for_their_voices(index, marks, force):
            with _blaming(mark.origin):
                file = _find_file(index, mark)
                if by_person[person].get(file.digest, [mark])[0].confirmed != mark.confirmed:
                    raise InputError(f"{mark.file}, or a copy of it, has another mark for {mark.person} above")
            by_person[person][file.digest] = mark, file
        archives = Archives(index)
        for person, own in by_person.items():
            _store(index, index.people.numbered(person), list(own.values()), archives, force)
            for mark, file in own.values():
                _record(index, signature, index.people.numbered(person).name, mark, file.digest)
        enrol_again(index, map(index.people.numbered, sorted(by_person)))
        remember(index)
    return sum(map(len, by_person.values()))


def _record(index: IndexDir, signature: Signature, person: str, mark: Mark, digest: str) -> None:
    """A report saves all its marks each time, so one that says nothing new is not recorded again."""
    action = {True: "confirmed", False: "rejected", None: "cleared"}[mark.confirmed]
    earlier = [(x.action, x.reviewer, x.comment) for x in index.events.about(digest) if x.person == person]
    if earlier[-1:] != [(action, mark.reviewer, mark.comment)]:
        record(index, signature, action, person=person, digest=digest, reviewer=mark.reviewer, comment=mark.comment)


@contextmanager
def _blaming(origin: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{origin}{error}") from error


def _named(index: IndexDir, name: str) -> Listed | None:
    """A report may give a person by their id alone."""
    by_id = (person for person in index.people.all() if subject_id(person.name) == name)
    return next(filter(None, (find_person(index, each) for each in spellings(name))), None) or next(by_id, None)


def _still_there(index: IndexDir, marks: Sequence[Mark]) -> list[Mark]:
    """Drop a report's marks whose call or person is gone.

    If all are gone and none was forgotten, the report is another index's. They are kept, to be refused later.
    """
    is_listed = cache(lambda name: _named(index, name) is not None)
    gone = [x for x in marks if x.audio and not (is_listed(x.person) and index.files.holding(x.audio, 1))]
    if not gone or (len(gone) == len(marks) and not any(index.audio.is_forgotten(mark.audio) for mark in gone)):
        return list(marks)
    first = gone[0].origin + gone[0].file
    warn(f"Left out {count(len(gone), 'mark')} whose call or person has left the index. First, {first}")
    left_out = set(gone)
    return [mark for mark in marks if mark not in left_out]


def _for_their_voices(index: IndexDir, marks: Iterable[Mark], force: bool) -> list[tuple[int, Mark]]:
    """Return each mark with its person, less those that were made when the name stood for another voice."""
    named = cache(partial(_named, index))
    fits = cache(lambda person, voice: has_voice(index, index.people.numbered(person), voice))
    kept, foreign = [], []
    for mark in marks:
        if not (person := named(mark.person)):
            raise InputError(f"{mark.origin}'{mark.person}' is not on the index's list of people")
        if force or not mark.voice or fits(person.id, mark.voice):
            kept.append((person.id, mark))
        else:
            foreign.append(mark)
    if foreign:
        why = f"{foreign[0].origin}made in a search for another voice than this index's '{foreign[0].person}'"
        if not kept:
            raise InputError(f"{why}; if it is the same person, give --force true")
        warn(f"Left out {count(len(foreign), 'mark')}. First, {why}")
    return kept


def _find_file(index: IndexDir, mark: Mark) -> SearchedFile:
    file = next(iter(index.files.holding(mark.audio, 1)), None) if mark.audio else find_file(index, mark.file)
    if not file:
        raise InputError(f"{'the call that was called ' * bool(mark.audio)}'{mark.file}' is not in the index")
    if not file.call:
        raise InputError(f"{mark.file} was not searched: {file.problem or 'it has not been analysed yet'}")
    return file


def _score(
    archives: Archives, index: IndexDir, listed: Listed, calls: Mapping[int, Call]
) -> dict[int, tuple[float, int]]:
    """Return a person's score in each of a few calls, and the side that gave it."""
    if not calls:
        return {}
    if not (person := read_people(index, [listed])):
        raise InputError(f"{listed.name} is not enrolled, so a mark needs a time `at` which the voice speaks")
    archive = archives[listed.gender]
    [hits] = archive.watchlist(archive.sought(person)).score(archive.batch_of([x.sides for x in calls.values()]))
    return dict(zip(calls, hits[["score", "side"]].tolist(), strict=True))


def _store(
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
        with _blaming(mark.origin):
            side = scored[file.call or 0][1] if mark.at is None else side_at(call, mark.at, file.name)
        index.marks.put(person.id, file.digest, mark.confirmed, moment_of(call, side))
