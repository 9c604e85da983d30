#!/usr/bin/env python3
"""Score analysed calls against the enrolment that enroll-analysed.py made, and write matches.csv and report.html.

An ambiguous enrolment also gives matches_voice1.csv and matches_voice2.csv.

Example:
  report_matches.py starter exp/enrollment exp/work/enroll exp/work/search exp
"""

from itertools import islice
from pathlib import Path
from typing import Annotated, Literal

from twowire.api import DecisionOptions, System
from twowire.cli import Progress, run
from twowire.reports.analyses import read_listing
from twowire.reports.search_report import Row, write_matches, write_report

BATCH_SIZE = 256


def main(
    system_dir: str,
    enroll_dir: str,
    analysed_enroll_dir: str,
    analysed_search_dir: str,
    out_dir: str,
    *,
    gender: Annotated[Literal["any", "f", "m"], "The target's gender, for a gender-dependent system"] = "any",
    costs: DecisionOptions = DecisionOptions(),
) -> None:
    system, out = System(system_dir, gender), Path(out_dir)
    enrollment = system.load(enroll_dir)["target"]
    results: list[list[Row]] = []
    with Progress("files") as progress:
        remaining = progress.over(read_listing(Path(analysed_search_dir)))
        while batch := {listed: listed.load() for listed in islice(remaining, BATCH_SIZE)}:
            calls = {listed: call for listed, (call, _, problem) in batch.items() if not problem}
            for listed, matches in zip(calls, system.score_all(enrollment, calls.values(), costs), strict=True):
                results.append([Row.scored(listed, match) for match in matches])
            for listed, (_, _, problem) in batch.items():
                if problem:
                    progress.skip(listed.path, problem)
                    results.append([Row.unscored(listed, problem)])
        for voice in (1, 2):
            path = out / f"matches_voice{voice}.csv"
            if enrollment.alternative:
                write_matches(path, (row for rows in results for row in rows if row.voice in (voice, None)))
            else:
                path.unlink(missing_ok=True)
        best = [rows[0] for rows in results]
        write_matches(out / "matches.csv", best)
        folders = Path(analysed_enroll_dir), Path(analysed_search_dir)
        write_report(out / "report.html", system_dir, folders, enrollment, best, costs)


if __name__ == "__main__":
    run(main)
