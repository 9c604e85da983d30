"""The target of a folder search. Marks that were made for an earlier target stay with a person of their own."""

from collections.abc import Sequence

from twowire.index.archive import Archives
from twowire.index.catalogue.records import EARLIER_TARGET, TARGET, EnrollmentFile
from twowire.index.directory import IndexDir
from twowire.index.history import Signature, record
from twowire.index.people.adding import analysed, gender_for, store_sources
from twowire.index.people.enrolling import enrol
from twowire.index.people.identity import has_voice, voice_id
from twowire.index.people.voices import find_person
from twowire.io.log import warn
from twowire.reports.wording import count


def set_target(index: IndexDir, sources: Sequence[EnrollmentFile], gender: str, forgotten: bool = False) -> None:
    """Enrol the target from these files alone, with the marks that were made for the same voice."""
    old = find_person(index, TARGET)
    gender = gender_for(index, old, gender)
    with analysed(index, TARGET, sources, forgotten, gender) as new:
        person, archives, set_aside = index.people.put(TARGET, gender, False), Archives(index), 0
        is_new = _evidence(earlier := index.sources.of(person)) != _evidence(new)
        name = EARLIER_TARGET + voice_id(index, old) if old else ""
        if is_new and any(index.marks.count(person, confirmed) for confirmed in (True, False)):
            set_aside = index.marks.move(person, index.people.put(name, gender, False))
        index.sources.delete(earlier)
        store_sources(index, person, new)
        enrol(index, index.people.numbered(person), archives)
        if is_new:
            record(index, Signature(), "listed", person=TARGET, detail=count(len(new), "recording"))
        unmarked = index.people.numbered(person)
        same = [
            each
            for each in sorted(index.people.all())
            if is_new and each.name.startswith(EARLIER_TARGET)
            if has_voice(index, unmarked, each.name.removeprefix(EARLIER_TARGET))
        ]
        for each in same:
            index.marks.move(each.id, person)
            index.people.delete(each.id)
        if same:
            enrol(index, unmarked, archives)
    if set_aside and find_person(index, name):
        warn(
            f"Set aside {count(set_aside, 'mark')} made for another voice, until that voice is searched for here again"
        )


def _evidence(sources: Sequence[EnrollmentFile]) -> set[tuple[str, str]]:
    """In a folder search, an `own` source is one of the known calls, in which the target's side is already chosen."""
    return {(each.role.replace("own", "call"), each.digest) for each in sources if each.role != "confirmed"}
