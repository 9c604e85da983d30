import numpy as np
import pytest
import scipy
from helpers.mixtures import names, random_stack, sample, single

from twowire.cohort_tree import growth
from twowire.cohort_tree.scoring import BackgroundOptions, identify, score_claims
from twowire.cohort_tree.search import best_matches
from twowire.cohort_tree.stack import GmmStack


@pytest.mark.parametrize("background", ["test", "cohort", "pooled", "all", "none"])
def test_scores_are_the_formulas_of_section_5(background):
    tree = growth.build(names(21), random_stack(21))
    frames, claims = sample(tree.models, 5), np.array([5, 0, 20, 5])
    per_frame = np.array([single(tree.models, leaf).log_likelihoods(frames) for leaf in range(21)])
    fits, expected = per_frame.mean(axis=1), []
    for claim in claims:
        cohort = [j for j in range(21) if j != claim and tree.ancestors[j, 2] == tree.ancestors[claim, 2]]
        backgrounds = {
            "test": np.sort(np.delete(fits, claim))[-4:].mean(),
            "cohort": fits[cohort].mean(),
            "pooled": scipy.special.logsumexp(per_frame[cohort], axis=0, b=1 / len(cohort)).mean(),
            "all": np.delete(fits, claim).mean(),
            "none": 0,
        }
        expected.append(fits[claim] - backgrounds[background])
    np.testing.assert_allclose(
        score_claims(tree, frames, claims, BackgroundOptions(background, 2)), expected, atol=1e-3
    )


@pytest.fixture(scope="module")
def large():
    return growth.build(names(1024), random_stack(1024, groups=32))


def test_descent_finds_the_speaker(large):
    found = [best_matches(large, sample(large.models, leaf, 400)).leaves[0] == leaf for leaf in range(0, 1024, 21)]
    assert np.mean(found) > 0.95


def test_the_default_background_scores_few_models(large, monkeypatch):
    work, score = [], GmmStack.log_likelihoods
    monkeypatch.setattr(GmmStack, "log_likelihoods", lambda s, x: work.append(len(s) * len(x)) or score(s, x))
    genuine, false = score_claims(large, sample(large.models, 3, 1000), np.array([3, 35]), BackgroundOptions())
    assert genuine > false
    assert sum(work) < 1024 * 1000 / 10


def test_identification_ranks_by_the_verification_score(large):
    frames = sample(large.models, 9)
    leaves, scores = zip(*identify(large, frames, 32), strict=True)
    assert leaves[0] == 9 and list(scores) == sorted(scores, reverse=True)
    np.testing.assert_allclose(scores, score_claims(large, frames, np.array(leaves), BackgroundOptions()))
