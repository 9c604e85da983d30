"""What an index holds."""

import json
import os
from collections.abc import Iterator, Mapping
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from twowire.index.catalogue import Catalogue
from twowire.index.files import WAITING
from twowire.index.people import chosen
from twowire.reports.wording import count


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


def list_files(catalogue: Catalogue) -> Iterator[ListedFile]:
    for row in catalogue.run("SELECT * FROM files LEFT JOIN calls ON calls.id = call ORDER BY name"):
        searched, added = row["call"] is not None, datetime.fromtimestamp(int(row["added"]))
        speakers, note = (row["starts"].count("\n") + 1, row["note"]) if searched else (0, row["problem"] or WAITING)
        path = Path(os.fsdecode(row["path"]))
        yield ListedFile(row["name"], path, added, searched, speakers, note, json.loads(row["metadata"]))


def list_people(catalogue: Catalogue) -> Iterator[ListedPerson]:
    query = "SELECT count(*) FROM marks WHERE person = ? AND confirmed = ?"
    for row in catalogue.run("SELECT * FROM people ORDER BY name"):
        marks = (catalogue.value(query, row["id"], confirmed) for confirmed in (True, False))
        status = json.loads(row["enrollment"])["status"]
        yield ListedPerson(row["name"], status, bool(row["ignored"]), len(chosen(row)[0]), *marks)


def describe_person(person: ListedPerson) -> str:
    facts = [person.status, f"from {count(person.calls, 'call')}", *["ignored"] * person.ignored]
    marks = [f"{number} {word}" for word in ("confirmed", "rejected") if (number := getattr(person, word))]
    return f"{person.person}: {', '.join(facts + marks)}"


def summary(catalogue: Catalogue) -> list[str]:
    query = "SELECT count(*), count(call), total(problem != ''), min(added), max(added) FROM files"
    number, searched, failed, *times = catalogue.run(query).fetchone()
    waiting, people = number - searched - int(failed), list(list_people(catalogue))
    added = " to ".join(dict.fromkeys(f"{datetime.fromtimestamp(time):%Y-%m-%d}" for time in times if time))
    return [
        f"System: {catalogue.setting('system')} ({catalogue.setting('system_id')})",
        f"Files: {number:,}, of which {failed:,.0f} cannot be searched and {waiting:,} are not analysed yet",
        f"Added: {added or 'none'}",
        f"Metadata: {', '.join(catalogue.setting('columns', [])) or 'none'}",
        f"People: {len(people)}",
        *(f"  {describe_person(person)}" for person in people),
    ]
