"""What all the marks say, taken together, about which sides have one voice and which have not."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Sequence
from contextlib import suppress

from twowire.errors import InputError
from twowire.index.calls.shards import read_calls
from twowire.index.catalogue.records import StoredVerdict
from twowire.index.directory import IndexDir
from twowire.reports.stretches import side_at

Spot = tuple[int, int]  # a call's number, and one of its sides


class Verdicts:
    """Make it while `reading`. A *speaker* is a Spot, or the name of a listed person.

    Confirmations join speakers into groups, and a person's group has their known sides too. A rejection keeps a side's
    group out of any voice that has the speaker whom it was compared with. An account may have two holders, so its
    confirmed callers are not joined.

    `of_accounts` has the marks by account and call, and `of_voices` by Spot.
    """

    def __init__(self, index: IndexDir) -> None:
        self._groups, self._unlike = dict[Hashable, set[Hashable]](), defaultdict[Hashable, set[Hashable]](set)
        people = {person.id: person for person in index.people.all() if not person.ignored}
        marks, verdicts = [mark for mark in index.marks.of() if mark.person in people], index.verdicts.of()
        numbers = {x.call for x in marks} | {call for x in verdicts for call in (x.call, x.other) if call}
        self._calls = read_calls(index, numbers)
        self.of_accounts = {(x.account, x.call): bool(x.confirmed) for x in verdicts if x.account}
        self.of_voices = {y: bool(x.confirmed) for x in verdicts if not x.account for y in self.spots(x.call, x.at)}
        for mark in marks:
            for spot in self.spots(mark.call, mark.at):
                self._add(spot, people[mark.person].name, mark.confirmed)
        for each in verdicts:
            for spot in self.spots(each.call, each.at):
                for other in self._compared_with(each, verdicts):
                    self._add(spot, other, each.confirmed)
        heard = {*self._groups, *self._unlike, *(x for own in self._unlike.values() for x in own)}
        for person in (each for each in people.values() if each.choice.status == "ok"):
            known = [(side.call, side.side) for side in person.choice.sides]
            if heard & {person.name, *known}:
                for spot in known:
                    self._add(spot, person.name, True)

    def __bool__(self) -> bool:
        return bool(self._groups or self._unlike)

    def group(self, speaker: Hashable) -> set[Hashable]:
        return self._groups.get(speaker, {speaker})

    def belongs(self, spot: Spot, voice: Collection[Hashable]) -> bool | None:
        """Say whether a side has the voice of some other speakers, or return None if the marks do not settle it."""
        own = self.group(spot)
        is_joined = any(each in voice for each in own if each != spot)
        unlike = (other for each in own for other in self._unlike.get(each, ()) if other not in own)
        if any(each in voice for other in unlike for each in self.group(other)):
            return False
        return is_joined or None

    def about(self, person: str) -> dict[Spot, bool]:
        """Return the sides that are the person, and those that are not."""
        own = self.group(person)
        apart = [x for x, others in self._unlike.items() if others & own]
        apart += [other for each in own for other in self._unlike.get(each, ())]
        found = {spot: False for each in apart for spot in self.group(each)} | dict.fromkeys(own, True)
        return {spot: is_them for spot, is_them in found.items() if isinstance(spot, tuple)}

    def person_of(self, voice: Collection[Spot], by_sound: str) -> str:
        """Return the listed person whom a voice is confirmed to be, or else whom it sounds like, unless rejected."""
        names = sorted(each for spot in voice for each in self._groups.get(spot, ()) if isinstance(each, str))
        is_rejected = any(self.belongs(spot, {by_sound}) is False for spot in voice) if self._unlike else False
        return next(iter(names), "" if is_rejected else by_sound)

    def regroup(self, voices: Sequence[Collection[Spot]]) -> list[set[Spot]]:
        """Return some linked voices, in their places, as the marks correct them; and then any new ones.

        A voice that has joined an earlier one is left empty.
        """
        found = self._joined([set(voice) for voice in voices])
        for voice in found if self._unlike else ():
            voice -= {spot for spot in voice if self.belongs(spot, voice) is False}
        return self._joined(found)

    def _joined(self, voices: list[set[Spot]]) -> list[set[Spot]]:
        places = {spot: place for place, voice in enumerate(voices) for spot in voice}
        for group in {id(each): each for each in self._groups.values()}.values():
            spots = {each for each in group if isinstance(each, tuple)}
            first, *others = sorted({places[spot] for spot in spots if spot in places}) or [len(voices)]
            voices += [set()] * (first == len(voices))
            voices[first] = voices[first].union(spots, *(voices[place] for place in others))
            places |= dict.fromkeys(voices[first], first)
            for place in others:
                voices[place] = set()
        return voices

    def spots(self, call: int | None, at: float | None) -> list[Spot]:
        """Return the side that a mark is on, or none if the call was analysed again and that speech not found."""
        with suppress(InputError):
            if call and at is not None:
                return [(call, side_at(self._calls[call], at, ""))]
        return []

    def _compared_with(self, mark: StoredVerdict, marks: Iterable[StoredVerdict]) -> list[Spot]:
        """A caller who is not the holder is none of those who are. A member that was rejected stands for no voice."""
        others = self.spots(mark.other, mark.other_at)
        if not mark.account:
            return [spot for spot in others if self.of_voices.get(spot, True)]
        if mark.confirmed:
            return []
        holders = (x for x in marks if x.confirmed and x.account == mark.account and not mark.other)
        others += [spot for each in holders for spot in self.spots(each.call, each.at)]
        return [spot for spot in others if self.of_accounts.get((mark.account, spot[0]), True)]

    def _add(self, spot: Spot, other: Hashable, are_one: bool) -> None:
        if are_one:
            both = self.group(spot) | self.group(other)
            self._groups |= dict.fromkeys(both, both)
        else:
            self._unlike[spot].add(other)
