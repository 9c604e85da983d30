"""The tools for score files, against llreval, scikit-learn and naive formulas."""

import numpy as np
import pytest
from llreval.cllr import cllr, min_cllr
from llreval.pav_rocch import PAV, ROCCH
from sklearn.linear_model import LogisticRegression

RNG = np.random.default_rng(0)
MODELS, IS_TARGET = np.arange(6000) % 60, RNG.random(6000) < 0.2
GENDERS = np.where(MODELS < 10, "female", "male")
FIRST = np.round(RNG.normal(size=6000) * 2 + np.where(GENDERS == "male", 6, 3) * IS_TARGET - 2, 1)
SECOND = RNG.normal(size=6000) + 1.5 * IS_TARGET + 10


@pytest.fixture
def tool(run, tmp_path):
    labels = np.where(IS_TARGET, "target", "nontarget")
    rows = [f"m{MODELS[n]}\tt{n}\ta\t{labels[n]}\t{GENDERS[n]}\n" for n in range(6000)]
    (tmp_path / "key").write_text("modelid\tsegmentid\tside\ttargettype\tgender\n" + "".join(rows))
    (tmp_path / "first").write_text("".join(f"m{MODELS[n]} t{n} {FIRST[n]}\n" for n in range(6000)))
    (tmp_path / "second").write_text("".join(f"{SECOND[n]} m{MODELS[n]} t{n}\n" for n in range(6000)[::-1]))
    (tmp_path / "model2spk").write_text("".join(f"m{n} s{n // 2}\n" for n in range(60)))
    return lambda *words, **options: run(*words, cwd=tmp_path, **options)


def figures(result):
    return {name: float(value) for name, value in (line.rsplit(" ", 1) for line in result.stdout.splitlines())}


def oracle(scores, is_target):
    pav = PAV(scores, is_target.astype(int))
    costs = [
        (ROCCH(pav).Bayes_error_rate(np.log(p / (1 - p))) / p, miss + false_alarm * (1 - p) / p)
        for p in (0.05, 0.2)
        for accepted in [scores >= np.log((1 - p) / p)]
        for miss, false_alarm in [(1 - accepted[is_target].mean(), accepted[~is_target].mean())]
    ]
    least, actual = np.mean(costs, axis=0)
    bits = cllr(scores[is_target], scores[~is_target])
    return {"Cllr": bits, "minCllr": min_cllr(pav), "minCprimary": least, "actCprimary": actual}


def test_the_figures_of_each_file_and_partition_are_llreval_s(tool):
    ours = figures(tool("compute-metrics.py", "--priors=0.05,0.2", "--partition=gender", "key", "first", "second"))
    for file, scores in ("first", FIRST), ("second", SECOND):
        for name, own in ("pooled", MODELS >= 0), ("female", GENDERS == "female"), ("male", GENDERS == "male"):
            for figure, value in oracle(scores[own], IS_TARGET[own]).items():
                assert ours[f"{file} {name} {figure}"] == pytest.approx(value, abs=1e-4)


def test_equalised_figures_are_those_of_partitions_of_one_size(tool):
    ours = figures(tool("compute-metrics.py", "--priors=0.05,0.2", "--partition=5", "key", "first"))
    cells = 2 * (GENDERS == "male") + IS_TARGET
    times = np.rint(200_000 / np.bincount(cells)).astype(int)[cells]
    for figure, value in oracle(np.repeat(FIRST, times), np.repeat(IS_TARGET, times)).items():
        assert ours[f"equalised {figure}"] == pytest.approx(value, rel=0.01)
    assert ours["equalised actDCF"] == pytest.approx((ours["male actDCF"] + ours["female actDCF"]) / 2, abs=1e-5)


def test_intervals_are_those_of_repeating_whole_speakers(tool):
    lines = tool("compute-metrics.py", "--priors=0.05,0.2", "--model2spk=model2spk", "key", "first").stdout.splitlines()
    ours = {name: [float(low[1:]), float(high[:-1])] for name, _, low, _, high in map(str.split, lines)}
    draws = np.random.default_rng(1).multinomial(30, np.full(30, 1 / 30), 400)[:, MODELS // 2]
    theirs = [oracle(np.repeat(FIRST, times), np.repeat(IS_TARGET, times)) for times in draws]
    for figure in theirs[0]:
        low, high = np.percentile([each[figure] for each in theirs], [2.5, 97.5])
        assert ours[figure] == pytest.approx([low, high], abs=(high - low) / 8)


@pytest.mark.parametrize(
    ("name", "start"), [("d.png", b"\x89PNG"), ("d.PDF", b"%PDF"), ("d.tsv", b"miss\tfalse_alarm\tc")]
)
def test_a_det_file_is_what_its_name_says(tool, tmp_path, name, start):
    tool("compute-metrics.py", f"--det={name}", "key", "first", "second")
    assert (tmp_path / name).read_bytes().startswith(start)


@pytest.mark.parametrize(
    ("option", "cause"),
    [
        ("--partition=sex", "no column 'sex'; its headings are modelid"),
        ("--partition=9", "line 2: there is nothing in column 9"),
        ("--priors=0.01,5", "between 0 and 1"),
        ("--model2spk=echo m0 s |", "no speaker for the model m1"),
    ],
)
def test_options_that_do_not_fit_the_key_are_refused(tool, option, cause):
    assert cause in tool("compute-metrics.py", option, "key", "first", ok=False).stderr


@pytest.mark.parametrize("prior", [0.5, 0.05])
def test_fusion_is_scikit_learn_s_logistic_regression(tool, tmp_path, prior):
    weights = tool("train-score-calibration.py", f"--prior={prior}", "key", "first", "second").stdout
    (tmp_path / "weights").write_text(weights)
    lines = tool("apply-score-calibration.py", "weights", "first", "second").stdout.splitlines()
    # Platt's soft labels are each trial twice: once as a target, and once not.
    targets, others, both = IS_TARGET.sum(), (~IS_TARGET).sum(), np.column_stack([FIRST, SECOND])
    soft = np.where(IS_TARGET, 1 - 1 / (targets + 2), 1 / (others + 2))
    weight = np.where(IS_TARGET, prior / targets, (1 - prior) / others)
    fitted = LogisticRegression(C=1e12, tol=1e-12, solver="newton-cholesky")
    fitted.fit(np.vstack([both, both]), np.repeat([1, 0], 6000), np.r_[weight * soft, weight * (1 - soft)])
    expected = fitted.decision_function(both) - np.log(prior / (1 - prior))
    np.testing.assert_allclose([float(line.split()[2]) for line in lines], expected, atol=1e-3)
    assert "for 2 score files, not 1" in tool("apply-score-calibration.py", "weights", "first", ok=False).stderr


def test_a_system_fused_with_its_copy_is_that_system_calibrated(tool):
    one, two = (tool("train-score-calibration.py", "key", *["first"] * n).stdout.split()[1:-1] for n in (1, 2))
    assert list(map(float, two)) == pytest.approx([float(one[0]) / 2, float(one[0]) / 2, float(one[1])])


@pytest.mark.parametrize("top", [0, 3])
def test_s_norm_is_the_mean_of_two_z_scores(run, tmp_path, top):
    of_models, of_tests = np.random.default_rng(0).normal(size=(2, 2, 8))
    (tmp_path / "scores").write_text("m1 t0 1.5\nm0 t1 -1\n")
    (tmp_path / "models").write_text("".join(f"m{m} c{c} {x}\n" for (m, c), x in np.ndenumerate(of_models)))
    (tmp_path / "tests").write_text("".join(f"c{c} t{t} {x}\n" for (c, t), x in np.ndenumerate(of_tests.T)))
    lines = run("normalize-scores.py", f"--top={top}", "scores", "models", "tests", "-", cwd=tmp_path).stdout

    def z(score, cohort):
        highest = sorted(cohort, reverse=True)[: top or None]
        return (score - np.mean(highest)) / np.std(highest)

    expected = [(z(x, of_models[m]) + z(x, of_tests[t])) / 2 for m, t, x in [(1, 0, 1.5), (0, 1, -1)]]
    assert [float(line.split()[2]) for line in lines.splitlines()] == pytest.approx(expected, abs=1e-6)
    assert (
        "t0 needs scores"
        in run("normalize-scores.py", "scores", "models", "models", "-", cwd=tmp_path, ok=False).stderr
    )
