"""From the recurring voices to voices.csv, agent_voices.csv and their report."""

from collections.abc import Sequence
from itertools import chain, groupby, islice
from pathlib import Path

from twowire.index.results import writing
from twowire.index.results.links import REJECTED, Link, Links, Member
from twowire.io.sheets.writing import file_text, plain_text, write_sheet
from twowire.reports import headlines
from twowire.reports.review import CHOSEN_VOICE, ROWS_SHOWN, Report, Shown, Speaking, Subject, write_report
from twowire.reports.wording import count

_COLUMNS = ["voice", "file", "start_times", "calls", "accounts", "listed"]
AGENT_ROWS = 20  # of each agent, that the page shows


def write_links(folder: Path, links: Links, rows: Sequence[tuple[Member, Link]], audio_hours: float) -> str:
    """Write the tables and the page, and return its headline."""
    index = links.index
    columns = index.settings.get("columns", [])

    def cells(row: Link) -> list[str]:
        own = [
            row.voice,
            file_text(row.file),
            row.start_times,
            str(row.calls),
            str(row.accounts),
            plain_text(row.listed),
        ]
        return own + writing.metadata_cells(row.metadata, columns)

    for name, of_agents in (writing.VOICES, False), (writing.AGENT_VOICES, True):
        lines = (cells(row) for member, row in rows if bool(row.agent) == of_agents and member.mark != REJECTED)
        write_sheet(folder / name, writing.header(_COLUMNS, columns), lines)

    voices = [list(own) for _, own in groupby(rows, lambda each: each[1].voice)]
    callers = [own for own in voices if not own[0][1].agent]
    agents = [own[:AGENT_ROWS] for own in voices if own[0][1].agent]
    first_rows = list(islice(chain(*callers, *agents), ROWS_SHOWN))
    recordings = writing.recordings(index, (member.file.id or 0 for member, _ in first_rows))
    shown = [
        Shown(row.voice, Speaking(recordings[file.id or 0], side), decision, score, mark=mark)
        for (file, side, score, mark), row in first_rows
        for decision in ["no" if mark == REJECTED else "agent" if row.agent else "caller"]
    ]
    subjects = [_subject(folder, index.given, row) for row in {row.voice: row for _, row in first_rows}.values()]
    files = count(links.scope.count(index), "new file" if links.scope.since else "file")
    headline = headlines.of_voices(len(callers), sum(own[0][1].accounts > 1 for own in callers), f" in {files}")
    headline += " With so few calls, any group may be wrong." * links.has_few_voices
    headline += writing.not_searched(index, links.scope)
    summary = "Calls that seem to have the same voice are grouped. Those with most accounts come first."
    about = writing.about(index, links.scope, folder, recordings.values(), links.account_column)
    write_report(
        folder,
        Report("voices", headline, summary, subjects, shown, sum(map(len, callers + agents)), about),
        audio_hours,
    )
    return headline


def _subject(folder: Path, index: Path, row: Link) -> Subject:
    sheet = folder / (writing.AGENT_VOICES if row.agent else writing.VOICES)
    command = writing.command("add_person.sh", "--voice", CHOSEN_VOICE, index, "A name", sheet)
    title = f"Agent {row.agent}" if row.agent else row.voice.replace("voice", "Voice ")
    return Subject(row.voice, title, listed=row.listed, command=command, calls=row.calls, accounts=row.accounts)
