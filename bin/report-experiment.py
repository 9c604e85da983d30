#!/usr/bin/env python3
"""Measure what local/run_experiment.sh computed. Print the tables, and write them with det.png and report.html.

Example:
  report-experiment.py data/task exp exp/tables
"""

from pathlib import Path

from twowire.cli import Progress, run, warn
from twowire.evaluation import experiment, paper, tables
from twowire.evaluation.clustering import wrong_calls
from twowire.evaluation.diarization import add_errors, diarization_errors
from twowire.evaluation.findings import check_findings
from twowire.evaluation.measurement import Judge
from twowire.evaluation.task import Plan
from twowire.io import streams
from twowire.io.det_plot import draw_det
from twowire.io.lists import read_scores
from twowire.io.pages import render_page
from twowire.io.rttm import read_rttm
from twowire.io.task import read_references, read_task
from twowire.turns import Turn


def describe_diarization(reference: dict[str, list[Turn]], output: dict[str, list[Turn]]) -> str:
    lenient, strict = (
        add_errors(diarization_errors(turns, output.get(call, []), *protocol) for call, turns in reference.items())
        for protocol in [(0.25, False), (0, True)]
    )
    if not lenient.speech:
        return ""
    return (
        f"Diarization error on {len(reference):,} test calls: {lenient.rate:.2%} with a 0.25 s collar and overlap "
        f"ignored, {strict.rate:.2%} with everything scored."
    )


def main(task_dir: Path, exp_dir: Path, out_dir: Path) -> None:
    task, references = read_task(task_dir), read_references(task_dir)
    plan, judge = Plan(task, references), Judge(task.model2spk)

    scores = {}
    with Progress("runs", len(plan.runs)) as progress:
        for each in progress.over(plan.runs):
            scores[each] = {(m, t): score for m, t, score in read_scores(exp_dir / "scores" / each.name / "scores")}
    if unscored := {trial for each in scores for trial in plan.trials[each.pairing].keys() - scores[each].keys()}:
        warn(f"{len(unscored)} trials lack a score in some run, and are left out of the tables that use that run")

    def among(*grids: experiment.Grid, tests: tuple[str, ...]) -> dict[experiment.Run, dict[tuple[str, str], float]]:
        return {each: scores[each] for each in experiment.runs_of(*grids) if each in scores and each.test in tests}

    summed = judge.compare(among(experiment.TABLE3, experiment.TABLE4, tests=("summed0", "summed2")), task.trials)
    conditions = judge.compare(among(experiment.TABLE5, tests=("summed1", "summed2")), task.trials)
    conditions |= judge.compare(among(experiment.TABLE5, tests=("short3",)), task.trials_sides)
    wrong = {
        objective: wrong_calls(
            references["enroll"],
            read_rttm(exp_dir / "enroll" / enrolment.name / "target.rttm"),
            plan.models[enrolment.condition],
            task.model2spk,
        )
        for objective, enrolment in experiment.TABLE2.items()
        if enrolment in plan.enrolments
    }
    results = [
        tables.clustering_table(wrong, judge),
        tables.undiarized_table(summed),
        tables.objectives_table(summed),
        tables.conditions_table(conditions),
    ]
    findings = check_findings(summed, conditions)
    diarization = describe_diarization(references["test"], read_rttm(exp_dir / "sides/summed2/rttm"))

    for table in results:
        streams.write_text(out_dir / f"table{table.number}.tsv", table.as_tsv())
    figure = draw_det({each.pairing: result.curve for each, result in conditions.items()})
    with streams.open_output(out_dir / "det.png") as out:
        out.write(figure)
    page = render_page(
        "experiment.html",
        task=task,
        tables=results,
        findings=findings,
        diarization=diarization,
        det=figure,
        paper=paper,
    )
    streams.write_text(out_dir / "report.html", page)

    print(f"\n{task.description}. In brackets: the paper's figures, on its NIST SRE 2008 female trials.\n")
    print(*(table.as_text() for table in results), sep="\n")
    print("The paper's findings:", *(f"{f.verdict:<12}{f.claim}: {f.evidence}" for f in findings), sep="\n")
    print(f"\n{diarization}".rstrip(), f"With intervals: {out_dir / 'report.html'}", sep="\n")


if __name__ == "__main__":
    run(main)
