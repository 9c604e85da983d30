"""The two recipes of the cohort tree, shrunk, on synthetic voices."""

import re

import numpy as np
import pytest

from twowire.evaluation.detection import det_curve, equal_error_rate
from twowire.io import audio
from twowire.io.kaldi.trial_lists import read_scores, read_trials

pytestmark = pytest.mark.slow

DESIGN = "first-tree=5 grown-tree=8 num-targets=3 num-impostors=2 num-babblers=2 num-microphones=2"
TRIALS = "matched-trials=3 mismatched-trials=3 impostor-trials=4"


@pytest.fixture(scope="module")
def corpus(run, tmp_path_factory):
    folder = tmp_path_factory.mktemp("voices") / "corpus"
    run("make-synthetic-corpus.py", "--train-speakers=12", "--test-speakers=0", "--chapters=1", "--seconds=9", folder)
    return folder


def write_design(path, settings=""):
    path.write_text("".join(f"--{setting}\n" for setting in f"{DESIGN} {TRIALS} {settings}".split()))
    return path


def test_the_experiment_reports_what_its_scores_show(run, corpus, tmp_path, page):
    (tmp_path / "mics").mkdir()
    for name, echo in ("<i>dull", 0.9), ("bright", -0.9):
        audio.write_wav(tmp_path / "mics" / f"{name}.wav", 9000 * np.array([1, echo]), 8000)
    options = "--nj", 1, "--num-draws", 1, "--level", 2, "--levels", "", "--microphones", tmp_path / "mics"
    work = tmp_path / "my work"
    run("local/run_multi_env.sh", *options, "--design", write_design(tmp_path / "design"), corpus, work)

    scores = np.array([score for *_, score in read_scores(work / "draw1/grown/scores.cohort-2")])
    is_target = np.array([trial.is_target for trial in read_trials(work / "draw1/data/trials")])
    expected = 100 * equal_error_rate(det_curve(scores[is_target], scores[~is_target]))
    assert is_target.sum() == 6 and len(scores) == 10
    assert (
        re.findall(r"paper's cohort, level 2 +(\S+)", (work / "report/results.txt").read_text())[1] == f"{expected:.1f}"
    )

    page.goto((work / "report/index.html").as_uri())
    assert page.locator("tr", has_text="<i>dull").locator("td").all_inner_texts() == ["60.0", "50.0"]
    assert page.evaluate("[...document.images].map(image => image.naturalWidth > 500)") == [True, True]


def test_the_large_tree_is_measured(run, corpus, tmp_path):
    design = write_design(tmp_path / "design", "num-speeds=2 first-tree=16 grown-tree=17")
    printed = run("local/run_large_tree.sh", "--nj", 1, "--design", design, corpus, tmp_path / "work").stdout
    assert "17 speakers; 4-level cohorts have 17 to 17" in printed
    assert "finds the best of all the models for 100.0% of 10 tests" in printed
    assert len(re.findall(r"enroll_gmm.sh on .* [\d.]+ s user", printed)) == 2
