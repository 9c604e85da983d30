from types import SimpleNamespace

import numpy as np
import pytest

from twowire.cohort_tree.decisions import decide_claims
from twowire.cohort_tree.stack import GmmStack
from twowire.evaluation.detection import DecisionOptions

THRESHOLD, DIM = DecisionOptions().threshold, 30


def tree_of(voices):
    models = GmmStack(np.ones((len(voices), 1)), voices[:, None], np.ones((len(voices), 1, DIM)))
    return SimpleNamespace(speakers=range(len(voices)), models=models)


@pytest.mark.parametrize("size", [40, 600])
@pytest.mark.parametrize("loudness", [1, 5])
def test_few_impostors_pass_whatever_the_scale_of_the_scores(size, loudness):
    rng = np.random.default_rng(0)
    voices = rng.normal(size=(size + 30, DIM))
    voices /= np.linalg.norm(voices, axis=1, keepdims=True)
    tree, everyone = tree_of(voices[:size]), np.arange(size)
    tests = loudness * rng.normal(voices[-60:, None], 0.3, (60, 20, DIM))
    answers = np.array([[answer for answer, _ in decide_claims(tree, test, everyone, THRESHOLD)] for test in tests])
    assert (np.diag(answers[:30, -30:]) == "yes").all()
    assert 0 < (answers[30:] == "yes").mean() < 0.025
    [alone] = decide_claims(tree, tests[0], np.array([size - 30]), THRESHOLD)
    assert alone[1] == pytest.approx(decide_claims(tree, tests[0], everyone, THRESHOLD)[size - 30][1], rel=1e-4)


@pytest.mark.parametrize("size", [1, 2, 3, 15])
def test_a_small_tree_never_says_yes_nor_rejects_the_best_fit(size):
    voices = 3 * np.eye(DIM)[:size] + np.random.default_rng(0).normal(0, 0.1, (size, DIM))
    answers = [answer for answer, _ in decide_claims(tree_of(voices), voices[:1], np.arange(size), THRESHOLD)]
    assert answers[0] == "unsure" and "yes" not in answers
