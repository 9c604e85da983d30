"""The people on an index's list. A person is a choice among the sides of stored calls, and has no vectors besides."""

from collections.abc import Container, Iterable, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple, cast

from twowire.collection.enroll import Enrollment, Status, Voice
from twowire.collection.watchlist import Sought
from twowire.enrollment.sides import Call, Side
from twowire.errors import InputError
from twowire.index.catalogue import Catalogue
from twowire.index.files import plain_name
from twowire.index.records import Chosen, Listed, StoredMark
from twowire.index.shards import read_calls
from twowire.reports.stretches import side_at

LONE_SHARE = 0.9  # of the speech, for a single file to be taken for one person's
RIVALS = 20  # the latest rejections that a search tells apart from a person


class Person(NamedTuple):
    """`rejected` are sides that were taken for this person, and that the analyst said were not."""

    number: int
    name: str
    gender: str
    ignored: bool
    enrollment: Enrollment
    rejected: Sequence[Side]

    @property
    def sought(self) -> Sought:
        return Sought(self.gender, self.enrollment.voices, self.rejected)


def find_person(catalogue: Catalogue, name: str) -> Listed | None:
    people = catalogue.people()
    exact = (person for person in people if person.name == name)
    return next(exact, None) or next((x for x in people if plain_name(x.name) == plain_name(name).strip()), None)


def marked_sides(marks: Iterable[StoredMark], calls: Mapping[int, Call]) -> dict[StoredMark, int]:
    """Return the side that each mark is on. If the call was analysed again, that speech may not have been found."""
    sides = {}
    for mark in marks:
        with suppress(InputError):
            sides[mark] = side_at(calls[mark.call], mark.at, "")
    return sides


def latest_rejections(catalogue: Catalogue, person: int) -> list[StoredMark]:
    by_call = {mark.call: mark for mark in catalogue.marks(person) if not mark.confirmed}
    return list(by_call.values())[:RIVALS]


def is_lone(call: Call, side: int) -> bool:
    return call.sides[side].seconds >= LONE_SHARE * sum(each.seconds for each in call.sides)


def read_people(catalogue: Catalogue, wanted: Iterable[Listed] | None = None) -> list[Person]:
    """Return those who are enrolled, of everyone or of those `wanted`, in order of name."""
    listed = [each for each in (catalogue.people() if wanted is None else wanted) if each.choice.voices]
    rejected = {each.id: latest_rejections(catalogue, each.id) for each in listed}
    numbers: dict[str, set[int]] = {}
    for each in listed:
        own = [side.call for _, sides in each.choice.voices for side in sides]
        numbers.setdefault(each.gender, set()).update(own, (mark.call for mark in rejected[each.id]))
    calls = {gender: read_calls(catalogue, own, gender) for gender, own in numbers.items()}

    def person(each: Listed) -> Person:
        own, choice = calls[each.gender], each.choice
        pointed = {source.call for source in catalogue.sources(each.id) if source.role != "call"}
        target, *others = (_voice(own, pointed, *voice) for voice in choice.voices)
        enrollment = Enrollment(target, cast(Status, choice.status), choice.left_out, others)
        rivals = [own[mark.call].sides[side] for mark, side in marked_sides(rejected[each.id], own).items()]
        return Person(each.id, each.name, each.gender, each.ignored, enrollment, rivals)

    return [person(each) for each in listed]


def read_ignored(catalogue: Catalogue) -> list[Sought]:
    return [person.sought for person in read_people(catalogue, [each for each in catalogue.people() if each.ignored])]


def _voice(calls: Mapping[int, Call], pointed: Container[int | None], chance: float, own: Sequence[Chosen]) -> Voice:
    """What little else a voicemail seems to hold may well be the person too, so it is no partner."""
    sides = [calls[call].sides[side] for call, side, _ in own]
    shared = [calls[call] for call, side, _ in own if not (call in pointed and is_lone(calls[call], side))]
    return Voice(sides, chance, [side for call in shared for side in call.sides if side not in sides])
