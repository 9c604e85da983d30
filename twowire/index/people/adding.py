"""Putting a person on an index's list."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import compress

from twowire.enrollment.sides import find_copies
from twowire.errors import InputError
from twowire.index.archive import Archives, IndexArchive
from twowire.index.calls import analysing
from twowire.index.calls.files import plain_name
from twowire.index.calls.shards import read_calls
from twowire.index.catalogue.records import GONE, EnrollmentFile, Listed
from twowire.index.directory import IndexDir
from twowire.index.history import Signature, record
from twowire.index.people.enrolling import enrol, enrol_again
from twowire.index.people.voices import find_person, is_lone, read_people
from twowire.index.tidying import tidy
from twowire.io.log import warn
from twowire.jobs.launcher import Launcher
from twowire.reports.stretches import moment_of, side_at, sides_at
from twowire.reports.wording import clock, count, some_of


def add_person(
    index: IndexDir,
    name: str,
    sources: Sequence[EnrollmentFile],
    gender: str,
    ignore: bool,
    forgotten: bool = False,
    force: bool = False,
    signature: Signature = Signature(),
    asked: float = 0,
) -> Listed:
    """Enrol a person from these files and any given before. Audio that was `forgotten` is used only if asked for.

    Recordings that do not sound like the person are refused, unless they are taken by `force`. A page gives the time
    at which this was `asked` for.
    """
    old = find_person(index, name)
    name = old.name if old else plain_name(name)
    if not name.strip() or not name.isprintable() or name != name.strip():
        raise InputError(f"a person's name must be printable, with no blank at either end; found {name!r}")
    gender = gender_for(index, old, gender)
    with analysed(index, name, sources, forgotten, gender, ignore) as new:
        person, archives = index.people.put(name, gender, ignore), Archives(index)
        store_sources(index, person, new)
        _take_lone_speaker(index, index.people.numbered(person), archives)
        enrol(index, index.people.numbered(person), archives)
        if not force:
            _refuse_strangers(index, old, index.people.numbered(person), new, archives[gender])
        if index.people.numbered(person).ignored:
            enrol_again(index, [each for each in index.people.all() if not each.ignored and each.choice.voices])
        _warn_if_known(index, person, archives)
        action = "ignored" if ignore else "added recordings" if old else "listed"
        detail = count(len(new), "recording") + ", forced" * force
        record(index, signature, action, person=name, detail=detail, made=asked)
    return index.people.numbered(person)


def gender_for(index: IndexDir, old: Listed | None, gender: str) -> str:
    """Return the gender of the models that serve a person. One who is listed keeps theirs, unless another is given."""
    return index.system.choose_gender(old.gender if old and gender == "any" else gender)


@contextmanager
def analysed(
    index: IndexDir, name: str, sources: Sequence[EnrollmentFile], readmit: bool, gender: str, ignored: bool = False
) -> Iterator[list[EnrollmentFile]]:
    """Yield the sources with their calls, while `changing`. If the change fails, their analyses are not kept."""
    with index.writing():
        with index.changing():
            index.settings.set("readmitting", readmit)
        try:
            problems = _analyse_new(index, sources := sources if readmit else _not_forgotten(index, name, sources))
            sources = sources if readmit else _not_forgotten(index, name, sources)  # now that their sound is known
            with index.changing():
                for source in sources if readmit else ():
                    index.audio.readmit(source.digest)
                found = (_with_call(index, name, each, problems.get(each.key, GONE)) for each in sources)
                yield [_with_moment(index, each, gender, ignored) for each in found]
        except InputError:
            tidy(index)
            raise


def _not_forgotten(index: IndexDir, name: str, sources: Sequence[EnrollmentFile]) -> list[EnrollmentFile]:
    if banned := [each.name for each in sources if index.audio.is_forgotten(each.digest)]:
        message = f"{name}: left out {some_of(banned)}, which the index was told to forget; {analysing.BRING_BACK}"
        if len(banned) == len(sources):
            raise InputError(message)
        warn(message)
    return [each for each in sources if not index.audio.is_forgotten(each.digest)]


def _analyse_new(index: IndexDir, sources: Sequence[EnrollmentFile]) -> dict[str, str]:
    """Analyse the sources that have no call, on this machine, and return by key why any still has none."""
    left = {each.key: each for each in sources if not index.calls.find(each.key) and each.is_in_place()}
    problems: dict[str, str] = {}
    while batch := analysing.heard_alike(list(left.values())[: analysing.BATCH_SIZE]):
        problems |= analysing.analyse(index, batch, Launcher())
        for each in batch:
            del left[each.key]
    return problems


def _with_call(index: IndexDir, name: str, source: EnrollmentFile, problem: str) -> EnrollmentFile:
    if not (call := index.calls.find(source.key)):
        if source.at is not None:
            raise InputError(f"{source.name}: {problem}")
        warn(f"{name}: cannot use {source.name}: {problem}")
        return replace(source, call=None, problem=problem)
    return replace(source, call=call, problem="")


def _with_moment(index: IndexDir, source: EnrollmentFile, gender: str, ignored: bool) -> EnrollmentFile:
    """Move a time that the user gave to one at which that voice speaks alone.

    Where an agent talks over the caller, the caller is meant, unless the voice is to be `ignored`.
    """
    if (at := source.at) is None:
        return source
    [call] = read_calls(index, [source.call or 0], gender).values()
    side, speaking = side_at(call, at, source.name), sides_at(call, at)
    if len(speaking) > 1:
        [callers] = IndexArchive(index, gender).without_agents([call.sides])
        side = next((x for x in (side, *speaking) if (call.sides[x] in callers) != ignored), side)
        taken, other = (clock(moment_of(call, x)) for x in (side, next(x for x in speaking if x != side)))
        warn(f"{source.name}: two people speak at {clock(at)}; took the one who speaks at {taken}, not at {other}")
    return replace(source, at=moment_of(call, side))


def store_sources(index: IndexDir, person: int, sources: Sequence[EnrollmentFile]) -> None:
    """Audio that is given again replaces its earlier source. Other sources of that audio get its new path."""
    by_digest, paths = {each.digest: each for each in sources}, {each.path for each in sources}
    for old in index.sources.of(person):
        new = by_digest.get(old.digest)
        if (new and new.role == old.role) or (old.problem not in ("", GONE) and old.path in paths):
            index.sources.delete([old])
        elif new:
            index.sources.put(replace(old, path=new.path, state=new.state))
    for source in sources:
        index.sources.put(replace(source, person=person))


def _take_lone_speaker(index: IndexDir, person: Listed, archives: Archives) -> None:
    """A single call can stand for a person if it holds one voice, as a voicemail does, or the other is an agent's."""
    usable = [source for source in index.sources.of(person.id) if source.call]
    if not usable or any(each.role != "call" for each in usable):
        return
    calls = read_calls(index, {source.call or 0 for source in usable}, person.gender)
    if len(calls) - len(find_copies({call.name: call.sides for call in calls.values()})) > 1:
        return
    for source in usable:
        call = calls[source.call or 0]
        [callers] = [call.sides] if person.ignored else archives[person.gender].without_agents([call.sides])
        longest = max(callers, key=lambda side: side.seconds)
        if not is_lone(replace(call, sides=callers), callers.index(longest)):
            raise InputError(
                f"{source.name} has {len(call.sides)} voices: give more calls, or --at and a time at which the "
                "person speaks, or --summed false if they speak alone (in Python, at= or summed=False)"
            )
        index.sources.put(replace(source, role="own", at=moment_of(call, call.sides.index(longest))))


def _refuse_strangers(
    index: IndexDir, old: Listed | None, person: Listed, new: Sequence[EnrollmentFile], archive: IndexArchive
) -> None:
    """One stranger's voice in a person's model would hide the person, and find the stranger."""
    names = {source.call: source.name for source in new if source.call}
    known = [x for x in old.choice.sides if x.call not in names] if old and old.choice.status == "ok" else []
    if known:
        chosen = [side for _, sides in person.choice.voices for side in sides if side.call in names]
    else:  # among calls, enrolment itself has left out those without the voice that they share
        pointed = {source.call for source in index.sources.of(person.id) if source.role == "own"}
        chosen = [side for side in person.choice.sides if side.call in pointed and side.call in names]
    if chosen and len(known) + len(chosen) > 1:
        calls = read_calls(index, {side.call for side in (*known, *chosen)}, person.gender, with_turns=False)
        sides = {calls[call].sides[side]: names[call] for call, side, _ in chosen}
        if strangers := archive.strangers_among([calls[x.call].sides[x.side] for x in known], list(sides)):
            raise InputError(
                f"{person.name}: the voice in {some_of(sorted({sides[side] for side in strangers}))} does not sound "
                "like their other recordings, so nothing was added; if it is the same person, give --force true"
            )


def _warn_if_known(index: IndexDir, number: int, archives: Archives) -> None:
    """Say so if a person's voice is an agent's, or is on the list under another name."""
    listed = index.people.numbered(number)
    people = {each.number: each for each in read_people(index, gender=listed.gender)}
    person = people.pop(number)
    if not person.ignored and (agent := archives[person.gender].agent_behind(person)) is not None:
        who = f"the agent '{agent}'" if agent else "an agent"
        warn(f"{person.name} has the voice of {who}, and so is looked for among the agents too")
    if others := {each.name: each.enrollment.target.sides for each in people.values() if not each.ignored}:
        are_alike = archives[person.gender].are_alike(person.enrollment.target.sides, list(others.values()))
        if same := list(compress(others, are_alike)):
            warn(
                f"{person.name} sounds like {some_of(same)}, who is on the list already. If they are one person, "
                "remove a name with steps/forget.sh --person, and add its recordings to the other"
            )
