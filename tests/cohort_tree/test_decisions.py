from types import SimpleNamespace

import numpy as np
import pytest

from twowire.cohort_tree.decisions import claim_ratios, decide_claims
from twowire.cohort_tree.stack import GmmStack
from twowire.collection.decisions import YES_FROM
from twowire.evaluation.detection import DecisionOptions

DIM = 30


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
    ratios = np.array([claim_ratios(tree, test, everyone) for test in tests])
    bayes, learnt = (
        np.reshape(decide_claims(tree, ratios.ravel(), x)[0], ratios.shape) for x in (DecisionOptions(), None)
    )
    assert (np.diag(bayes[:30, -30:]) == "yes").all() and (np.diag(learnt[:30, -30:]) != "no").all()
    assert 0 < (bayes[30:] == "yes").mean() < 0.025
    assert np.sum(np.diag(learnt[:30, -30:]) == "yes") >= YES_FROM * np.sum(learnt == "yes") > 20
    assert claim_ratios(tree, tests[0], np.array([size - 30])) == pytest.approx(ratios[0, size - 30], rel=1e-4)


@pytest.mark.parametrize("size", [1, 2, 3, 15])
def test_a_small_tree_never_says_yes_nor_rejects_the_best_fit(size):
    voices = 3 * np.eye(DIM)[:size] + np.random.default_rng(0).normal(0, 0.1, (size, DIM))
    tree = tree_of(voices)
    answers, _ = decide_claims(tree, claim_ratios(tree, voices[:1], np.arange(size)), None)
    assert answers[0] == "unsure" and "yes" not in answers
