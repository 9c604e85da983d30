"""Choosing the hits for a page that leaves the analyst's hands."""

from collections.abc import Sequence
from pathlib import Path

from twowire.errors import InputError
from twowire.index.archive import IndexArchive
from twowire.index.calls.files import find_file
from twowire.index.calls.metadata import require_column
from twowire.index.calls.shards import read_calls
from twowire.index.catalogue.records import Listed
from twowire.index.directory import IndexDir
from twowire.index.people.voices import find_person
from twowire.index.results import writing
from twowire.index.results.accounts import Accounts
from twowire.index.results.search import MARKS, Search
from twowire.index.results.search_report import describe_person
from twowire.reports.review import Speaking
from twowire.reports.shared import Hit, write_shared
from twowire.reports.wording import some_of

MOST_HITS = 100
NOBODY = "none"


def share_hits(
    index: IndexDir, name: str, page: Path, calls: Sequence[str], columns: Sequence[str], known: str = ""
) -> int:
    """Write a person's hits in some `calls`, or else their confirmed ones, with some `columns` of their metadata.

    A `name` such as account=AC123 gives that account's calls instead, by default those with another voice. Each is
    played beside the `known` recording, or one that is chosen for it, or NOBODY.
    """
    if page.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"{page}: the page's name must end in .html")
    with index.answering(), index.reading():
        headings, files = [require_column(index, x) for x in columns], [_number(index, text) for text in calls]
        if (person := find_person(index, name)) and not person.ignored:
            title, found = _of_person(index, person, files)
        elif "=" in name:
            title, found = _of_account(index, name, files)
        else:
            raise InputError(f"'{name}' is not among the people who are searched for in {index.given}")
        hits = [
            hit._replace(
                known=_choose(hit.speaking, others, known, title), facts={x: cells.get(x, "") for x in headings}
            )
            for hit, others in found
            for cells in [hit.speaking.recording.metadata]
        ]
        with writing.noted(index, page, ""):
            write_shared(page, title, hits, index.made_by)
    return len(hits)


_Found = tuple[str, list[tuple[Hit, Sequence[Speaking]]]]  # a title, and each hit with what it may be played beside


def _of_person(index: IndexDir, person: Listed, files: Sequence[int]) -> _Found:
    if person.choice.status != "ok":
        raise InputError(f"it is not clear which voice is {person.name}'s; confirm a call, or add a recording of them")
    files = _limited(files or [x.file for x in index.marks.of(person.id) if x.confirmed], "the confirmed ones")
    search, recordings = Search(index, None, only=person.name, files=files), writing.recordings(index, files)
    subject = describe_person(index, person, read_calls(index, {side.call for side in person.choice.sides}))
    hits = (search.hits[search.hits["call"] == file][0] for file in files)
    return subject.title, [
        (
            Hit(Speaking(recordings[x["call"]], int(x["side"])), x["sound_probability"], MARKS[x["mark"]]),
            subject.voices[0],
        )
        for x in hits
    ]


def _of_account(index: IndexDir, condition: str, files: Sequence[int]) -> _Found:
    column, account = (each.strip() for each in condition.split("=", 1))
    judged = Accounts(IndexArchive(index), column=column, only=account).judged
    compared = {each.file: each for each in judged if each.usual >= 0 and each.side >= 0}
    files = _limited(files or [n for n, x in compared.items() if x.decision == "different"], "the `different` ones")
    if missing := [file for file in files if file not in compared]:
        raise InputError(f"{index.files.numbered(missing[0]).name} is not compared with another call on {account}")
    usual = {(x.usual, x.usual_side) for x in compared.values()}
    usual |= {(x.file, x.side) for x in compared.values() if x.decision == "same"}
    recordings = writing.recordings(index, [*files, *(file for file, _ in usual)])
    voices = [Speaking(recordings[file], side) for file, side in sorted(usual)]
    return f"the holder of {account}", [
        (Hit(Speaking(recordings[x.file], x.side), x.probability, x.mark.partition(" ")[0]), voices)
        for x in map(compared.__getitem__, files)
    ]


def _limited(files: Sequence[int], by_default: str) -> list[int]:
    if not 0 < len(files := list(dict.fromkeys(files))) <= MOST_HITS:
        raise InputError(f"name from 1 to {MOST_HITS} calls to share; without names, {by_default} are taken")
    return files


def _choose(hit: Speaking, voices: Sequence[Speaking], wanted: str, title: str) -> Speaking | None:
    if wanted == NOBODY:
        return None
    if not (others := [each for each in voices if each.recording.call.name != hit.recording.call.name]):
        raise InputError(f"{hit.recording.name}: {title} is known from this call alone, so there is nothing to compare")
    if not (named := [each for each in others if wanted in ("", each.recording.name, each.recording.path.name)]):
        names = some_of([each.recording.name for each in others], 10)
        raise InputError(f"--known must be {NOBODY}, or another recording of {title}: {names}")
    return max(named, key=lambda each: (each.recording.is_unchanged(), each.recording.call.sides[each.side].seconds))


def _number(index: IndexDir, text: str) -> int:
    if not (file := find_file(index, text)) or not file.call:
        raise InputError(f"'{text}' is not a searched call in {index.given}")
    return file.id or 0
