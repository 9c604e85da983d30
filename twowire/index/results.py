"""From a search or a linking to its CSV files and its report."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from itertools import islice
from pathlib import Path

import numpy as np

from twowire.collection.decisions import NO
from twowire.enrollment.sides import Call
from twowire.index.catalogue import Catalogue
from twowire.index.identity import SIDES_IN_A_SHEET, voice_id
from twowire.index.linking import Links
from twowire.index.records import WAITING, AudioFile, Listed
from twowire.index.search import UNSCORED, Row, Search
from twowire.index.shards import read_calls
from twowire.io import ownership, privacy
from twowire.io.sources import parse_channel
from twowire.reports import playback, search_report
from twowire.reports.playback import Recording
from twowire.reports.search_report import ROWS_SHOWN, Report, Shown, Speaking, Subject, write_report
from twowire.reports.sheets import file_text, plain_text, write_sheet
from twowire.reports.wording import count, printable

MATCHES, VOICES, AGENT_VOICES = "matches.csv", "voices.csv", "agent_voices.csv"
UNSEARCHED_SHOWN = 2000
_COLUMNS = ["file", "score", "decision", "start_times", "note", "probability"]


def private_results(folder: Path, *others: str) -> AbstractContextManager[None]:
    """Keep a folder's results, and any `others` of twowire's files in it, as private as the index."""
    names = "matches*.csv", VOICES, AGENT_VOICES, search_report.FILE, playback.FOLDER, "log", ownership.MARKS
    return privacy.private_outputs(folder, *names, *others)


def write_search(folder: Path, search: Search, audio_hours: float) -> str:
    """Write the table and the page, and return its headline."""
    with private_results(folder):
        write_matches(folder / MATCHES, search)
        return report_search(folder, search, audio_hours)


def write_matches(path: Path, search: Search, with_person: bool = True) -> None:
    columns = search.catalogue.setting("columns", [])

    def cells(row: Row) -> list[str]:
        score, probability = ("", "") if row.decision == UNSCORED else (f"{row.score:.2f}", f"{row.probability:.3f}")
        own = [file_text(row.file, first=not with_person), score, row.decision, row.start_times, plain_text(row.note)]
        return [plain_text(row.person)] * with_person + own + [probability] + _metadata_cells(row.metadata, columns)

    write_sheet(path, ["person"] * with_person + _COLUMNS + columns, map(cells, search.rows()))


def report_search(folder: Path, search: Search, audio_hours: float, summary: str = "") -> str:
    """Write the page, and return its headline."""
    catalogue = search.catalogue
    hits = search.hits[
        np.lexsort((-search.hits["score"], -search.hits["probability"], search.hits["answer"] == NO))[:ROWS_SHOWN]
    ]
    recordings = _recordings(catalogue, hits["call"].tolist())
    shown = [
        Shown(
            row.person,
            Speaking(recordings[file], side),
            row.score,
            row.decision,
            row.note,
            row.metadata,
            voice,
            mark,
            row.probability,
        )
        for (file, side, voice, mark), row in search.describe(hits)
    ]
    headline = search_headline(search)
    names = [person.name for person in search.people]
    summary = summary or f"Searched for {names[0] if len(names) == 1 else count(len(names), 'person', 'people')}."
    summary += " Blue bars show when the voice speaks, and grey bars everyone else. Listen before you rely on a match."
    subjects = _subjects(catalogue, [catalogue.person(person.number) for person in search.people])
    about = _about(catalogue, search.since)
    write_report(
        folder,
        Report(headline, summary, subjects, shown, len(search.hits), *about, search.costs, _caveat(catalogue)),
        audio_hours,
    )
    return headline


def search_headline(search: Search) -> str:
    """Only a `yes` is called a match."""
    decided = search.count_files()
    headline = f"{decided.pop('yes', 0):,} of {count(search.num_files, 'file')} match"
    headline += "".join(f", {number:,} {word}" for word, number in decided.items())
    return headline + _not_searched(search.catalogue, search.since)


def write_links(folder: Path, links: Links, audio_hours: float) -> str:
    """Write the tables and the page, and return its headline."""
    with private_results(folder):
        return _write_links(folder, links, audio_hours)


def _write_links(folder: Path, links: Links, audio_hours: float) -> str:
    catalogue = links.catalogue
    columns, rows = catalogue.setting("columns", []), list(links.rows())
    for name, of_agents in (VOICES, False), (AGENT_VOICES, True):
        lines = (
            [row.voice, file_text(row.file), row.start_times, *_metadata_cells(row.metadata, columns)]
            for _, row in rows
            if bool(row.agent) == of_agents
        )
        write_sheet(folder / name, ["voice", "file", "start_times", *columns], lines)
    shown, subjects = [], dict[str, Subject]()
    first_rows = sorted(rows, key=lambda each: bool(each[1].agent))[:ROWS_SHOWN]
    recordings = _recordings(catalogue, (file for (file, _), _ in first_rows))
    for (file, side), row in first_rows:
        speaking, note = Speaking(recordings[file], side), row.agent and f"fills the calls of the agent {row.agent}"
        subjects.setdefault(row.voice, Subject(row.voice, [(None, [speaking])]))
        shown.append(Shown(row.voice, speaking, row.score, "agent" if row.agent else "recurring", note, row.metadata))
    callers, agents = ({row.voice for _, row in rows if bool(row.agent) == kind} for kind in (False, True))
    headline = f"{count(len(callers), 'voice recurs', 'voices recur')} in {count(links.num_files, 'file')}"
    headline += f", besides {count(len(agents), 'agent')}" * bool(agents) + _not_searched(catalogue, links.since)
    headline += "; so few calls make any group unsure" * links.has_few_voices
    summary = "Each group is taken for one person. Blue bars show when that voice speaks. Listen before you rely on it."
    about = _about(catalogue, links.since)
    write_report(
        folder,
        Report(
            headline,
            summary,
            list(subjects.values()),
            shown,
            len(rows),
            *about,
            None,
            _caveat(catalogue),
            marking=False,
        ),
        audio_hours,
    )
    return headline


def _metadata_cells(metadata: Mapping[str, str], columns: Sequence[str]) -> list[str]:
    return [plain_text(metadata.get(column, "")) for column in columns]


def _not_searched(catalogue: Catalogue, since: float) -> str:
    number = catalogue.count_unsearched(since)
    return f"; {number:,} not searched" if number else ""


def _caveat(catalogue: Catalogue) -> str:
    return str(catalogue.setting("caveat", ""))


def _about(catalogue: Catalogue, since: float) -> tuple[list[str], list[tuple[str, str]], int, str, str]:
    unsearched = [(x.name, x.problem or WAITING) for x in islice(catalogue.unsearched(since), UNSEARCHED_SHOWN)]
    number, system = catalogue.count_unsearched(since), Path(catalogue.setting("system")).name
    return catalogue.setting("columns", []), unsearched, number, system, printable(catalogue.given)


def _subjects(catalogue: Catalogue, people: Sequence[Listed]) -> list[Subject]:
    calls = read_calls(catalogue, {side.call for each in people for _, own in each.choice.voices for side in own})
    return [_subject(catalogue, person, calls) for person in people]


def _subject(catalogue: Catalogue, person: Listed, calls: Mapping[int, Call]) -> Subject:
    sources = catalogue.sources(person.id)
    first_of = {source.call: source for source in reversed(sources)}
    voices = [
        (chance, [Speaking(_recording(first_of[call], calls[call]), side) for call, side, _ in own])
        for chance, own in person.choice.voices
    ]
    used = {side.call for _, own in person.choice.voices for side in own}
    left_out = [
        (source.name, source.problem or "the voice was not found in it, or it repeats another call")
        for source in sources
        if source.problem or (source.role == "call" and source.call not in used)
    ]
    ids = [voice_id(catalogue, person, voice, SIDES_IN_A_SHEET) for voice in range(len(voices))]
    return Subject(person.name, voices, person.choice.status, left_out, ids)


def _recordings(catalogue: Catalogue, numbers: Iterable[int]) -> dict[int, Recording]:
    """Return analysed files by their numbers."""
    files = {number: catalogue.file(number) for number in set(numbers)}
    calls = read_calls(catalogue, {file.call or 0 for file in files.values()})
    return {number: _recording(file, calls[file.call or 0]) for number, file in files.items()}


def _recording(audio: AudioFile, call: Call) -> Recording:
    channel, described = parse_channel(audio.options.channel), f"{audio.digest} {audio.state}"
    return Recording(audio.name, audio.path, described, channel, call, audio.options.coding)
