"""The results of a search: matches.csv for programs and spreadsheets, and report.html for checking by ear."""

import csv
import math
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from twowire.enrollment.enroll import Enrollment
from twowire.enrollment.sides import Side
from twowire.io.places import open_text_output, write_text
from twowire.metrics.detection import DecisionOptions
from twowire.reports.listing import Listed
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
    def scored(cls, listed: Listed, score: float, decision: str, side: str, *, voice: int) -> "Row":
        starts = "" if decision == "no" else _start_times(_side(listed, side).turns)
        return cls(listed, score, decision, starts, side, voice)

    @classmethod
    def unscored(cls, listed: Listed) -> "Row":
        return cls(listed, -math.inf, UNSCORED, listed.problem)


def _side(listed: Listed, name: str) -> Side:
    assert listed.call
    return next(side for side in listed.call.sides if side.name == name)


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
    path: Path,
    system: str,
    folders: tuple[Path, Path],
    enrollment: Enrollment,
    known: list[Listed],
    rows: list[Row],
    costs: DecisionOptions,
) -> None:
    """`folders` hold the audio of the `known` calls and of those searched."""
    file_of = {side.name: listed for listed in known if listed.call for side in listed.call.sides}
    voices = [voice for voice in (enrollment.target, enrollment.alternative) if voice]
    enrolled = {file_of[side.name].name for voice in voices for side in voice.sides}
    keys = {listed.key for listed in known}

    def card(row: Row) -> dict[str, Any]:
        return _card(row.listed, row.side) | {"row": row, "was_enrolled": row.listed.key in keys}

    ranked = _best_first(rows)
    found = [row for row in ranked if row.decision not in ("no", UNSCORED)]
    page = render_page(
        TEMPLATES / "search.html",
        status=enrollment.status,
        voices=[(voice.posterior, [_card(file_of[side.name], side.name) for side in voice.sides]) for voice in voices],
        left_out=[listed for listed in known if listed.name not in enrolled],
        num_searched=len(ranked),
        num_found=len(found),
        matches=[card(row) for row in found[:MATCHES_SHOWN]],
        misses=[card(row) for row in [row for row in ranked if row.decision == "no"][:MISSES_SHOWN]],
        unscored=[row for row in ranked if row.decision == UNSCORED],
        costs=costs,
        system=system,
        enroll_dir=folders[0].name,
        search_dir=folders[1].name,
    )
    write_text(path, page)


def _card(listed: Listed, side: str) -> dict[str, Any]:
    return {"name": listed.name, "call": listed.call, "side": side, "clip": listed.clip(_side(listed, side))}
