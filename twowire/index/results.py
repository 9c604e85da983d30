"""From a search or a linking to its CSV files and its report."""

import os
from collections.abc import Mapping, Sequence
from itertools import islice
from pathlib import Path

import numpy as np

from twowire.index import files, people
from twowire.index.catalogue import Catalogue
from twowire.index.linking import Links
from twowire.index.people import Person
from twowire.index.search import UNSCORED, Row, Search
from twowire.reports.playback import Recording
from twowire.reports.search_report import ROWS_SHOWN, Report, Shown, Speaking, Subject, write_report
from twowire.reports.sheets import file_text, plain_text, write_sheet
from twowire.reports.wording import count

MATCHES, VOICES, AGENT_VOICES = "matches.csv", "voices.csv", "agent_voices.csv"
UNSEARCHED_SHOWN = 2000
_COLUMNS = ["file", "score", "decision", "start_times", "note"]


def write_search(folder: Path, search: Search, audio_hours: float) -> str:
    """Write the table and the page, and return its headline."""
    write_matches(folder / MATCHES, search)
    return report_search(folder, search, audio_hours)


def write_matches(path: Path, search: Search, with_person: bool = True) -> None:
    columns = search.catalogue.setting("columns", [])

    def cells(row: Row) -> list[str]:
        score = "" if row.decision == UNSCORED else f"{row.score:.2f}"
        own = [file_text(row.file, first=not with_person), score, row.decision, row.start_times, plain_text(row.note)]
        return [plain_text(row.person)] * with_person + own + _metadata_cells(row.metadata, columns)

    write_sheet(path, ["person"] * with_person + _COLUMNS + columns, map(cells, search.rows()))


def report_search(folder: Path, search: Search, audio_hours: float, summary: str = "") -> str:
    """Write the page, and return its headline."""
    catalogue, recording = search.catalogue, _Recordings(search.catalogue)
    hits = search.hits[np.lexsort((-search.hits["score"], ~search.hits["found"]))[:ROWS_SHOWN]]
    shown = [
        Shown(row.person, Speaking(recording(file), side), row.score, row.decision, row.note, row.metadata, voice, mark)
        for (file, side, voice, mark), row in search.describe(hits)
    ]
    headline = search_headline(search)
    names = [person.name for person in search.people]
    summary = summary or f"Searched for {names[0] if len(names) == 1 else count(len(names), 'person', 'people')}."
    summary += " Blue bars show when the voice speaks, and grey bars everyone else. Listen before you rely on a match."
    subjects = [_subject(catalogue, person) for person in search.people]
    about = _about(catalogue, search.since)
    write_report(
        folder, Report(headline, summary, subjects, shown, len(search.hits), *about, search.costs), audio_hours
    )
    return headline


def search_headline(search: Search) -> str:
    """Only a `yes` is called a match."""
    decided = search.count_files()
    headline = f"{decided.pop('yes', 0):,} of {count(search.num_files, 'file')} match"
    headline += "".join(f", {number:,} {word}" for word, number in decided.items())
    headline += f"; only the likeliest {search.num_scored:,} were scored in full" * search.is_shortlisted
    return headline + _not_searched(search.catalogue, search.since)


def write_links(folder: Path, links: Links, audio_hours: float) -> str:
    """Write the tables and the page, and return its headline."""
    catalogue, recording = links.catalogue, _Recordings(links.catalogue)
    columns, rows = catalogue.setting("columns", []), list(links.rows())
    for name, of_agents in (VOICES, False), (AGENT_VOICES, True):
        lines = (
            [row.voice, file_text(row.file), row.start_times, *_metadata_cells(row.metadata, columns)]
            for _, row in rows
            if bool(row.agent) == of_agents
        )
        write_sheet(folder / name, ["voice", "file", "start_times", *columns], lines)
    shown, subjects = [], dict[str, Subject]()
    for (file, side), row in sorted(rows, key=lambda each: bool(each[1].agent))[:ROWS_SHOWN]:
        speaking, note = Speaking(recording(file), side), row.agent and f"fills the calls of the agent {row.agent}"
        subjects.setdefault(row.voice, Subject(row.voice, [(None, [speaking])]))
        shown.append(Shown(row.voice, speaking, row.score, "agent" if row.agent else "recurring", note, row.metadata))
    callers, agents = ({row.voice for _, row in rows if bool(row.agent) == kind} for kind in (False, True))
    headline = f"{count(len(callers), 'voice recurs', 'voices recur')} in {count(links.num_files, 'file')}"
    headline += f", besides {count(len(agents), 'agent')}" * bool(agents) + _not_searched(catalogue, links.since)
    headline += "; so few calls make any group unsure" * links.is_thin
    summary = "Each group is taken for one person. Blue bars show when that voice speaks. Listen before you rely on it."
    about = _about(catalogue, links.since)
    write_report(
        folder, Report(headline, summary, list(subjects.values()), shown, len(rows), *about, None), audio_hours
    )
    return headline


def _metadata_cells(metadata: Mapping[str, str], columns: Sequence[str]) -> list[str]:
    return [plain_text(metadata.get(column, "")) for column in columns]


def _not_searched(catalogue: Catalogue, since: float) -> str:
    number = files.count_unsearched(catalogue, since)
    return f"; {number:,} not searched" if number else ""


def _about(catalogue: Catalogue, since: float) -> tuple[list[str], list[tuple[str, str]], int, str, str]:
    unsearched = [(name, problem) for name, problem, _ in islice(files.unsearched(catalogue, since), UNSEARCHED_SHOWN)]
    number, system = files.count_unsearched(catalogue, since), Path(catalogue.setting("system")).name
    return catalogue.setting("columns", []), unsearched, number, system, printable(catalogue.given)


def printable(path: Path) -> str:
    return os.fsencode(path).decode(errors="backslashreplace")


def _subject(catalogue: Catalogue, person: Person) -> Subject:
    sources = catalogue.run("SELECT * FROM sources WHERE person = ? ORDER BY name", person.number).fetchall()
    chosen = people.chosen(catalogue.run("SELECT * FROM people WHERE id = ?", person.number).fetchone())

    def speaking(call: int, side: int) -> Speaking:
        return Speaking(files.recording(catalogue, next(row for row in sources if row["call"] == call)), side)

    voices = [
        (voice.posterior, [speaking(*at) for at in own])
        for voice, own in zip(person.enrollment.voices, chosen, strict=True)
    ]
    used = {call for own in chosen for call, _ in own}
    left_out = [
        (row["name"], row["problem"] or "the voice was not found in it, or it repeats another call")
        for row in sources
        if row["problem"] or (row["role"] == "call" and row["call"] not in used)
    ]
    return Subject(person.name, voices, person.enrollment.status, left_out)


class _Recordings:
    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue, self._known = catalogue, dict[int, Recording]()

    def __call__(self, file: int) -> Recording:
        if file not in self._known:
            row = self._catalogue.run("SELECT * FROM files WHERE id = ?", file).fetchone()
            self._known[file] = files.recording(self._catalogue, row)
        return self._known[file]
