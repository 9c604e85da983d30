"""From a search to matches.csv and its report."""

from collections.abc import Iterable, Mapping
from pathlib import Path

import numpy as np

from twowire.collection.decisions import ANSWERS, NO
from twowire.enrollment.sides import Call
from twowire.index.calls.shards import read_calls
from twowire.index.catalogue.records import TARGET, Listed
from twowire.index.directory import IndexDir
from twowire.index.people.identity import SIDES_IN_A_SHEET, voice_id
from twowire.index.results import writing
from twowire.index.results.search import Row, Search
from twowire.io.sheets.writing import file_text, number_text, plain_text, write_sheet
from twowire.reports import headlines
from twowire.reports.review import KNOWN, ROWS_SHOWN, Report, Shown, Speaking, Subject, write_report
from twowire.reports.wording import IMPLIED, count

_COLUMNS = ["file", "score", "decision", "start_times", "note", "probability", "alert"]


def write_matches(path: Path, index: IndexDir, rows: Iterable[Row], with_person: bool = True) -> None:
    columns = index.settings.get("columns", [])

    def cells(row: Row) -> list[str]:
        own = [file_text(row.file, first=not with_person), number_text(row.score, 2), row.decision, row.start_times]
        own += [plain_text(row.note), number_text(row.probability, 3), row.alert]
        return [plain_text(row.person)] * with_person + own + writing.metadata_cells(row.metadata, columns)

    write_sheet(path, writing.header(["person"] * with_person + _COLUMNS, columns), map(cells, rows))


def report_search(
    folder: Path, search: Search, audio_hours: float, summary: str = "", known_as: Path | None = None
) -> str:
    """Write the page, and return its headline. Its commands call the index what it is `known_as`."""
    index, hits, known_as = search.index, search.hits, known_as or search.index.given
    is_miss = (hits["answer"] == NO) & (hits["mark"] == 0)
    hits = hits[np.lexsort((-hits["score"], -hits["probability"], hits["known"], is_miss))[:ROWS_SHOWN]]
    recordings, shown = writing.recordings(index, hits["call"].tolist()), []
    for hit, (mark, row) in zip(hits, search.describe(hits), strict=True):
        speaking = Speaking(recordings[hit["call"]], int(hit["side"]))
        decision, chance = (KNOWN, None) if hit["known"] else (row.decision, float(hit["sound_probability"]))
        reason = IMPLIED[row.decision == "yes"] if hit["implied"] else ANSWERS[hit["answer"]].reason
        by_sound = ANSWERS[hit["sound_answer"]].decision if hit["mark"] else ""
        own = row.score, chance, reason, int(hit["voice"]), mark
        shown.append(Shown(row.person, speaking, decision, *own, by_sound=by_sound))
    listed = [index.people.numbered(person.number) for person in search.people]
    calls = read_calls(index, {side.call for each in listed for _, own in each.choice.voices for side in own})
    subjects = [
        describe_person(index, person, calls)._replace(
            strangers=strangers, own=own, command=writing.command("share_hits.sh", known_as, person.name, "hit.html")
        )
        for person, (strangers, own) in zip(listed, search.standings(), strict=True)
    ]
    summary = summary or f"Looked for {listed[0].name if len(listed) == 1 else count(len(listed), 'person', 'people')}."
    about = writing.about(index, search.scope, folder, recordings.values(), known_as=known_as)
    headline, basis = search_headline(search), writing.basis(search.scale)
    report = Report("search", headline, summary, subjects, shown, len(search.hits), about, search.costs, basis)
    write_report(folder, report, audio_hours)
    return headline


def search_headline(search: Search) -> str:
    among, place = f" in {count(search.num_files, 'file')}", search.place
    headline = headlines.of_search(search.count(), among, "new " if place else "")
    headline += search.budget.remark(search.deferred, "true hits")
    return headline + (place.remark() if place else "") + writing.not_searched(search.index, search.scope)


def describe_person(index: IndexDir, person: Listed, calls: Mapping[int, Call]) -> Subject:
    sources = index.sources.of(person.id)
    # The archive's own file has the metadata, and is found under the name that its rows have.
    audio = {x.call: next(iter(index.files.holding(x.digest, 1)), x) for x in reversed(sources)}
    voices = [
        [Speaking(writing.recording_of(audio[call], calls[call]), side) for call, side, _ in own]
        for _, own in person.choice.voices
    ]
    used = {side.call for _, own in person.choice.voices for side in own}
    left_out = [
        (source.name, source.problem or "the voice was not found in it, or it repeats another call")
        for source in sources
        if source.problem or (source.role == "call" and source.call not in used)
    ]
    ids = [voice_id(index, person, voice, SIDES_IN_A_SHEET) for voice in range(len(voices))]
    title = "the person you seek" if person.name == TARGET else person.name
    return Subject(person.name, title, voices, person.choice.status, left_out, ids)
