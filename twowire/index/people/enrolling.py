"""Choosing a person's sides from their sources and marks."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from twowire.collection.archive import LEAST_CALLS
from twowire.collection.enroll import Enrollment, EnrollOptions, Voice, enroll
from twowire.enrollment.sides import Side
from twowire.errors import InputError
from twowire.index.archive import Archives
from twowire.index.calls.shards import read_calls
from twowire.index.catalogue.records import Choice, Chosen, EnrollmentFile, Listed, Role
from twowire.index.directory import IndexDir
from twowire.index.people.voices import marked_sides
from twowire.io.kaldi.ids import to_key
from twowire.io.log import warn
from twowire.reports.stretches import moment_of, side_at
from twowire.system import enroll_and_warn


def enrol_again(index: IndexDir, people: Iterable[Listed]) -> None:
    """Enrol people whose evidence has changed. One with too little left stays on the list, unenrolled."""
    for person, reason in try_to_enrol(index, people):
        warn(f"{reason}; {person.name} is not searched for until steps/add_person.sh is given more recordings")


def try_to_enrol(index: IndexDir, people: Iterable[Listed]) -> list[tuple[Listed, str]]:
    """As `enrol_again`, but return those who could not be enrolled, with the reason."""
    failures, people = [], list(people)
    for ignored in True, False:  # the ignored people steer the others' enrolments
        archives = Archives(index)
        for person in (each for each in people if each.ignored == ignored):
            try:
                enrol(index, person, archives)
            except NotEnrolledError as error:
                index.people.set_choice(person.id, Choice())
                failures.append((person, str(error)))
    return failures


class NotEnrolledError(InputError):
    """A person's recordings do not show who is meant."""


def enrol(index: IndexDir, person: Listed, archives: Archives) -> None:
    """Choose a person's sides, and store the choice."""
    if person.gender not in index.system.genders:
        raise NotEnrolledError(f"{person.name}: the system needs their gender, {' or '.join(index.system.genders)}")
    _copy_confirmations(index, person.id)
    sources = index.sources.of(person.id)
    rejections = [mark for mark in index.marks.of(person.id) if not mark.confirmed]
    usable = [(source.call, source) for source in sources if source.call]
    calls = read_calls(index, {call for call, _ in usable} | {mark.call for mark in rejections}, person.gender)
    where: dict[Side, tuple[int, int]] = {}

    def sides(places: Iterable[tuple[int, int]]) -> list[Side]:
        found = {calls[call].sides[side]: (call, side) for call, side in places}
        where.update(found)
        return list(found)

    def samples(role: Role) -> list[Side]:
        return sides((call, 0) for call, source in usable if source.role == role)

    own = []
    for call, source in usable:
        if source.role in ("own", "confirmed"):
            with suppress(InputError):  # the call was analysed again, and that speech was not found
                own.append((call, 0 if source.at is None else side_at(calls[call], source.at, "")))
    mixed: dict[str, list[Side]] = {}
    names = []
    for call, source in usable:
        if source.role == "call" and call not in dict(own):
            key = to_key(str(Path(source.name).with_suffix("")))
            while key in mixed:
                key += "~"
            mixed[key] = calls[call].renamed(key).sides
            names.append(archives[person.gender].agents_in(calls[call].name))
            where.update((side, (call, place)) for place, side in enumerate(mixed[key]))
    known, targets, excluded = sides(own), samples("sample"), samples("excluded")
    if not mixed and not known:
        causes = [f"cannot use {source.name}: {source.problem}" for source in sources if source.problem]
        raise NotEnrolledError(f"{person.name}: {causes[0] if causes else 'no recording is left to enrol from'}")
    if mixed and not person.ignored:
        callers = dict(zip(mixed, archives[person.gender].without_agents(list(mixed.values()), names), strict=True))
        mixed = mixed if not (known or targets) and _share_only_an_agent(index, person, mixed, callers) else callers
    rejected = sides((mark.call, side) for mark, side in marked_sides(rejections, calls).items())
    try:
        enrollment = _choose(index, person, mixed, known, targets, excluded, rejected)
    except InputError as error:
        raise NotEnrolledError(f"{person.name}: {error}") from error
    voices = [
        (
            voice.posterior,
            [Chosen(call, n, moment_of(calls[call], n)) for call, n in map(where.__getitem__, voice.sides)],
        )
        for voice in enrollment.voices
    ]
    index.people.set_choice(person.id, Choice(enrollment.status, list(enrollment.left_out), voices))


def pin(index: IndexDir, person: Listed) -> None:
    """Fix the chosen sides of an `ok` enrolment, because the evidence that they were chosen from is about to change."""
    moments = {side.call: side.at for side in person.choice.sides} if person.choice.status == "ok" else {}
    for source in index.sources.of(person.id):
        if source.role == "call" and source.call in moments:
            index.sources.put(replace(source, role="own", at=moments[source.call]))


def _copy_confirmations(index: IndexDir, person: int) -> None:
    """Make each confirmed call a source, which keeps it in the index for as long as the enrolment has it."""
    index.sources.delete(source for source in index.sources.of(person) if source.role == "confirmed")
    for mark in {mark.call: mark for mark in index.marks.of(person) if mark.confirmed}.values():
        index.sources.put(
            replace(EnrollmentFile.of(index.files.numbered(mark.file)), role="confirmed", at=mark.at, person=person)
        )


def _share_only_an_agent(
    index: IndexDir, person: Listed, whole: Mapping[str, Sequence[Side]], callers: Mapping[str, Sequence[Side]]
) -> bool:
    """Whether an agent is the only voice that the calls share, and so is the person meant. Two calls are too few."""
    if len(whole) < LEAST_CALLS or whole == callers:
        return False
    choose = partial(enroll, index.system.verifiers[person.gender], options=EnrollOptions())
    found, wanted = choose(whole), {side for sides in callers.values() for side in sides}
    sides = found.target.sides
    return found.status == "ok" and 2 * len(wanted.intersection(sides)) < len(sides) and choose(callers).status != "ok"


def _choose(
    index: IndexDir,
    person: Listed,
    mixed: Mapping[str, Sequence[Side]],
    known: list[Side],
    targets: list[Side],
    excluded: list[Side],
    rejected: list[Side],
) -> Enrollment:
    if not mixed:
        return Enrollment(Voice(known, 1.0))
    choose = partial(enroll_and_warn, index.system.verifiers[person.gender], mixed, known + targets, name=person.name)
    found = choose(excluded)
    # A rejected side resembles the person, or it would not have come up. So it only helps to choose a voice.
    if found.status == "ambiguous" and rejected and (settled := choose(excluded + rejected)).status == "ok":
        warn(f"{person.name}: the rejected calls settle which voice is meant")
        found = settled
    if not known:
        return found
    if found.status != "ok":
        return Enrollment(Voice(known, 1.0), left_out=list(mixed))
    return replace(found, target=Voice([*found.target.sides, *known], found.target.posterior))
