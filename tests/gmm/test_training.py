import numpy as np
import pytest

from twowire.errors import InputError
from twowire.gmm.model import DiagGmm
from twowire.gmm.training import GmmAccumulator, accumulate, estimate, split, train_gmm

TRUTH = DiagGmm(
    np.array([0.5, 0.3, 0.2]), np.array([[-4.0, 0], [1, 5], [5, -2]]), np.array([[1.0, 2], [0.5, 1], [2, 0.5]])
)


def sample(size=6000):
    rng = np.random.default_rng(0)
    chosen = rng.choice(3, size, p=TRUTH.weights)
    return rng.normal(TRUTH.means[chosen], np.sqrt(TRUTH.variances[chosen])).astype(np.float32)


def test_training_recovers_the_mixture():
    gmm = train_gmm(sample(), 3, 40, np.random.default_rng(0))
    order = gmm.means[:, 0].argsort()
    np.testing.assert_allclose(gmm.weights[order], TRUTH.weights, atol=0.02)
    np.testing.assert_allclose(gmm.means[order], TRUTH.means, atol=0.1)
    np.testing.assert_allclose(gmm.variances[order], TRUTH.variances, rtol=0.12)


def test_the_likelihood_rises_with_every_iteration():
    frames, likelihoods = sample(), []
    gmm = train_gmm(frames, 8, 1, np.random.default_rng(0))
    for _ in range(8):
        likelihoods.append(gmm.log_likelihoods(frames).mean(dtype=np.float64))
        gmm = estimate(gmm, accumulate(gmm, frames))
    assert (np.diff(likelihoods) > 0).all()


def test_accumulators_of_parts_add_up_to_that_of_the_whole():
    frames = sample()
    whole = accumulate(TRUTH, frames)
    parts = sum((accumulate(TRUTH, part) for part in np.split(frames[::-1], [0, 7, 2000])), GmmAccumulator.zeros(TRUTH))
    for name, value in vars(whole).items():
        np.testing.assert_allclose(getattr(parts, name), value, rtol=1e-4, atol=1e-2)


def test_an_empty_gaussian_keeps_its_place_and_loses_its_weight():
    gmm = DiagGmm(np.full(2, 0.5), np.array([[0.0, 0], [90, 90]]), np.ones((2, 2)))
    updated = estimate(gmm, accumulate(gmm, sample()))
    assert np.array_equal(updated.means[1], [90, 90])
    assert 0 < updated.weights[1] < 1e-9
    assert np.isfinite(updated.log_likelihoods(sample())).all()


def test_repeated_frames_stop_at_the_variance_floor():
    frames = np.concatenate([sample(2000), np.full((2000, 2), 20, np.float32)])
    gmm = train_gmm(frames, 6, 20, np.random.default_rng(0), variance_floor=0.001)
    np.testing.assert_allclose(gmm.variances.min(axis=0), 0.001 * frames.var(axis=0), rtol=1e-3)


@pytest.mark.parametrize("constant", [0, -15.942385, 1e4])
def test_a_constant_dimension_changes_nothing(constant):
    frames = sample()
    padded = np.column_stack([frames, np.full(len(frames), constant, np.float32)])
    gmm = train_gmm(padded, 3, 40, np.random.default_rng(0))
    np.testing.assert_allclose(gmm.means[gmm.means[:, 0].argsort(), :2], TRUTH.means, atol=0.1)
    assert np.array_equal(gmm.variances[:, 2], np.ones(3))


def test_identical_frames_give_a_usable_model():
    frames = np.full((100, 2), 3, np.float32)
    gmm = train_gmm(frames, 8, 6, np.random.default_rng(0))
    assert gmm.num_gauss == 8
    np.testing.assert_allclose(gmm.log_likelihoods(frames), -np.log(2 * np.pi), atol=1e-4)


def test_splitting_halves_the_heaviest_and_keeps_the_mean():
    gmm = split(TRUTH, 5, np.random.default_rng(0))
    np.testing.assert_allclose(gmm.weights, [0.25, 0.15, 0.2, 0.25, 0.15])
    np.testing.assert_allclose(gmm.centre, TRUTH.centre, atol=1e-6)
    assert len(np.unique(gmm.means, axis=0)) == 5


def test_too_few_frames_are_refused_with_the_cause():
    with pytest.raises(InputError, match="20 frames are too few for 16 Gaussians"):
        train_gmm(sample(20), 16, 5, np.random.default_rng(0))
    with pytest.raises(InputError, match="no frames"):
        estimate(TRUTH, GmmAccumulator.zeros(TRUTH))
