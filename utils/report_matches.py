#!/usr/bin/env python3
"""Write matches.csv and report.html from what the steps left in the output folder of steps/find_speaker.sh.

An ambiguous enrolment also gives matches_voice1.csv and matches_voice2.csv.

Example:
  report_matches.py starter exp/search
"""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

from twowire.cli import log, run
from twowire.io import audio, ownership
from twowire.io.lists import read_scores
from twowire.io.text import read_rows
from twowire.metrics.detection import DecisionOptions
from twowire.reports.listing import Listed, audio_folder, read_listing
from twowire.reports.search_report import Row, write_matches, write_report
from twowire.storage.enrollments import load_enrollments
from twowire.system import System


def read_rows_of(voice: int, folder: Path, files: dict[str, Listed]) -> Iterator[Row]:
    scores = {call: score for _, call, score in read_scores(folder / "scores")}
    answers = {call: rest for _, (_, call, *rest) in read_rows(folder / "decisions")}
    for key, listed in files.items():
        yield Row.scored(listed, scores[key], *answers[key][:2], voice=voice) if listed.call else Row.unscored(listed)


def main(
    system_dir: str,
    out_dir: Path,
    *,
    costs: DecisionOptions = DecisionOptions(),
    channel: Annotated[int, "channel that was heard"] = audio.ALL_CHANNELS,
) -> None:
    system, work = System(system_dir), out_dir / "work"
    enrollment = load_enrollments(out_dir / "enrollment", system.id)["target"].enrollment
    known = read_listing(work / "data/known", system.read_sides(out_dir / "enrollment/sides", True), channel)
    searched = read_listing(work / "data/searched", system.read_sides(work / "sides", True), channel)
    voices = (1, 2) if enrollment.alternative else (1,)
    by_voice = [list(read_rows_of(voice, work / f"voice{voice}", searched)) for voice in voices]
    for voice in (1, 2):
        if enrollment.alternative:
            write_matches(out_dir / f"matches_voice{voice}.csv", by_voice[voice - 1])
        else:
            ownership.remove(out_dir / f"matches_voice{voice}.csv")
    best = [max(rows, key=lambda row: row.score) for rows in zip(*by_voice, strict=True)]
    write_matches(out_dir / "matches.csv", best)
    folders = audio_folder(work / "data/known"), audio_folder(work / "data/searched")
    write_report(out_dir / "report.html", system.path.name, folders, enrollment, list(known.values()), best, costs)
    log(f"Done {len(best)} files")


if __name__ == "__main__":
    run(main)
