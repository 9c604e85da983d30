"""Taking calls and people out of sheets and pages that have been written, and leaving the rest true."""

import csv
import html
import json
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from twowire.errors import InputError
from twowire.io import ownership
from twowire.io.content import digest
from twowire.io.places import write_text
from twowire.io.sheets.writing import sheet_line, spellings
from twowire.io.text import open_text
from twowire.reports import headlines, playback
from twowire.reports.review import MISSES, as_json, subject_id
from twowire.reports.wording import count

Cells = Mapping[str, str]
_DATA = re.compile(r'(?<=<script type="application/json" id="data">).*?(?=</script>)', re.DOTALL)
_SOME_ROWS = re.compile(r"This page has [\d,]+ of the [\d,]+ rows in the CSV file|The CSV file has more rows")
_REPLAY = re.compile(r"(?<=replay of ).+?(?=, \d+:\d\d-\d+:\d\d)")
_SEPARATOR = " | "


class Gone(NamedTuple):
    """The `names` of searched files as one result knew them, and `any_names` with those of enrolment recordings."""

    names: Collection[str]
    any_names: Collection[str]
    digests: Collection[str]
    people: Collection[str]
    meets_condition: Callable[[Cells], bool]

    def has_file(self, cell: str) -> bool:
        return any(name in self.names for name in spellings(cell))

    def has_person(self, cell: str) -> bool:
        return any(name in self.people for name in spellings(cell))

    def from_note(self, note: str) -> str:
        return _REPLAY.sub(lambda name: "a forgotten call" if self.has_file(name[0]) else name[0], note)

    def from_list(self, people: str) -> str:
        return _SEPARATOR.join(name for name in people.split(_SEPARATOR) if not self.has_person(name))


def erase_rows(
    sheet: Path, gone: Gone, unnamed: str, recount: Callable[[Sequence[Cells]], Cells] | None, dry_run: bool
) -> str:
    """Delete some rows, and mend those that speak of them. Any columns that the user added stay.

    A sheet with no column `person` is about the `unnamed` one. `recount` gives the counts of a voice that lost rows.
    """
    with open_text(sheet) as text:
        records = list(_records(text.readlines()))
    if not records or "file" not in (headings := records[0][0]):
        raise InputError(f"{sheet}: no longer as twowire wrote it")
    kept, voices, shrunk = [], defaultdict(list), set()
    for cells, line in records[1:]:
        row = defaultdict(str, zip(headings, cells, strict=False))
        if gone.has_file(row["file"]) or gone.has_person(row.get("person", unnamed)) or gone.meets_condition(row):
            shrunk.add(row["voice"])
        else:
            kept.append((row, cells, line))
            voices[row["voice"]].append(row)
    counts = {voice: recount(voices[voice]) for voice in shrunk} if recount else {}
    lines, mended = [records[0][1]], 0
    for row, cells, line in kept:
        changes = {"note": gone.from_note(row["note"]), "listed": gone.from_list(row["listed"])}
        changes |= counts.get(row["voice"], {})
        new = [changes.get(heading, cell) for heading, cell in zip(headings, cells, strict=False)]
        is_same = new == cells[: len(new)]
        lines.append(line if is_same else sheet_line([*new, *cells[len(new) :]]))
        mended += not is_same
    if (erased := len(records) - 1 - len(kept)) + mended and not dry_run:
        _replace(sheet, "".join(lines))
    return count(erased, "row") if erased else f"names in {count(mended, 'row')}" * bool(mended)


def erase_alerts(path: Path, gone: Gone, dry_run: bool) -> str:
    """As `erase_rows`, for a night's lines of JSON."""
    with open_text(path) as text:
        lines = text.readlines()
    try:
        kept = [
            json.dumps(alert | {"note": gone.from_note(alert["note"])}) + "\n"
            for alert in map(json.loads, lines)
            if not (gone.has_file(alert["file"]) or gone.has_person(alert["person"]))
            if not gone.meets_condition(alert["metadata"] | {"file": alert["file"]})
        ]
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"{path}: no longer as twowire wrote it") from error
    if kept != lines and not dry_run:
        _replace(path, "".join(kept))
    return count(len(lines) - len(kept), "alert") if len(kept) < len(lines) else "names" * (kept != lines)


def erase_from_page(page: Path, gone: Gone, dry_run: bool) -> str:
    """Delete all that a page holds of some calls and people, with the copies of audio that only they needed."""
    with open_text(page) as stream:
        text = stream.read()
    try:
        [found] = _DATA.finditer(text)
        data: dict[str, Any] = json.loads(found[0])
        before, titles = as_json(data), [x["title"] for x in data["subjects"] if x and gone.has_person(x["name"])]
        keys = _erase_data(data, gone)
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"{page}: not as this release of twowire writes it") from error
    if as_json(data) == before:
        return ""
    if not dry_run:
        for copy in (page.parent / playback.FOLDER / f"{key}.wav" for key in keys):
            copy.unlink(missing_ok=True)
            ownership.remove(copy)  # removes the record that twowire wrote it
        data["edition"] = digest([as_json(data).encode()])
        _replace(page, _reworded(text[: found.start()], data, titles) + as_json(data) + text[found.end() :])
    return count(len(keys), "call") if keys else "names"


def _erase_data(data: dict[str, Any], gone: Gone) -> set[str]:
    """Change a page's data, as `review.write_report` laid it out. Return the keys of the calls that leave it."""
    calls, subjects, titles = data["calls"], data["subjects"], [column["title"] for column in data["columns"]]
    staying = {
        number
        for number, call in enumerate(calls)
        if call and call["audio"] not in gone.digests
        if not gone.meets_condition(dict(zip(titles, call["cells"], strict=True), file=call["name"]))
    }
    is_search = data["kind"] == "search"
    known = {n for n, x in enumerate(subjects) if x and not (is_search and gone.has_person(x["name"]))}
    before, people = headlines.count_voices(data), set(map(subject_id, gone.people))
    data["rows"] = [row for row in data["rows"] if row["call"] in staying and row["subject"] in known]
    after = headlines.count_voices(data)
    for number, counts in before.items() if data["kind"] == "voices" and "marked" in data else ():
        for name, old, new in zip(("calls", "accounts"), counts, after.get(number, (0, 0)), strict=True):
            subjects[number][name] -= old - new
    for key in list(data.get("marked", ())):
        if (words := key.split())[0] in people or words[1] in gone.digests:
            del data["marked"][key]
    data["unsearched"] = [each for each in data["unsearched"] if each[0] not in gone.names]
    for row in data["rows"]:
        row["beside"] = row["beside"] if row["beside"] and row["beside"][0] in staying else None
        row["reason"] = gone.from_note(row["reason"])
        if "listed" in row:
            row["listed"] = gone.from_list(row["listed"])
    known &= known if is_search else {row["subject"] for row in data["rows"]}
    data["subjects"] = [subject if number in known else None for number, subject in enumerate(subjects)]
    heard = {row["call"] for row in data["rows"]} | {row["beside"][0] for row in data["rows"] if row["beside"]}
    for subject in filter(None, data["subjects"]):
        subject["listed"] = gone.from_list(subject["listed"])
        subject["leftOut"] = [each for each in subject["leftOut"] if each[0] not in gone.any_names]
        subject["voices"] = [[each for each in sides if each[0] in staying] for sides in subject["voices"]]
        heard |= {call for sides in subject["voices"] for call, _ in sides}
    data["calls"] = [call if number in heard else None for number, call in enumerate(calls)]
    return {call["key"] for call in calls if call} - {calls[number]["key"] for number in heard}


def _reworded(text: str, data: Mapping[str, Any], titles: Sequence[str]) -> str:
    """Count a page's headline again, and drop its other counts and its warnings about people who are gone."""
    is_cut = _SOME_ROWS.search(text) and not any(row["decision"] in MISSES for row in data["rows"])
    headline = html.escape(("At least " if is_cut else "") + headlines.of_page(data))
    text = re.sub(r"<(title|h1)>.*?</\1>", lambda tag: f"<{tag[1]}>{headline}</{tag[1]}>", text, flags=re.DOTALL)
    summary = '<p class="facts">What has been forgotten since was taken out of these results. These are leads'
    text = re.sub(r'<p class="facts">[^<]*These are leads', summary, text, count=1)
    text = re.sub(
        r'(?s)<p class="warning" role="alert">.*?<bdi>(.*?)</bdi>.*?</p>',
        lambda warning: "" if html.unescape(warning[1]) in titles else warning[0],
        text,
    )
    return _SOME_ROWS.sub("The CSV file has more rows", text)


def _records(lines: list[str]) -> Iterator[tuple[list[str], str]]:
    """Yield the cells and the text of each row."""
    reader, start = csv.reader(lines), 0
    for cells in reader:
        yield cells, "".join(lines[start : reader.line_num])
        start = reader.line_num


def _replace(path: Path, text: str) -> None:
    """Rewrite a file. If it was recorded as twowire's, it still is, even after a kill."""
    if ownership.is_ours(path):
        ownership.mark(path, digest([text.encode()]))
    write_text(path, text)
