import numpy as np
import pytest
from scipy.stats import multivariate_normal

from twowire.backend.plda import Plda, train_plda
from twowire.backend.scatter import Scatter


def covariances(plda):
    back = np.linalg.inv(plda.transform)
    return back @ back.T, back @ np.diag(plda.psi) @ back.T


def stacked_density(plda, vectors):
    within, between = covariances(plda)
    count = len(vectors)
    covariance = np.kron(np.eye(count), within) + np.kron(np.ones((count, count)), between)
    return multivariate_normal(np.tile(plda.mean, count), covariance).logpdf(vectors.ravel())


@pytest.fixture
def plda():
    rng = np.random.default_rng(0)
    return Plda(rng.normal(size=4), np.eye(4) + 0.3 * rng.normal(size=(4, 4)), np.array([5, 2, 0.5, 0]))


@pytest.mark.parametrize("count", [1, 2, 5])
def test_likelihood_is_the_density_of_the_stacked_vectors(plda, count):
    sets = np.random.default_rng(count).normal(size=(3, count, 4))
    np.testing.assert_allclose(plda.coherence(plda.project(sets)), [stacked_density(plda, own) for own in sets])


def test_scores_are_eq_8(plda):
    rng = np.random.default_rng(1)
    enrolled, tests = [rng.normal(size=(count, 4)) for count in (1, 3, 7)], rng.normal(size=(4, 1, 4))
    rows, columns = np.indices((3, 4)).reshape(2, -1)
    expected = [
        stacked_density(plda, np.vstack([own, test])) - stacked_density(plda, own) - stacked_density(plda, test)
        for own in enrolled
        for test in tests
    ]
    score = plda.scorer([plda.project(own) for own in enrolled], plda.project(tests[:, 0]))
    np.testing.assert_allclose(score(rows, columns), expected)


def test_em_raises_the_likelihood_and_recovers_the_model(plda):
    rng = np.random.default_rng(2)
    counts = rng.integers(1, 6, 3000)
    speakers = np.repeat(np.arange(len(counts)), counts)
    white = (np.sqrt(plda.psi) * rng.normal(size=(len(counts), 4)))[speakers] + rng.normal(size=(len(speakers), 4))
    vectors = plda.mean + white @ np.linalg.inv(plda.transform).T
    groups = [vectors[counts[speakers] == count].reshape(-1, count, 4) for count in range(1, 6)]
    models = [train_plda(Scatter.of(vectors, speakers), iterations) for iterations in (1, 2, 4, 8, 50)]
    likelihoods = [sum(model.coherence(model.project(group)).sum() for group in groups) for model in models]
    assert (np.diff(likelihoods) > 0).all()
    for found, true in zip(covariances(models[-1]), covariances(plda), strict=True):
        np.testing.assert_allclose(found, true, atol=0.08 * abs(true).max())
