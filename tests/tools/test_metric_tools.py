import numpy as np
import pytest


def figures(result):
    return {name: float(value) for name, value in map(str.split, result.stdout.splitlines())}


@pytest.fixture
def scored(tmp_path):
    rng = np.random.default_rng(0)
    trials = [(f"m{n % 50}", f"é{n}", "nontarget" if n % 4 else "target") for n in range(8000)]
    scores = [rng.normal() + 2 * (label == "target") for *_, label in trials]
    (tmp_path / "trials").write_text("".join(" ".join(trial) + "\n" for trial in trials))
    lines = [f"{model} {test} {score}\n" for (model, test, _), score in zip(trials, scores, strict=True)]
    (tmp_path / "scores").write_text("".join(rng.permutation([*lines, "unlisted trial 9\n"])))
    return "".join(f"{score} {trial[2]}\n" for trial, score in zip(trials, scores, strict=True))


def test_eer_agrees_with_kaldi_to_one_target_trial(run, kaldi, scored, tmp_path):
    ours = figures(run("compute-metrics.py", "trials", "scores", cwd=tmp_path))
    theirs = float(run(kaldi / "compute-eer", "-", input=scored).stdout)
    assert ours["EER%"] == pytest.approx(theirs, abs=100 / 2000 + 0.005)


def test_costs_and_det_points(run, scored, tmp_path):
    ours = figures(run("compute-metrics.py", "--c-miss=1", "--det=det", "trials", "scores", cwd=tmp_path))
    miss, false_alarm = np.loadtxt(tmp_path / "det", skiprows=1).T
    assert ours["minDCF"] == pytest.approx((0.01 * miss + 0.99 * false_alarm).min(), abs=1e-5)
    assert ours["minDCF-normalised"] == pytest.approx(100 * ours["minDCF"], abs=1e-3)


@pytest.mark.parametrize(
    ("trials", "scores", "cause"),
    [
        ("a x target\nb y nontarget", "a x 1\nb x 0", "no score for 1 of the trials, such as b y"),
        ("a x target\nb y nontarget", "a x 1\nb y 0\na x 2", "a x is listed more than once"),
        ("a x target\nb y", "a x 1\nb y 0", "line 2: the trial is not marked"),
        ("a x target\nb y nontarget", "a x nan\nb y 0", "not a finite number"),
        ("a x target", "a x 1", "need both kinds"),
        ("a x target", "", "no trials"),
    ],
)
def test_scores_that_would_give_a_false_figure_are_refused(run, tmp_path, trials, scores, cause):
    (tmp_path / "trials").write_text(trials)
    (tmp_path / "scores").write_text(scores)
    assert cause in run("compute-metrics.py", "trials", "scores", cwd=tmp_path, ok=False).stderr


def put_rttm(path, *turns):
    path.write_text("".join(f"SPEAKER {call} 1 {a} {b - a} <NA> <NA> {who} <NA> <NA>\n" for call, a, b, who in turns))


def test_der_counts_a_recording_without_output_as_missed_unless_the_uem_omits_it(run, tmp_path):
    put_rttm(tmp_path / "ref", ("a", 0, 6, "x"), ("b", 0, 2, "x"))
    put_rttm(tmp_path / "out", ("a", 0, 9, "1"))
    (tmp_path / "uem").write_text(";; regions\na 1 0 12\n")
    result = run("compute-der.py", "ref", "out", cwd=tmp_path)
    assert figures(result)["missed%"] == figures(result)["DER%"] == 25
    assert "such as b, have no output" in result.stderr
    assert figures(run("compute-der.py", "--uem=uem", "ref", "out", cwd=tmp_path))["false-alarm%"] == 50


def test_wrong_sides_are_counted_by_model(run, tmp_path):
    put_rttm(tmp_path / "ref", *((call, *turn) for call in "ab" for turn in [(0, 5, "ann"), (5, 9, "bob")]))
    put_rttm(tmp_path / "target", ("a", 0, 5, "m"), ("b", 0, 5, "m"), ("a", 5, 9, "n"), ("b", 0, 5, "n"))
    (tmp_path / "calls").write_text("m a b\nn a b\n")
    (tmp_path / "speakers").write_text("m ann\nn bob\n")
    counts = figures(run("count-wrong-sides.py", "calls", "speakers", "ref", "target", cwd=tmp_path))
    assert counts == {"wrong-0": 1, "wrong-1": 1, "wrong-2": 0, "all-right%": 50}


def test_the_channels_of_a_recording_are_scored_apart_as_by_md_eval(run, program, tmp_path):
    files = {"ref": ["1 0 6 a", "2 2 8 a", "2 10 2 b"], "out": ["1 0 9 x", "2 4 8 x"]}
    for name, turns in files.items():
        rows = map(str.split, turns)
        (tmp_path / name).write_text("".join(f"SPEAKER r {c} {t} {d} <NA> <NA> {s} <NA> <NA>\n" for c, t, d, s in rows))
    theirs = run(program("sctk"), "md-eval", "-r", "ref", "-s", "out", cwd=tmp_path).stdout
    assert "DIARIZATION ERROR = 25.00 percent" in theirs
    assert run("compute-der.py", "ref", "out", cwd=tmp_path).stdout.startswith("DER% 25.00")
    run("rttm-to-segments.py", "ref", "segments", "utt2spk", cwd=tmp_path)
    assert [line.split()[-1] for line in (tmp_path / "segments").read_text().splitlines()] == ["0", "1", "1"]


def test_each_file_s_der_and_jer_are_pyannote_s(run, tmp_path):
    from pyannote.core import Annotation, Segment, Timeline
    from pyannote.metrics.diarization import DiarizationErrorRate, JaccardErrorRate

    rng, turns = np.random.default_rng(0), {"ref": [], "out": []}
    for call, speakers in ("a", 2), ("b", 3), ("c", 4):
        for n in range(24):
            turns["ref"].append((call, 4 * n, 4 * n + rng.integers(2, 6), f"s{n % speakers}"))
            heard = min(n % speakers, 2) if rng.random() < 0.9 else 7
            turns["out"].append((call, 4 * n + rng.integers(3) / 2, 4 * n + rng.integers(3, 5), f"h{heard}"))
    for name, own in turns.items():
        put_rttm(tmp_path / name, *own)
    lines = [
        line.split() for line in run("compute-der.py", "--per-file", "ref", "out", cwd=tmp_path).stdout.splitlines()
    ]
    der, jer = DiarizationErrorRate(), JaccardErrorRate()
    for call, *fields in lines[:3]:
        pair = Annotation(), Annotation()
        for annotation, own in zip(pair, turns.values(), strict=True):
            for _, start, end, who in (turn for turn in own if turn[0] == call):
                annotation[Segment(start, end)] = who
        uem = Timeline([pair[0].get_timeline().extent()])
        expected = [100 * measure(*pair, uem=uem) for measure in (der, jer)]
        assert [float(fields[1]), float(fields[-1])] == pytest.approx(expected, abs=0.006)
    assert [float(lines[3][1]), float(lines[-1][1])] == pytest.approx([100 * abs(der), 100 * abs(jer)], abs=0.006)
