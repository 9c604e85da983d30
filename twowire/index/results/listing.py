"""What an index holds."""

from collections.abc import Iterator, Mapping
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from twowire.index.catalogue.records import UNENROLLED, WAITING, Listed
from twowire.index.directory import IndexDir
from twowire.index.learning import recall
from twowire.reports.wording import count, some_of

_STATUSES = {
    "ok": "",
    "ambiguous": "but several voices recur in them (ambiguous)",
    "doubtful": "but no voice clearly recurs in them (doubtful)",
    UNENROLLED: "so not searched for (unenrolled)",
}


class ListedFile(NamedTuple):
    """`note` says why a file is not `searched`, or what of it is left out."""

    file: str
    path: Path
    added: datetime
    searched: bool
    speakers: int
    note: str
    metadata: Mapping[str, str]


class ListedPerson(NamedTuple):
    """`status` is the enrolment's, and `calls` the number that the person's model is made from."""

    person: str
    status: str
    ignored: bool
    calls: int
    confirmed: int
    rejected: int


def list_files(index: IndexDir) -> Iterator[ListedFile]:
    for file in index.files.all():
        speakers, note = index.calls.speakers_and_note(file.call) if file.call else (0, file.problem or WAITING)
        added = datetime.fromtimestamp(int(file.added))
        yield ListedFile(file.name, file.path, added, bool(file.call), speakers, note, file.metadata)


def list_people(index: IndexDir) -> Iterator[ListedPerson]:
    return (list_person(index, person) for person in index.people.all())


def list_person(index: IndexDir, person: Listed) -> ListedPerson:
    marks = (index.marks.count(person.id, confirmed) for confirmed in (True, False))
    return ListedPerson(person.name, person.choice.status, person.ignored, len(person.choice.sides), *marks)


def describe_person(person: ListedPerson) -> str:
    facts = [f"known from {count(person.calls, 'call')}", _STATUSES[person.status], "never a hit" * person.ignored]
    marks = [f"{number} {word}" for word in ("confirmed", "rejected") if (number := getattr(person, word))]
    return f"{person.person}: {', '.join(filter(None, facts + marks))}"


def describe_agents(index: IndexDir) -> str:
    """Say what the index has learnt of its agents, if anything."""
    learnt = recall(index)
    channel = "" if learnt.signs.channel is None else f"channel {learnt.signs.channel} is the agents'"
    return "; ".join(filter(None, [some_of(sorted(learnt.staff), 10), channel]))


def unknown_agents(index: IndexDir) -> list[str]:
    """Return the agents whom the call log names, and whose voices the index has not learnt."""
    learnt = recall(index)
    return [name for name in index.files.values_under(learnt.signs.column) if name not in learnt.staff]


def summary(index: IndexDir) -> list[str]:
    number, searched, failed, *times = index.files.totals()
    waiting, people = number - searched - failed, list(list_people(index))
    added = " to ".join(dict.fromkeys(f"{datetime.fromtimestamp(time):%Y-%m-%d}" for time in times if time))
    return [
        f"System: {index.settings.get('system')} ({index.settings.get('system_id')})",
        f"Files: {number:,}, of which {failed:,} cannot be searched and {waiting:,} are not analysed yet",
        f"Added: {added or 'none'}",
        f"Metadata: {', '.join(index.settings.get('columns', [])) or 'none'}",
        f"Agents: {describe_agents(index) or 'none'}",
        *(f"Agents whose voices are not yet known: {some_of(x, 50)}" for x in [unknown_agents(index)] if x),
        f"People: {len(people)}",
        *(f"  {describe_person(person)}" for person in people),
    ]
