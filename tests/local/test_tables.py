import numpy as np
import pytest

from local.summed import tables
from local.summed.experiment import TABLE3, TABLE4, TABLE5, Run, runs_of
from local.summed.findings import check_findings
from local.summed.measurement import Meter
from local.summed.plan import Plan
from twowire.errors import InputError
from twowire.io.kaldi.task import Task

MODELS = {f"m{n}": f"s{n // 2}" for n in range(24)}
ANSWERS = {(model, f"t{n}"): n % 4 == 0 for model in MODELS for n in range(600)}
NOISE = np.random.default_rng(0).normal(size=len(ANSWERS))


def scores(separation):
    return {trial: noise + separation * label for (trial, label), noise in zip(ANSWERS.items(), NOISE, strict=True)}


def like_the_paper(run):
    if run.test == "summed0" or run.enrolment.objective == "like":
        return 1
    return 1.5 if run.backend == "lda" else 2.35 if run.test == "short3" else 2


def results(separation):
    runs = {run: separation(run) for run in runs_of(TABLE3, TABLE4, TABLE5)}
    measured = Meter(MODELS).compare({each: scores(each) for each in set(runs.values())}, ANSWERS)
    return {run: measured[each] for run, each in runs.items()}


def verdicts(measured):
    return [finding.verdict for finding in check_findings(measured, measured)]


def test_findings_hold_on_scores_built_to_show_them():
    assert verdicts(results(like_the_paper)) == ["held"] * 6


def test_findings_fail_on_scores_built_to_contradict_them():
    def contrary(run):
        is_weak = run.enrolment.objective == "cos" or (run.backend, run.combine) == ("htplda", "max")
        return 1 if is_weak else 3 if run.test == "summed0" or run.backend == "lda" else 2

    assert verdicts(results(contrary)) == ["failed"] * 6
    assert verdicts({}) == ["unavailable"] * 6


def test_a_finding_whose_interval_covers_both_outcomes_is_inconclusive():
    def gap(run):
        return 2.3 if run.test == "short3" else 2

    rng, trials = np.random.default_rng(0), list(ANSWERS)[::41]
    noisy = {run: {x: rng.normal() + gap(run) * ANSWERS[x] for x in trials} for run in runs_of(TABLE3, TABLE4, TABLE5)}
    assert verdicts(Meter(MODELS).compare(noisy, {x: ANSWERS[x] for x in trials})) == ["inconclusive"] * 6


def test_a_system_without_errors_gives_no_nan():
    measured = results(lambda run: 50)
    assert "nan" not in str(check_findings(measured, measured)) + tables.objectives_table(measured).as_text()


def test_systems_are_compared_on_the_trials_that_all_of_them_scored():
    full = list(scores(2).items())
    compared = Meter(MODELS).compare({"all": dict(full), "most": dict(full[2400:]), "few": dict(full[:99])}, ANSWERS)
    assert list(compared) == ["all", "most"]
    assert (compared["all"].num_targets, compared["all"].eer.value) == (3000, compared["most"].eer.value)


def test_the_published_figures_stand_beside_the_right_cells():
    measured = results(like_the_paper)
    like = tables.objectives_table(measured).rows["like"]
    assert [cell.published for cell in like] == [11.429, 0.0436, 8.387, 0.0355, None, None, None, None]
    assert like[2].ours.value == measured[TABLE4["like"]["HT-PLDA"]].eer.value
    wrong = {"cos": dict(zip(MODELS, [0] * 18 + [1] * 3 + [3] * 3, strict=True))}
    rows = tables.clustering_table(wrong, Meter(MODELS)).as_tsv().splitlines()
    assert rows[1:3] == ["cos\t18\t3\t0\t3\t75.0", "like" + "\tunavailable" * 5]


def small_task():
    task = Task("", model2reco={"m": ["a", "b"], "n": ["c", "d"]}, trials={("m", "t"): True, ("n", "t"): False})
    task.model2gender = task.model2spk = {"m": "f", "n": "f"}
    task.audio |= {"enroll": dict.fromkeys("abcd", ""), "test": {"t": ""}}
    return task


def test_the_plan_keeps_what_a_partial_reference_allows():
    plan = Plan(small_task(), {"enroll": {"a", "b", "c"}, "test": set()})
    assert plan.recordings.keys() == {"3summed0", "3summed1", "3summed2", "summed0", "summed2"}
    assert plan.recordings["3summed1"] == {"a", "b"}
    assert plan.trials["3summed1", "summed2"] == {("m", "t"): True}
    assert {run.test for run in plan.runs} == {"summed0", "summed2"}


def test_a_task_whose_lists_disagree_is_refused():
    task = small_task()
    task.check()
    del task.audio["enroll"]["c"]
    with pytest.raises(InputError, match=r"enroll/wav\.scp lacks 1 keys"):
        task.check()


@pytest.mark.parametrize(("speakers", "trials"), [(1, 600), (12, 4)])
def test_a_finding_on_one_speaker_or_a_few_trials_is_inconclusive(speakers, trials):
    answers = {(m, t): x for (m, t), x in ANSWERS.items() if int(m[1:]) < 2 * speakers and int(t[1:]) < trials}
    runs = {run: {x: label * (run == Run()) for x, label in answers.items()} for run in [*runs_of(TABLE3), Run()]}
    assert verdicts(Meter(MODELS).compare(runs, answers))[0] == "inconclusive"
