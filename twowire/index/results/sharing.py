"""Choosing the hits for a page that leaves the analyst's hands."""

from collections.abc import Sequence
from pathlib import Path

from twowire.errors import InputError
from twowire.index.calls.files import find_file
from twowire.index.calls.metadata import require_column
from twowire.index.calls.shards import read_calls
from twowire.index.directory import IndexDir
from twowire.index.people.voices import find_person
from twowire.index.results import writing
from twowire.index.results.search import Search
from twowire.index.results.search_report import describe_person
from twowire.reports.review import Speaking
from twowire.reports.shared import Hit, write_shared

MOST_HITS = 100


def share_hits(index: IndexDir, name: str, page: Path, calls: Sequence[str], columns: Sequence[str]) -> int:
    """Write a person's hits in some `calls`, or else their confirmed ones, with some `columns` of their metadata."""
    if page.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"{page}: the page's name must end in .html")
    with index.answering(), index.reading():
        if not (person := find_person(index, name)) or person.ignored:
            raise InputError(f"'{name}' is not among the people who are searched for in {index.given}")
        if person.choice.status != "ok":
            raise InputError(
                f"it is not clear which voice is {person.name}'s; confirm a call, or add a recording of them"
            )
        headings = [require_column(index, column) for column in columns]
        files = [_number(index, text) for text in calls] or [x.file for x in index.marks.of(person.id) if x.confirmed]
        if not 0 < len(files := list(dict.fromkeys(files))) <= MOST_HITS:
            raise InputError(f"name from 1 to {MOST_HITS} calls to share; without names, the confirmed ones are taken")
        search = Search(index, None, only=person.name, files=files)
        subject = describe_person(index, person, read_calls(index, {side.call for side in person.choice.sides}))
        recordings, hits = writing.recordings(index, files), []
        for file in files:
            [hit] = found = search.hits[search.hits["call"] == file]
            [(mark, _)], recording = search.describe(found), recordings[file]
            others = [each for each in subject.voices[0] if each.recording.call.name != recording.call.name]
            if not others:
                raise InputError(
                    f"{recording.name}: {person.name} is known from this call alone, so there is nothing to compare"
                )
            known = max(
                others, key=lambda each: (each.recording.is_unchanged(), each.recording.call.sides[each.side].seconds)
            )
            facts = {heading: recording.metadata.get(heading, "") for heading in headings}
            hits.append(Hit(Speaking(recording, int(hit["side"])), known, float(hit["unmarked"]), mark, facts))
        with writing.noted(index, page, ""):
            write_shared(page, subject.title, hits, index.made_by)
    return len(hits)


def _number(index: IndexDir, text: str) -> int:
    if not (file := find_file(index, text)) or not file.call:
        raise InputError(f"'{text}' is not a searched call in {index.given}")
    return file.id or 0
