#!/usr/bin/env python3
"""Measure what local/run_experiment.sh computed. Print the tables, and write them with det.png and report.html.

Example:
  local/summed/report_experiment.py data/task exp exp/tables
"""

from pathlib import Path
from typing import Annotated

from local.summed import experiment, paper
from local.summed.plan import Plan
from local.summed.report import compile_report
from twowire.cli import Progress, run
from twowire.io import places
from twowire.io.kaldi import tables
from twowire.io.kaldi.rttm import read_rttm
from twowire.io.kaldi.task import read_references, read_task
from twowire.io.kaldi.trial_lists import read_scores
from twowire.reports.det_plot import draw_det
from twowire.reports.pages import render_page


def main(
    task_dir: Path, exp_dir: Path, out_dir: Path, *, sides: Annotated[str, "if they are not in <exp-dir>/sides"] = ""
) -> None:
    task, references = read_task(task_dir), read_references(task_dir)
    backends = {backend for *_, backend, _ in tables.read_tokens(exp_dir / "lists/runs").values()}
    plan = Plan(task, references, tables.read_tokens(exp_dir / "lists/conditions"), backends)
    with Progress("runs", len(plan.runs)) as progress:
        scores = {
            each: {
                (model, test): score for model, test, score in read_scores(exp_dir / "scores" / each.name / "scores")
            }
            for each in progress.over(plan.runs)
        }
    chosen = {
        objective: turns
        for objective, enrolment in experiment.TABLE2.items()
        if enrolment in plan.enrolments and (turns := read_rttm(exp_dir / "enroll" / enrolment.name / "target.rttm"))
    }
    heard = Path(sides or exp_dir / "sides", "summed2/rttm")
    report = compile_report(task, plan, references, scores, chosen, read_rttm(heard) if heard.exists() else {})

    for table in report.tables:
        places.write_text(out_dir / f"table{table.number}.tsv", table.as_tsv())
    figure = draw_det(report.curves)
    with places.open_output(out_dir / "det.png") as out:
        out.write(figure)
    page = render_page(Path(__file__).with_name("experiment.html"), report=report, det=figure, paper=paper)
    places.write_text(out_dir / "report.html", page)
    print(f"\n{report.as_text()}\nWith intervals: {out_dir / 'report.html'}")


if __name__ == "__main__":
    run(main)
