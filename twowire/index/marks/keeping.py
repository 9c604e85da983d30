"""Taking marks into an index. Of several for one call, the latest wins, in whatever order they are given."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache

from twowire.errors import InputError
from twowire.index.archive import Archives
from twowire.index.calls.files import find_file
from twowire.index.calls.metadata import values_of
from twowire.index.calls.shards import read_calls
from twowire.index.catalogue.records import EnrollmentFile, SearchedFile
from twowire.index.directory import IndexDir
from twowire.index.history import Signature, record
from twowire.index.marks.people import for_their_voices, person_named, store_for_person
from twowire.index.marks.sheets import Heard, Mark
from twowire.index.people.adding import add_person
from twowire.index.people.enrolling import enrol_again
from twowire.index.tidying import tidy
from twowire.io.log import warn
from twowire.io.sheets.writing import spellings
from twowire.reports.review import subject_id
from twowire.reports.stretches import moment_of, side_at
from twowire.reports.wording import count, voice_at

_ACTIONS = {True: "confirmed", False: "rejected", None: "cleared"}
_Placed = tuple[Mark, SearchedFile]


def keep_marks(index: IndexDir, marks: Sequence[Mark], force: bool = False, signature: Signature = Signature()) -> int:
    """Keep the marks, enrol their people again, and return how many there were. One bad mark keeps them all out.

    Those made for another voice are left out, unless they are kept by `force`. So are a report's marks for a call or a
    person that has left the index since.
    """
    with index.writing():
        with index.changing():
            marks = _still_there(index, marks)
            verdicts = for_their_voices(index, [mark for mark in marks if mark.kind == "person"], force)
            verdicts += [mark for mark in marks if mark.kind != "person" and not mark.name]
            placed = [each for each in _latest(index, verdicts) if _record(index, signature, *each)]
            _store(index, placed, force)
        requests = {mark.made: mark for mark in marks if mark.name}.values()
        listed = sum(_list_voice(index, mark, force, signature) for mark in requests)
        tidy(index)
    return len(placed) + listed


def _still_there(index: IndexDir, marks: Sequence[Mark]) -> list[Mark]:
    """Drop a report's marks whose call or person is gone.

    If all are gone and none was forgotten, the report is another index's. They are kept, to be refused later.
    """
    is_listed = cache(lambda name: person_named(index, name) is not None)
    gone = {
        mark: None
        for mark in marks
        if mark.audio
        and not (index.files.holding(mark.audio, 1) and (mark.kind != "person" or is_listed(mark.subject)))
    }
    if not gone or (len(gone) == len(set(marks)) and not any(index.audio.is_forgotten(mark.audio) for mark in gone)):
        return list(marks)
    first = next(mark.origin + mark.file for mark in gone)
    warn(f"Left out {count(len(gone), 'mark')} whose call or person has left the index. First, {first}")
    return [mark for mark in marks if mark not in gone]


def _latest(index: IndexDir, marks: Iterable[Mark]) -> list[_Placed]:
    """Return the last mark for each subject and audio. One without a time is made now."""
    latest: dict[tuple[str, str, str], _Placed] = {}
    for given in sorted(marks, key=lambda mark: mark.made or math.inf):
        with given.blaming():
            mark = _with_subject(index, given, file := _find_file(index, given))
            earlier, _ = latest.get(key := (mark.kind, mark.subject, file.digest), (mark, file))
            if earlier.made == mark.made and earlier.confirmed != mark.confirmed:
                raise InputError(f"{mark.file}, or a copy of it, has another mark for {mark.subject} above")
        latest[key] = mark, file
    return list(latest.values())


def _find_file(index: IndexDir, mark: Mark | Heard) -> SearchedFile:
    file = next(iter(index.files.holding(mark.audio, 1)), None) if mark.audio else find_file(index, mark.file)
    if not file:
        raise InputError(f"{'the call that was called ' * bool(mark.audio)}'{mark.file}' is not in the index")
    if not file.call:
        raise InputError(f"{mark.file} was not searched: {file.problem or 'it has not been analysed yet'}")
    return file


def _with_subject(index: IndexDir, mark: Mark, file: SearchedFile) -> Mark:
    """Name an account as the call log does, and a voice, whose number may change, by when it speaks in the call."""
    if mark.kind == "person":
        return mark
    if mark.at is not None:
        [call] = read_calls(index, [file.call or 0]).values()
        mark = mark._replace(at=moment_of(call, side_at(call, mark.at, file.name)))
    if mark.kind == "voice":
        return mark._replace(subject=voice_at(mark.at or 0))
    for cell in (cell for each in index.files.holding(file.digest) for cell in each.metadata.values()):
        for account in values_of(cell):
            if account in spellings(mark.subject) or subject_id(account) == mark.subject:
                return mark._replace(subject=account)
    raise InputError(f"the call log does not give {file.name} the account '{mark.subject}'")


def _record(index: IndexDir, signature: Signature, mark: Mark, file: SearchedFile) -> bool:
    """Put a mark into the history, and return True; or return False, if a later one is there.

    A page saves its marks again and again, so one that says nothing new is not recorded twice.
    """
    field = "detail" if mark.kind == "voice" else mark.kind
    said = {"action": _ACTIONS[mark.confirmed], "reviewer": mark.reviewer, "comment": mark.comment, "made": mark.made}
    for last in [event for event in index.events.about(file.digest) if getattr(event, field) == mark.subject][-1:]:
        if 0 < mark.made < (last.made or last.time):
            return False
        if last._asdict().items() >= said.items():
            return True
    record(index, signature, **said, **{field: mark.subject}, digest=file.digest)  # type: ignore[arg-type]
    return True


def _store(index: IndexDir, marks: Iterable[_Placed], force: bool) -> None:
    by_name = defaultdict(list)
    for mark, file in marks:
        if mark.kind == "person":
            by_name[mark.subject].append((mark, file))
        else:
            others = [(other.digest, at) for other, at in _found(index, mark.others)]
            index.verdicts.put(mark.subject * (mark.kind == "account"), file.digest, mark.confirmed, mark.at, others)
    people, archives = [person for person in index.people.all() if person.name in by_name], Archives(index)
    for person in people:
        store_for_person(index, person, by_name[person.name], archives, force)
    enrol_again(index, people)


def _found(index: IndexDir, voices: Iterable[Heard]) -> list[tuple[SearchedFile, float]]:
    """Leave out the calls that the index no longer has."""
    found = []
    for each in voices:
        with suppress(InputError):
            found.append((_find_file(index, each), each.at))
    return found


def _list_voice(index: IndexDir, mark: Mark, force: bool, signature: Signature) -> bool:
    """Do it only once, so that an old download cannot bring back someone who was removed since."""
    if mark.made and index.events.has_made(mark.made):
        return False
    members = _found(index, [Heard(mark.file, mark.audio, mark.at or 0), *mark.others])
    sources = [replace(EnrollmentFile.of(file), role="own", at=at) for file, at in members]
    try:
        add_person(index, spellings(mark.name)[-1], sources, "any", False, False, force, signature, mark.made)
    except InputError as error:
        warn(f"{mark.origin}not listed: {error}")
        return False
    return True
