"""The people on an index's list.

A person is a choice among the sides of stored calls. The catalogue caches the vectors of those sides.
"""

from collections.abc import Container, Iterable, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple, cast

from twowire.collection.enroll import Enrollment, Status, Voice
from twowire.enrollment.sides import Call, Side
from twowire.errors import InputError
from twowire.index.calls.files import plain_name
from twowire.index.calls.shards import read_calls
from twowire.index.catalogue.records import Chosen, Listed, StoredMark
from twowire.index.directory import IndexDir
from twowire.reports.stretches import side_at
from twowire.storage import store
from twowire.storage.enrollments import KIND, Enrolled, pack_enrollments, unpack_enrollments

LONE_SHARE = 0.9  # of the speech, for a single file to be taken for one person's
RIVALS = 20  # the latest rejections that a search tells apart from a person
_REJECTED = "rejected"


class Person(NamedTuple):
    """A listed person, as the models of one `gender` hear them.

    `rejected` are sides that were taken for this person, and that the analyst said were not.
    """

    number: int
    name: str
    gender: str
    ignored: bool
    enrollment: Enrollment
    rejected: Sequence[Side]


def find_person(index: IndexDir, name: str) -> Listed | None:
    people = index.people.all()
    exact = (person for person in people if person.name == name)
    return next(exact, None) or next((x for x in people if plain_name(x.name) == plain_name(name).strip()), None)


def marked_sides(marks: Iterable[StoredMark], calls: Mapping[int, Call]) -> dict[StoredMark, int]:
    """Return the side that each mark is on. If the call was analysed again, that speech may not have been found."""
    sides = {}
    for mark in marks:
        with suppress(InputError):
            sides[mark] = side_at(calls[mark.call], mark.at, "")
    return sides


def latest_rejections(index: IndexDir, person: int) -> list[StoredMark]:
    by_call = {mark.call: mark for mark in index.marks.of(person) if not mark.confirmed}
    return list(by_call.values())[:RIVALS]


def is_lone(call: Call, side: int) -> bool:
    return call.sides[side].seconds >= LONE_SHARE * sum(each.seconds for each in call.sides)


def read_people(index: IndexDir, wanted: Iterable[Listed] | None = None, gender: str = "") -> list[Person]:
    """Return those who are enrolled, of everyone or of those `wanted`, in order of name. They may lack their turns.

    They are heard by the models of their own gender, unless another is given.
    """
    everyone = index.people.all() if wanted is None else wanted
    listed = [each._replace(gender=gender or each.gender) for each in everyone if each.choice.voices]
    found = {x.id: own for x in listed if (data := index.learnt.get(str(x.id))) and (own := _unpack(x, data))}
    found |= {each.number: each for each in from_shards(index, [x for x in listed if x.id not in found])}
    return [found[each.id] for each in listed]


def remember_people(index: IndexDir) -> None:
    """Cache the voices of the people who have changed. Call it while `writing`."""
    kept = index.learnt.names()
    if people := from_shards(index, [x for x in index.people.all() if x.choice.voices and str(x.id) not in kept]):
        with index.changing():
            for person in people:
                index.learnt.put(str(person.number), _pack(person))


def from_shards(index: IndexDir, listed: Sequence[Listed]) -> list[Person]:
    rejected = {each.id: latest_rejections(index, each.id) for each in listed}
    numbers = {side.call for each in listed for _, sides in each.choice.voices for side in sides}
    numbers |= {mark.call for marks in rejected.values() for mark in marks}
    calls = {gender: read_calls(index, numbers, gender) for gender in {each.gender for each in listed}}

    def person(each: Listed) -> Person:
        choice, heard = each.choice, calls[each.gender]
        pointed = {source.call for source in index.sources.of(each.id) if source.role != "call"}
        target, *others = (_voice(heard, pointed, *voice) for voice in choice.voices)
        enrollment = Enrollment(target, cast(Status, choice.status), choice.left_out, others)
        rivals = [heard[mark.call].sides[side] for mark, side in marked_sides(rejected[each.id], heard).items()]
        return Person(each.id, each.name, each.gender, each.ignored, enrollment, rivals)

    return [person(each) for each in listed]


def _pack(person: Person) -> bytes:
    both = {person.gender: person.enrollment, _REJECTED: Enrollment(Voice(person.rejected, 0))}
    models = {name: Enrolled(person.gender, each) for name, each in both.items()}
    arrays, records = pack_enrollments(models, with_turns=False)
    return store.to_bytes(KIND, arrays, models=records)


def _unpack(person: Listed, data: bytes) -> Person | None:
    *_, arrays, meta = store.parse(data, f"the voice of {person.name}", KIND)
    models = {name: each.enrollment for name, each in unpack_enrollments(arrays, meta["models"]).items()}
    if person.gender not in models:
        return None
    own = models[person.gender], models[_REJECTED].target.sides
    return Person(person.id, person.name, person.gender, person.ignored, *own)


def _voice(calls: Mapping[int, Call], pointed: Container[int | None], chance: float, own: Sequence[Chosen]) -> Voice:
    """Build a voice from its chosen sides. A voicemail's minor second side may be the person too, so is no partner."""
    sides = [calls[call].sides[side] for call, side, _ in own]
    shared = [calls[call] for call, side, _ in own if not (call in pointed and is_lone(calls[call], side))]
    return Voice(sides, chance, [side for call in shared for side in call.sides if side not in sides])
