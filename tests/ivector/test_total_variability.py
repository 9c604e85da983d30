import numpy as np
import pytest
from scipy.linalg import subspace_angles
from scipy.stats import multivariate_normal

from twowire.errors import InputError
from twowire.gmm.model import DiagGmm
from twowire.ivector.model import TotalVariability
from twowire.ivector.training import ExtractorAccumulator, accumulate, estimate, initialise


def true_model(seed=0):
    rng = np.random.default_rng(seed)
    arrays = rng.normal(0, 3, (6, 4)), rng.uniform(0.5, 2, (6, 4)), rng.normal(0, 0.4, (6, 4, 3))
    return TotalVariability(*(array.astype(np.float32) for array in arrays))


TRUTH = true_model()
UBM = DiagGmm(np.full(6, 1 / 6), TRUTH.means, TRUTH.variances)


def sample_stats(size, shift=0.0):
    rng = np.random.default_rng(1)
    means = TRUTH.means + np.sqrt(TRUTH.variances) * np.einsum(
        "cdr,br->bcd", TRUTH.loadings, rng.normal(shift, 1, (size, 3))
    )
    counts = rng.integers(1, 30, (size, 6, 1))
    return np.concatenate([counts, rng.normal(counts * means, np.sqrt(counts * TRUTH.variances))], 2, dtype=np.float32)


def gathered(model, stats):
    accumulator = ExtractorAccumulator.zeros(model)
    accumulate(model, stats, accumulator)
    return accumulator


def trained(stats, rank=3, num_iters=8):
    model = initialise(UBM, rank, np.random.default_rng(0))
    for _ in range(num_iters):
        model = estimate(model, gathered(model, stats))
    return model


@pytest.mark.parametrize("num_gauss", [6, 300])
def test_extraction_is_the_same_without_keeping_the_grams(num_gauss, monkeypatch):
    rng = np.random.default_rng(0)
    model = TotalVariability(*(rng.uniform(0.5, 1, (num_gauss, *shape)).astype("f4") for shape in ([4], [4], [4, 3])))
    stats = rng.uniform(0, 5, (7, num_gauss, 5)).astype("f4")
    with monkeypatch.context() as patched:
        patched.setattr("twowire.ivector.model.LARGE_GRAMS", 0)
        frugal = model.extract(stats)
    assert "grams" not in vars(model)
    np.testing.assert_allclose(frugal, model.extract(stats), rtol=1e-3, atol=1e-4)


def observed_means(model, stats):
    """One recording's sample means, less m, with their covariance with w and with themselves."""
    loadings = (np.sqrt(model.variances)[:, :, None] * model.loadings).reshape(24, -1).astype(np.float64)
    noise = np.diag((model.variances / stats[:, :1]).ravel())
    return (stats[:, 1:] / stats[:, :1] - model.means).ravel(), loadings, loadings @ loadings.T + noise


def test_ivectors_are_the_conditional_means_of_the_joint_gaussian():
    stats = sample_stats(140)
    observed = (observed_means(TRUTH, one) for one in stats)
    expected = [loadings.T @ np.linalg.solve(covariance, means) for means, loadings, covariance in observed]
    np.testing.assert_allclose(TRUTH.extract(stats), expected, atol=1e-4)


def test_adapted_means_are_what_endless_speech_would_show():
    ivector = np.array([1, -2, 0.5])
    stats = 1e5 * np.column_stack([np.ones(6), TRUTH.adapted_means(ivector)])
    np.testing.assert_allclose(TRUTH.extract(stats[None])[0], ivector, atol=1e-3)


def test_the_objective_differs_between_models_as_the_true_likelihood_does():
    stats, other = sample_stats(10), true_model(seed=5)
    other = TotalVariability(TRUTH.means + 0.3, TRUTH.variances, other.loadings)

    def exact(model):
        observed = (observed_means(model, one) for one in stats)
        return sum(multivariate_normal.logpdf(means, cov=covariance) for means, _, covariance in observed)

    difference = gathered(TRUTH, stats).log_likelihood - gathered(other, stats).log_likelihood
    assert difference == pytest.approx(exact(TRUTH) - exact(other), rel=1e-4)


def test_the_likelihood_rises_with_every_iteration():
    stats = sample_stats(100)
    likelihoods = [gathered(trained(stats, num_iters=n), stats).log_likelihood for n in range(5)]
    assert (np.diff(likelihoods) > 0).all()


def test_training_finds_the_subspace_and_standardises_the_ivectors():
    stats = sample_stats(400, shift=1.0)
    model = trained(stats)
    assert subspace_angles(model.loadings.reshape(24, 3), TRUTH.loadings.reshape(24, 3)).max() < 0.08
    ivectors = model.extract(stats)
    np.testing.assert_allclose(ivectors.mean(axis=0), 0, atol=0.02)
    np.testing.assert_allclose(np.cov(ivectors.T), np.eye(3), atol=0.06)


def test_accumulators_of_parts_add_up_to_that_of_the_whole():
    stats = sample_stats(200)
    parts = gathered(TRUTH, stats[:60:-1])
    parts += gathered(TRUTH, stats[:61])
    for name, value in vars(gathered(TRUTH, stats)).items():
        np.testing.assert_allclose(getattr(parts, name), value, rtol=1e-4, atol=1e-2)


def test_a_recording_without_frames_gets_the_prior_and_teaches_nothing():
    stats, silent = sample_stats(20), np.zeros((5, 6, 5), np.float32)
    assert not TRUTH.extract(silent).any()
    np.testing.assert_allclose(trained(np.concatenate([stats, silent])).loadings, trained(stats).loadings, atol=1e-3)


def test_an_empty_gaussian_gets_no_loadings():
    stats = sample_stats(50)
    stats[:, 2] = 0
    model = trained(stats)
    assert not model.loadings[2].any()
    assert np.isfinite(model.loadings).all()


def test_fewer_recordings_than_factors_train_soundly():
    stats = sample_stats(4)
    ivectors = trained(stats, rank=20, num_iters=30).extract(stats)
    assert np.linalg.matrix_rank(ivectors, tol=0.1) == 3
    assert np.abs(ivectors).max() < 3


def test_what_cannot_work_is_refused():
    with pytest.raises(InputError, match="at least two recordings"):
        trained(sample_stats(1))
    with pytest.raises(InputError, match="between 1 and the UBM's 24"):
        trained(sample_stats(5), rank=25)
    with pytest.raises(InputError, match="5 x 5 but the extractor needs 6 x 5"):
        TRUTH.extract(sample_stats(2)[:, :5])
    with pytest.raises(InputError, match="another UBM"):
        true_model(seed=5).check_ubm(UBM)
