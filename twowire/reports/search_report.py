"""The results of a search: matches.csv for programs and spreadsheets, and report.html for checking by ear."""

import csv
import math
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from twowire.enrollment.enroll import Enrollment
from twowire.enrollment.matches import Match
from twowire.io.places import open_text_output, write_text
from twowire.metrics.detection import DecisionOptions
from twowire.reports.analyses import Analysis, Listed, audio_folder, read_listing
from twowire.reports.pages import TEMPLATES, render_page
from twowire.turns import Turn

UNSCORED = "unscored"
MATCHES_SHOWN, MISSES_SHOWN = 200, 5
SAME_TURN = 2.0  # seconds; a shorter pause does not begin a new entry in start_times


class Row(NamedTuple):
    """One searched file. `note` holds the start times of a match, or the reason why the file has no score."""

    listed: Listed
    score: float
    decision: str
    note: str
    side: str = ""
    voice: int | None = None

    @classmethod
    def scored(cls, listed: Listed, match: Match) -> "Row":
        starts = "" if match.decision == "no" else _start_times(match.side.turns)
        return cls(listed, match.score, match.decision, starts, match.side.name, match.voice)

    @classmethod
    def unscored(cls, listed: Listed, reason: str) -> "Row":
        return cls(listed, -math.inf, UNSCORED, reason)


def _start_times(turns: Sequence[Turn]) -> str:
    ends = [-math.inf, *(turn.end for turn in turns)]
    return " ".join(f"{turn.start:.1f}" for turn, end in zip(turns, ends, strict=False) if turn.start - end > SAME_TURN)


def _best_first(rows: Iterable[Row]) -> list[Row]:
    return sorted(rows, key=lambda row: (-row.score, row.listed.name))


def write_matches(path: Path, rows: Iterable[Row]) -> None:
    with open_text_output(path) as out:
        table = csv.writer(out, lineterminator="\n")
        table.writerow(["file", "score", "decision", "start_times"])
        for row in _best_first(rows):
            name = row.listed.name
            # With ./ in front it is the same file, but no spreadsheet takes it for a formula.
            name = f"./{name}" if name[0] in "=+-@" or name[0].isspace() else name
            table.writerow(
                [name, "", UNSCORED, ""] if row.decision == UNSCORED else [name, f"{row.score:.2f}", *row[2:4]]
            )


def write_report(
    path: Path, system: str, folders: tuple[Path, Path], enrollment: Enrollment, rows: list[Row], costs: DecisionOptions
) -> None:
    """`folders` are the analysed folders of the enrolment and of the search."""
    enrolment_calls = list(read_listing(folders[0]))
    given = [listed.load() for listed in enrolment_calls]
    call_of = {side.name: analysis for analysis in given for side in analysis.call.sides}
    voices = [voice for voice in (enrollment.target, enrollment.alternative) if voice]
    enrolled = {call_of[side.name].call.name for voice in voices for side in voice.sides}
    entries = {listed.entry for listed in enrolment_calls}

    def card(row: Row) -> dict[str, Any]:
        return _card(row.listed.load(), row.side) | {"row": row, "was_enrolled": row.listed.entry in entries}

    ranked = _best_first(rows)
    found = [row for row in ranked if row.decision not in ("no", UNSCORED)]
    page = render_page(
        TEMPLATES / "search.html",
        status=enrollment.status,
        voices=[(voice.posterior, [_card(call_of[side.name], side.name) for side in voice.sides]) for voice in voices],
        left_out=[analysis for analysis in given if analysis.call.name not in enrolled],
        num_searched=len(ranked),
        num_found=len(found),
        matches=[card(row) for row in found[:MATCHES_SHOWN]],
        misses=[card(row) for row in [row for row in ranked if row.decision == "no"][:MISSES_SHOWN]],
        unscored=[row for row in ranked if row.decision == UNSCORED],
        costs=costs,
        system=Path(system).name,
        enroll_dir=audio_folder(folders[0]).name,
        search_dir=audio_folder(folders[1]).name,
    )
    write_text(path, page)


def _card(analysis: Analysis, side: str) -> dict[str, Any]:
    return {"call": analysis.call, "side": side, "clips": analysis.clips}
