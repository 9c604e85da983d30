"""Everything that the experiment has to say, from its scores and turns."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from local.summed import tables
from local.summed.experiment import CONDITIONS, DEFAULT, DEFAULT_ROW, TABLE3, TABLE4, TABLE5, Run, runs_of
from local.summed.findings import Finding, check_findings, describe
from local.summed.measurement import Meter, Result, Trial
from local.summed.plan import Plan
from twowire.evaluation.clustering import Recordings, wrong_calls
from twowire.evaluation.detection import DetCurve
from twowire.evaluation.diarization import add_errors, diarization_errors
from twowire.io.kaldi.task import Task

Scores = Mapping[Run, Mapping[Trial, float]]


class Report(NamedTuple):
    """`curves` holds the DET curve of each cell of Table 5, by its enrolment and test conditions."""

    subject: str
    tables: list[tables.Table]
    findings: list[Finding]
    curves: dict[tuple[str, str], DetCurve]
    remarks: list[str]

    def as_text(self) -> str:
        heading = f"{self.subject}.\nIn brackets: the paper's figures, on its NIST SRE 2008 female trials.\n"
        findings = [f"{verdict:<14}{claim}: {evidence}" for claim, verdict, evidence in self.findings]
        texts = [table.as_text() for table in self.tables]
        return "\n".join([heading, *texts, "The paper's findings:", *findings, "", *self.remarks])


def compile_report(
    task: Task,
    plan: Plan,
    references: Mapping[str, Recordings],
    scores: Scores,
    chosen: Mapping[str, Recordings],
    heard: Recordings,
) -> Report:
    """`chosen` is each objective's target turns under reference diarization; `heard` is the test calls' diarization."""
    meter = Meter(task.model2spk)

    def compare(runs: list[Run]) -> dict[Run, Result]:
        return meter.compare(
            {run: scores[run] for run in runs if run in scores}, task.answers(CONDITIONS[runs[0].test].audio)
        )

    summed = compare(runs_of(TABLE3, TABLE4))
    conditions = compare([run for run in runs_of(TABLE5) if run.test == "short3"])
    conditions |= compare([run for run in runs_of(TABLE5) if run.test != "short3"])
    wrong = {
        objective: wrong_calls(references["enroll"], turns, task.model2reco, task.model2spk)
        for objective, turns in chosen.items()
    }
    return Report(
        task.description,
        [
            tables.clustering_table(wrong, meter),
            tables.undiarized_table(summed),
            tables.objectives_table(summed),
            tables.conditions_table(conditions),
        ],
        check_findings(summed, conditions),
        {run.pairing: own.curve for run, own in sorted(conditions.items()) if run.backend != DEFAULT},
        [
            *_gain(conditions),
            *_diarization_error(references["test"], heard),
            *_unscored(plan, scores),
        ],
    )


def _gain(results: Mapping[Run, Result]) -> Iterator[str]:
    if (ours := results.get(TABLE5[DEFAULT_ROW]["summed2"])) and (papers := results.get(Run())):
        difference = describe("difference", ours.eer.minus(papers.eer))
        yield f"EER %: twowire's default {ours.eer.value:.2f}, the paper's {papers.eer.value:.2f}; {difference}."


def _diarization_error(reference: Recordings, heard: Recordings) -> Iterator[str]:
    lenient, strict = (
        add_errors(diarization_errors(turns, heard.get(call, []), *protocol) for call, turns in reference.items())
        for protocol in [(0.25, False), (0, True)]
    )
    if heard and lenient.speech:
        yield (
            f"Diarization error on {len(reference):,} test calls: {lenient.rate:.2%} with a 0.25 s collar and overlap "
            f"ignored, {strict.rate:.2%} with everything scored."
        )


def _unscored(plan: Plan, scores: Scores) -> Iterator[str]:
    if trials := {trial for run, own in scores.items() for trial in plan.trials[run.pairing].keys() - own.keys()}:
        yield f"{len(trials):,} trials lack a score in some run, and are left out of the tables that use that run."
