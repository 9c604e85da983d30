"""The people on an index's list. A person is a choice among the sides of stored calls, and has no vectors besides."""

import json
import os
import sqlite3
from collections.abc import Container, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Literal, NamedTuple

from twowire.enrollment.enroll import Enrollment, Voice
from twowire.enrollment.sides import Call, Side
from twowire.errors import InputError
from twowire.index import files
from twowire.index.agents import Agents
from twowire.index.catalogue import Catalogue
from twowire.index.files import Hearing
from twowire.index.shards import Analysis, add_shard, find_call, read_calls, read_repeats, read_timeline, write_repeats
from twowire.io.folders import Entry
from twowire.io.ids import to_key
from twowire.io.log import warn
from twowire.reports.wording import clock

Role = Literal["call", "own", "confirmed", "sample", "excluded"]
"""The person is somewhere in a `call`. In an `own` or `confirmed` one their side is known. Samples only steer."""

NEAR_A_TURN = 2.0  # seconds by which a time may miss the speech that it points at
LONE_SHARE = 0.9  # of the speech, for a single file to be taken for one person's
RIVALS = 20  # the latest rejections that a search tells apart from a person


class Source(NamedTuple):
    """A file to enrol from, and for the role `own` a second at which the person speaks in it."""

    entry: Entry
    role: Role
    hearing: Hearing
    state: str
    digest: str
    at: float | None = None


class Person(NamedTuple):
    """`rejected` are sides that were taken for this person, and that the analyst said were not."""

    number: int
    name: str
    gender: str
    ignored: bool
    enrollment: Enrollment
    rejected: Sequence[Side]


def find_person(catalogue: Catalogue, name: str) -> sqlite3.Row | None:
    return catalogue.run("SELECT * FROM people WHERE name = ?", os.fsencode(name).decode(errors="replace")).fetchone()


def side_at(call: Call, second: float, name: str) -> int:
    """Return which side speaks at a time. Where two do, it is the one who goes on for longer."""
    if not 0 <= second <= call.seconds:
        raise InputError(f"{name} lasts {clock(call.seconds)}, so nobody speaks at {clock(second)}")
    gap, _, side = min(
        (max(turn.start - second - 0.05, second - turn.end, 0), -turn.end, number)
        for number, side in enumerate(call.sides)
        for turn in side.turns
    )
    if gap > NEAR_A_TURN:
        raise InputError(f"{name}: no speech was found within {NEAR_A_TURN:g} s of {clock(second)}")
    return side


def parse_time(text: str | float) -> float:
    """Read seconds, m:ss or h:mm:ss."""
    try:
        parts = [float(part) for part in str(text).replace(",", ".").split(":")]
        if len(parts) <= 3 and all(0 <= part < 1e6 for part in parts):
            return sum(part * 60**power for power, part in enumerate(reversed(parts)))
    except ValueError:
        pass
    raise InputError(f"expected a time such as 0:12 or 12.5, found '{text}'")


def add_person(
    catalogue: Catalogue, name: str, sources: Sequence[Source], gender: str, ignore: bool, afresh: bool = False
) -> None:
    """Enrol a person from these files and those given before or, as a folder search does, `afresh`."""
    if not name.strip() or not name.isprintable() or name != name.strip():
        raise InputError(f"a person's name must be printable, with no blank at either end; found {name!r}")
    system, old = catalogue.system, find_person(catalogue, name)
    gender = "any" if "any" in system.genders else old["gender"] if old and gender == "any" else gender
    if gender not in system.genders:
        raise InputError(f"{system.path} is gender-dependent: give the target's gender, {' or '.join(system.genders)}")
    keys = [source.hearing.key(source.digest) for source in sources]
    outcomes = _analyse_new(catalogue, dict(zip(keys, sources, strict=True)))
    with catalogue.changing():
        add_shard(catalogue, {key: call for key, call in outcomes.items() if not isinstance(call, str)})
        statement = """INSERT INTO people (name, gender, ignored) VALUES (?, ?, ?) ON CONFLICT (name)
            DO UPDATE SET gender = excluded.gender, ignored = max(ignored, excluded.ignored)"""
        catalogue.run(statement, name, gender, ignore)
        person = catalogue.value("SELECT id FROM people WHERE name = ?", name)
        if afresh:
            catalogue.run("DELETE FROM sources WHERE person = ?", person)
        for (entry, role, hearing, state, digest, at), key in zip(sources, keys, strict=True):
            call = find_call(catalogue, key)
            problem = "" if call else str(outcomes[key])
            if problem and at is not None:
                raise InputError(f"{entry.name}: {problem}")
            if problem:
                warn(f"{name}: cannot use {entry.name}: {problem}")
            side = side_at(read_timeline(catalogue, call), at or 0, entry.name) if call and at is not None else 0
            path = os.fsencode(entry.path)
            row = person, role, entry.name, path, state, digest, str(hearing), call, side, problem
            catalogue.run("DELETE FROM sources WHERE person = ? AND role = ? AND path = ?", person, role, path)
            catalogue.run("INSERT INTO sources VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", *row)
        agents = Agents(catalogue)
        if not afresh:
            _take_lone_speaker(catalogue, person, gender, agents)
        enrol(catalogue, person, agents)
        if catalogue.value("SELECT ignored FROM people WHERE id = ?", person):
            enrol_again(catalogue, [row["id"] for row in catalogue.run("SELECT id FROM people WHERE NOT ignored")])


def _take_lone_speaker(catalogue: Catalogue, person: int, gender: str, agents: Agents) -> None:
    """A single file can stand for a person if it holds one voice, as a voicemail does, or the other is an agent's."""
    rows = catalogue.run("SELECT * FROM sources WHERE person = ? AND call IS NOT NULL GROUP BY call", person).fetchall()
    if len(rows) == 1 and rows[0]["role"] == "call":
        [call] = read_calls(catalogue, [rows[0]["call"]], gender).values()
        longest = max(range(len(call.sides)), key=lambda side: call.sides[side].seconds)
        if _is_lone(call, longest):
            statement = "UPDATE OR REPLACE sources SET role = 'own', side = ? WHERE person = ? AND call IS NOT NULL"
            catalogue.run(statement, longest, person)
        elif not agents.found_in([call.sides], gender):
            raise InputError(
                f"{rows[0]['name']} has {len(call.sides)} voices: give more calls, or --at and a time at which the "
                "person speaks, or --summed false if they speak alone (in Python, at= or summed=False)"
            )


def _analyse_new(catalogue: Catalogue, sources: Mapping[str, Source]) -> dict[str, Analysis | str]:
    by_hearing: dict[Hearing, dict[str, Path]] = {}
    for key, source in sources.items():
        if not find_call(catalogue, key):
            by_hearing.setdefault(replace(source.hearing, coding=""), {})[key] = source.entry.path
    outcomes: dict[str, Analysis | str] = {}
    for hearing, paths in by_hearing.items():
        known = read_repeats(catalogue)
        analysed, found = files.analyse(catalogue.system, paths, hearing, known)
        write_repeats(catalogue, replace(found, recent=known.recent))
        outcomes |= analysed
    return outcomes


def enrol_again(catalogue: Catalogue, people: Iterable[int]) -> None:
    """Enrol people whose evidence has changed. One with too little left is taken off the list."""
    agents = Agents(catalogue)
    for person in people:
        try:
            enrol(catalogue, person, agents)
        except InputError as error:
            warn(f"{error}; so this person is no longer on the list")
            catalogue.run("DELETE FROM people WHERE id = ?", person)


def enrol(catalogue: Catalogue, number: int, agents: Agents) -> None:
    """Choose a person's sides from their sources and marks, and store the choice."""
    person = catalogue.run("SELECT * FROM people WHERE id = ?", number).fetchone()
    name, gender = person["name"], person["gender"]
    marks = _marked(catalogue, number)
    catalogue.run("DELETE FROM sources WHERE person = ? AND role = 'confirmed'", number)
    statement = """INSERT INTO sources SELECT ?, 'confirmed', name, path, state, digest, hearing, call, ?, ''
        FROM files WHERE call = ? LIMIT 1"""
    for call, side in (at for at, confirmed in marks if confirmed):
        catalogue.run(statement, number, side, call)
    rows = catalogue.run("SELECT * FROM sources WHERE person = ? ORDER BY name, path", number).fetchall()
    usable = [row for row in rows if row["call"]]
    own = [(row["call"], row["side"]) for row in usable if row["role"] in ("own", "confirmed")]
    rejected = [at for at, yes in marks if not yes]
    calls = read_calls(catalogue, {row["call"] for row in usable} | {at[0] for at in rejected}, gender)
    where: dict[Side, tuple[int, int]] = {}

    def sides(places: Iterable[tuple[int, int]]) -> list[Side]:
        found = {calls[call].sides[side]: (call, side) for call, side in places}
        where.update(found)
        return list(found)

    def samples(role: Role) -> list[Side]:
        return sides((row["call"], 0) for row in usable if row["role"] == role)

    mixed: dict[str, list[Side]] = {}
    for row in usable:
        if row["role"] == "call" and row["call"] not in dict(own):
            key = to_key(str(Path(row["name"]).with_suffix("")))
            while key in mixed:
                key += "~"
            mixed[key] = calls[row["call"]].renamed(key).sides
            where.update((side, (row["call"], place)) for place, side in enumerate(mixed[key]))
    known, targets, excluded = sides(own), samples("sample"), samples("excluded")
    if not mixed and not known:
        causes = [f"cannot use {row['name']}: {row['problem']}" for row in rows if row["problem"]]
        raise InputError(f"{name}: {causes[0] if causes else 'no recording is left to enrol from'}")
    excluded += [] if person["ignored"] else agents.found_in(list(mixed.values()), gender)
    try:
        enrollment = _choose(catalogue, person, mixed, known, targets, excluded, sides(rejected))
    except InputError as error:
        raise InputError(f"{name}: {error}") from error
    stored = {
        "status": enrollment.status,
        "left_out": list(enrollment.left_out),
        "voices": [(voice.posterior, [where[side] for side in voice.sides]) for voice in enrollment.voices],
    }
    catalogue.run("UPDATE people SET enrollment = ? WHERE id = ?", json.dumps(stored), number)


def _choose(
    catalogue: Catalogue,
    person: sqlite3.Row,
    mixed: Mapping[str, Sequence[Side]],
    known: list[Side],
    targets: list[Side],
    excluded: list[Side],
    rejected: list[Side],
) -> Enrollment:
    if not mixed:
        return Enrollment(Voice(known, 1.0))
    choose = partial(catalogue.system.enroll_sides, person["gender"], mixed, known + targets, model=person["name"])
    found = choose(excluded)
    # A rejected side resembles the person, or it would not have come up. So it only helps to choose a voice.
    if found.status == "ambiguous" and rejected and (settled := choose(excluded + rejected)).status == "ok":
        warn(f"{person['name']}: the rejected calls settle which voice is meant")
        found = settled
    if not known:
        return found
    if found.status != "ok":
        return Enrollment(Voice(known, 1.0), left_out=list(mixed))
    return replace(found, target=Voice([*found.target.sides, *known], found.target.posterior))


def _marked(catalogue: Catalogue, person: int) -> list[tuple[tuple[int, int], bool]]:
    """Return the call and side of each of a person's marks, the latest first, and whether it is a confirmation."""
    query = """SELECT min(call) AS call, at, confirmed FROM marks JOIN files USING (digest)
        WHERE person = ? AND call IS NOT NULL GROUP BY marks.rowid ORDER BY marks.rowid DESC"""
    marks = []
    for call, at, confirmed in catalogue.run(query, person).fetchall():
        with suppress(InputError):  # the call was analysed again, and that speech was not found
            marks.append(((call, side_at(read_timeline(catalogue, call), at, "")), bool(confirmed)))
    return marks


def chosen(person: sqlite3.Row) -> list[list[tuple[int, int]]]:
    """Return the call and side of everything enrolled, for each voice of a person."""
    return [[(call, side) for call, side in sides] for _, sides in json.loads(person["enrollment"]).get("voices", [])]


def _voice(
    calls: Mapping[int, Call], pointed: Container[int], posterior: float, places: Sequence[Sequence[int]]
) -> Voice:
    """What little else a voicemail seems to hold may well be the person too, so it is no partner."""
    sides = [calls[call].sides[side] for call, side in places]
    shared = [calls[call] for call, side in places if not (call in pointed and _is_lone(calls[call], side))]
    return Voice(sides, posterior, [side for call in shared for side in call.sides if side not in sides])


def _is_lone(call: Call, side: int) -> bool:
    return call.sides[side].seconds >= LONE_SHARE * sum(each.seconds for each in call.sides)


def read_people(catalogue: Catalogue) -> list[Person]:
    """Return everyone, in order of name."""
    rows = catalogue.run("SELECT * FROM people ORDER BY name").fetchall()
    rejected = {row["id"]: [at for at, yes in _marked(catalogue, row["id"]) if not yes][:RIVALS] for row in rows}
    wanted: dict[str, set[int]] = {}
    for row in rows:
        places = [*(at for voice in chosen(row) for at in voice), *rejected[row["id"]]]
        wanted.setdefault(row["gender"], set()).update(call for call, _ in places)
    calls = {gender: read_calls(catalogue, numbers, gender) for gender, numbers in wanted.items()}

    def person(row: sqlite3.Row) -> Person:
        stored, own = json.loads(row["enrollment"]), calls[row["gender"]]
        query = "SELECT call FROM sources WHERE person = ? AND role != 'call'"
        pointed = {call for [call] in catalogue.run(query, row["id"])}
        target, *others = (_voice(own, pointed, *each) for each in stored["voices"])
        enrollment = Enrollment(target, stored["status"], stored["left_out"], others)
        rivals = [own[call].sides[side] for call, side in rejected[row["id"]]]
        return Person(row["id"], row["name"], row["gender"], bool(row["ignored"]), enrollment, rivals)

    return [person(row) for row in rows]
