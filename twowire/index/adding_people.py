"""Putting a person on an index's list."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

import numpy as np

from twowire.collection.decisions import YES_ODDS
from twowire.enrollment.sides import Block, find_copies
from twowire.errors import InputError
from twowire.index import analysing, identity
from twowire.index.agents import KnownAgents
from twowire.index.catalogue import Catalogue
from twowire.index.enrolling import enrol, enrol_again
from twowire.index.files import plain_name
from twowire.index.people import find_person, is_lone, read_people
from twowire.index.records import GONE, Listed, Source
from twowire.index.shards import read_calls
from twowire.index.tidying import tidy
from twowire.io.log import warn
from twowire.reports.stretches import moment_of, side_at
from twowire.reports.wording import count, some_of

TARGET = "target"  # whom a folder search looks for


def add_person(
    catalogue: Catalogue, name: str, sources: Sequence[Source], gender: str, ignore: bool, forgotten: bool = False
) -> Listed:
    """Enrol a person from these files and any given before. Audio that was `forgotten` is used only if asked for."""
    old = find_person(catalogue, name)
    name = old.name if old else plain_name(name)
    if not name.strip() or not name.isprintable() or name != name.strip():
        raise InputError(f"a person's name must be printable, with no blank at either end; found {name!r}")
    gender = _gender(catalogue, old, gender)
    with _analysed(catalogue, name, sources, forgotten) as analysed:
        person, agents = catalogue.put_person(name, gender, ignore), KnownAgents(catalogue)
        _store(catalogue, person, analysed)
        _take_lone_speaker(catalogue, catalogue.person(person), agents)
        enrol(catalogue, catalogue.person(person), agents)
        if catalogue.person(person).ignored:
            enrol_again(catalogue, [each for each in catalogue.people() if not each.ignored and each.choice.voices])
        _warn_if_known(catalogue, person, agents)
    return catalogue.person(person)


def set_target(catalogue: Catalogue, sources: Sequence[Source], gender: str, forgotten: bool = False) -> None:
    """Enrol the target of a folder search from these files alone. It keeps only the marks made for the same voice."""
    old = find_person(catalogue, TARGET)
    gender = _gender(catalogue, old, gender)
    with _analysed(catalogue, TARGET, sources, forgotten) as analysed:
        person, agents = catalogue.put_person(TARGET, gender, False), KnownAgents(catalogue)
        earlier = catalogue.sources(person)
        is_new = _evidence(earlier) != _evidence(analysed)
        voice = identity.voice_id(catalogue, old) if old else ""
        shelved = catalogue.shelve_marks(person, voice) if is_new else 0
        catalogue.delete_sources(earlier)
        _store(catalogue, person, analysed)
        enrol(catalogue, catalogue.person(person), agents)
        unmarked = catalogue.person(person)
        returning = [
            x for x in catalogue.shelved_voices(person) if is_new and identity.has_voice(catalogue, unmarked, x)
        ]
        for each in returning:
            catalogue.restore_marks(person, each)
        if returning:
            enrol(catalogue, unmarked, agents)
    if shelved and voice not in returning:
        warn(f"Set aside {count(shelved, 'mark')} made for another voice, until that voice is searched for here again")


def _evidence(sources: Sequence[Source]) -> set[tuple[str, str]]:
    """In a folder search, an `own` source is one of the known calls, in which the target's side is already chosen."""
    return {(each.role.replace("own", "call"), each.digest) for each in sources if each.role != "confirmed"}


def _gender(catalogue: Catalogue, old: Listed | None, gender: str) -> str:
    system = catalogue.system
    gender = "any" if "any" in system.genders else old.gender if old and gender == "any" else gender
    if gender not in system.genders:
        raise InputError(f"{system.path} is gender-dependent: give the target's gender, {' or '.join(system.genders)}")
    return gender


@contextmanager
def _analysed(catalogue: Catalogue, name: str, sources: Sequence[Source], readmit: bool) -> Iterator[list[Source]]:
    """Yield the sources with their calls, while `changing`. If the change fails, their analyses are not kept."""
    with catalogue.writing():
        if not readmit and (banned := [each.name for each in sources if catalogue.is_forgotten(each.digest)]):
            message = f"{name}: left out {some_of(banned)}, which the index was told to forget"
            if len(banned) == len(sources):
                raise InputError(f"{message}; --forgotten true brings such files back")
            warn(f"{message}; --forgotten true brings such files back")
            sources = [each for each in sources if not catalogue.is_forgotten(each.digest)]
        try:
            problems = _analyse_new(catalogue, sources)
            with catalogue.changing():
                for source in sources if readmit else ():
                    catalogue.readmit(source.digest)
                yield [_with_call(catalogue, name, each, problems.get(each.key, GONE)) for each in sources]
        except InputError:
            tidy(catalogue)
            raise


def _analyse_new(catalogue: Catalogue, sources: Sequence[Source]) -> dict[str, str]:
    """Analyse the sources that have no call, and return by key why any still has none."""
    left = {each.key: each for each in sources if not catalogue.find_call(each.key) and each.is_in_place()}
    problems: dict[str, str] = {}
    while batch := analysing.heard_alike(list(left.values())[: analysing.BATCH_SIZE]):
        problems |= analysing.analyse(catalogue, batch)
        for each in batch:
            del left[each.key]
    return problems


def _with_call(catalogue: Catalogue, name: str, source: Source, problem: str) -> Source:
    if not (call := catalogue.find_call(source.key)):
        if source.at is not None:
            raise InputError(f"{source.name}: {problem}")
        warn(f"{name}: cannot use {source.name}: {problem}")
        return replace(source, call=None, problem=problem)
    if source.at is not None:
        [stored] = read_calls(catalogue, [call]).values()
        source = replace(source, at=moment_of(stored, side_at(stored, source.at, source.name)))
    return replace(source, call=call, problem="")


def _store(catalogue: Catalogue, person: int, sources: Sequence[Source]) -> None:
    """Audio that is given again replaces its earlier source. Other sources of that audio get its new path."""
    by_digest, paths = {each.digest: each for each in sources}, {each.path for each in sources}
    for old in catalogue.sources(person):
        new = by_digest.get(old.digest)
        if (new and new.role == old.role) or (old.problem not in ("", GONE) and old.path in paths):
            catalogue.delete_sources([old])
        elif new:
            catalogue.put_source(replace(old, path=new.path, state=new.state))
    for source in sources:
        catalogue.put_source(replace(source, person=person))


def _take_lone_speaker(catalogue: Catalogue, person: Listed, agents: KnownAgents) -> None:
    """A single call can stand for a person if it holds one voice, as a voicemail does, or the other is an agent's."""
    usable = [source for source in catalogue.sources(person.id) if source.call]
    if not usable or any(each.role != "call" for each in usable):
        return
    calls = read_calls(catalogue, {source.call or 0 for source in usable}, person.gender)
    if len(calls) - len(find_copies({call.name: call.sides for call in calls.values()})) > 1:
        return
    for source in usable:
        call = calls[source.call or 0]
        [callers] = [call.sides] if person.ignored else agents.callers(person.gender, [call.sides])
        longest = max(callers, key=lambda side: side.seconds)
        if not is_lone(replace(call, sides=callers), callers.index(longest)):
            raise InputError(
                f"{source.name} has {len(call.sides)} voices: give more calls, or --at and a time at which the "
                "person speaks, or --summed false if they speak alone (in Python, at= or summed=False)"
            )
        catalogue.put_source(replace(source, role="own", at=moment_of(call, call.sides.index(longest))))


def _warn_if_known(catalogue: Catalogue, number: int, agents: KnownAgents) -> None:
    """Say so if a person's voice is an agent's, or is on the list under another name."""
    people = {person.number: person for person in read_people(catalogue)}
    person = people.pop(number)
    if not person.ignored and (agent := agents.among([person]).get(number)):
        warn(f"{person.name} has the voice of {agent}, and so is looked for among the agents too")
    voices = {
        other.name: [other.by_gender[person.gender].target.sides] for other in people.values() if not other.ignored
    }
    if voices:
        block = Block.of([person.enrollment.target.sides, *(own for [own] in voices.values())])
        model = agents.model(person.gender, block)
        whole = model.describe(block).joined(block.sizes)
        [ratios] = model.every_ratio(whole.take([0]), whole.take(np.s_[1:]))
        if same := [
            name for name, ratio in zip(voices, ratios, strict=True) if ratio > np.log(YES_ODDS * model.voices)
        ]:
            warn(
                f"{person.name} sounds like {some_of(same)}, who is on the list already. If they are one person, "
                "remove a name with steps/forget.sh --person, and add its recordings to the other"
            )
