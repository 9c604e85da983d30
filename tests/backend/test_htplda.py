import numpy as np
import pytest
from scipy import integrate, stats

from twowire.backend.htplda import HeavyTailedPlda
from twowire.backend.htplda_training import train_htplda
from twowire.backend.plda import Plda, train_plda
from twowire.backend.scatter import Scatter
from twowire.evaluation.detection import det_curve, equal_error_rate


def sample(rng, psi, speakers, each, speaker_dof, residual_dof):
    """Return (speakers, each, D) vectors of the model."""

    def student(dof, *shape):
        return rng.normal(size=(*shape, len(psi))) / np.sqrt(rng.gamma(dof / 2, 2 / dof, (*shape, 1)))

    return np.sqrt(psi) * student(speaker_dof, speakers, 1) + student(residual_dof, speakers, each)


def train(sets, iterations=10):
    vectors, speakers = np.concatenate(sets), np.repeat(np.arange(len(sets)), sets.shape[1])
    gaussian = train_plda(Scatter.of(vectors, speakers), 10)
    return gaussian, train_htplda(gaussian, vectors, speakers, iterations)


@pytest.mark.parametrize("count", [1, 4])
def test_with_light_tails_the_bound_is_the_gaussian_density(count):
    rng = np.random.default_rng(0)
    gaussian = Plda(rng.normal(size=5), np.eye(5) + 0.3 * rng.normal(size=(5, 5)), np.array([6, 2, 0.5, 0, 0]))
    sets = gaussian.project(rng.normal(size=(6, count, 5)))
    np.testing.assert_allclose(HeavyTailedPlda(gaussian, 1e8, 1e8).coherence(sets), gaussian.coherence(sets), atol=1e-4)


@pytest.mark.parametrize("count", [1, 3])
def test_in_two_dimensions_the_bound_lies_just_under_quadrature(count):
    psi, n, nu = np.array([4, 1.5]), 8, 6
    model = HeavyTailedPlda(Plda(np.zeros(2), np.eye(2), psi), n, nu)
    axis = np.linspace(-12, 12, 241)
    factors = np.stack(np.meshgrid(axis, axis), axis=-1)
    for vectors in sample(np.random.default_rng(count), psi, 5, count, n, nu):
        density = stats.multivariate_t(np.zeros(2), df=n).pdf(factors)
        for vector in vectors:
            density *= stats.multivariate_t(vector, df=nu).pdf(np.sqrt(psi) * factors)
        exact = np.log(integrate.trapezoid(integrate.trapezoid(density, axis), axis))
        assert 0 < exact - model.coherence(vectors[None]).item() < 0.4


def test_the_fast_updates_reach_the_fixed_point_of_plain_alternation():
    psi, n, nu = np.geomspace(8, 0.2, 30), 12, 7
    model = HeavyTailedPlda(Plda(np.zeros(30), np.eye(30), psi), n, nu)
    for count in 1, 3:
        for vectors in sample(np.random.default_rng(count), psi, 5, count, n, nu):
            u, v = 1, np.ones(count)
            for _ in range(500):
                variances = 1 / (u + v.sum() * psi)
                mean = variances * np.sqrt(psi) * (v @ vectors)
                u = (n + 30) / (n + mean @ mean + variances.sum())
                v = (nu + 30) / (nu + ((vectors - np.sqrt(psi) * mean) ** 2).sum(axis=1) + psi @ variances)
            np.testing.assert_allclose(model.infer(*model.reduce(vectors[None])).means[0], mean, atol=5e-3)


def test_scores_are_differences_of_bounds_whatever_shares_their_block():
    rng, psi = np.random.default_rng(0), np.geomspace(5, 0.1, 40)
    model = HeavyTailedPlda(Plda(np.zeros(40), np.eye(40), psi), 10, 5)
    enrolled = [sample(rng, psi, 1, count, 10, 5)[0] for count in (3, 1, 3, 20)]
    tests = sample(rng, psi, 500, 1, 10, 5)
    rows, columns = rng.integers(4, size=3000), rng.integers(500, size=3000)
    scores = model.scorer(enrolled, tests[:, 0])(rows, columns)
    for row, column, score in list(zip(rows, columns, scores, strict=True))[::100]:
        parts = np.vstack([enrolled[row], tests[column]]), enrolled[row], tests[column]
        joint, speaker, test = (model.coherence(part[None]).item() for part in parts)
        assert score == pytest.approx(joint - speaker - test, abs=2e-3)


@pytest.mark.parametrize(("n", "nu"), [(5, 12), (15, 4)])
def test_training_recovers_the_degrees_of_freedom(n, nu):
    psi = np.geomspace(20, 4, 12)
    _, model = train(3 + sample(np.random.default_rng(0), psi, 900, 20, n, nu))
    assert (model.speaker_dof, model.residual_dof) == pytest.approx((n, nu), rel=0.2)
    np.testing.assert_allclose(model.psi, psi, rtol=0.2)
    np.testing.assert_allclose(model.gaussian.mean, 3, atol=0.4)


def test_training_raises_the_bound():
    sets = sample(np.random.default_rng(0), np.geomspace(6, 0.5, 10), 300, 4, 6, 4)
    models = [train(sets, iterations)[1] for iterations in (0, 1, 2, 4, 8)]
    assert (np.diff([model.coherence(model.project(sets)).sum() for model in models]) > 0).all()


def test_with_outliers_it_beats_gaussian_plda():
    """The outliers are not Student's t: one vector in eight gets five times the noise."""
    rng, psi = np.random.default_rng(0), np.geomspace(2, 0.3, 20)
    noise = np.where(rng.random((800, 4, 1)) < 1 / 8, 5, 1) * rng.normal(size=(800, 4, 20))
    sets = np.sqrt(psi) * rng.normal(size=(800, 1, 20)) + noise
    errors = []
    for model in train(sets[:400]):
        own, numbers = model.project(sets[400:]), np.arange(400)
        score = model.scorer(list(own[:, :3]), own[:, 3])
        errors.append(equal_error_rate(det_curve(score(numbers, numbers), score(numbers, np.roll(numbers, 1)))))
    assert errors[1] < 0.7 * errors[0]


@pytest.mark.parametrize("psi", [np.geomspace(50, 1e-4, 200), np.geomspace(0.2, 0.01, 60), np.ones(5), np.array([3.0])])
def test_scores_at_the_nodes_are_those_over_all_dimensions(psi):
    rng = np.random.default_rng(0)
    model = HeavyTailedPlda(Plda(np.zeros(len(psi)), np.eye(len(psi)), psi), 6, 4)
    for count in 1, 5, 12:
        sets = sample(rng, psi, 40, count + 1, 6, 4)
        enrolled, numbers = sets[:, :count], np.arange(40)
        for columns in numbers, np.roll(numbers, 1):
            tests = sets[columns, count:]
            joint = model.coherence(np.hstack([enrolled, tests]))
            expected = joint - model.coherence(enrolled) - model.coherence(tests)
            scores = model.scorer(list(enrolled), sets[:, count])(numbers, columns)
            energies = (enrolled**2).sum(axis=(1, 2)) + (tests**2).sum(axis=(1, 2))  # float32 rounds these
            np.testing.assert_array_less(np.abs(scores - expected), 1e-4 + 1e-6 * energies)
