import numpy as np
from scipy.stats import multivariate_normal

from twowire.diarization.variability import diagonalise, discount, train_within
from twowire.diarization.variational import Evidence
from twowire.ivector import packed
from twowire.ivector.model import TotalVariability

WITHIN = np.array([[0.8, 0.3, 0], [0.3, 0.4, 0], [0, 0, 0.1]])


def side(rng, segments=12):
    """Evidence drawn from the model: b ~ N(P (y + z), P)."""
    ivectors = rng.normal(size=3) + rng.multivariate_normal(np.zeros(3), WITHIN, segments)
    roots = rng.normal(size=(segments, 3, 8))
    linear = np.einsum("mij,mj->mi", roots @ roots.mT, ivectors) + np.einsum(
        "mij,mj->mi", roots, rng.normal(size=(segments, 8))
    )
    return Evidence(linear.astype(np.float32), packed.pack(roots @ roots.mT).astype(np.float32))


def test_discounted_evidence_is_the_likelihood_with_the_offset_integrated_out():
    evidence, variances, y = side(np.random.default_rng(0)), np.float32([0.1, 0.5, 2]), np.array([1, -2, 0.5])
    expected = []
    for b, p in zip(evidence.linear, packed.unpack(evidence.precisions).astype(float), strict=True):
        density = multivariate_normal(cov=p + p @ np.diag(variances) @ p)
        expected.append(density.logpdf(b - p @ y) - density.logpdf(b))
    discount(evidence, variances)
    assert np.allclose(evidence.linear @ y - 0.5 * packed.unpack(evidence.precisions) @ y @ y, expected, atol=1e-3)


def test_training_recovers_the_covariance():
    rng = np.random.default_rng(1)
    assert np.allclose(train_within([side(rng) for _ in range(150)], 10), WITHIN, atol=0.05)


def test_turning_the_axes_keeps_both_covariances_of_the_means():
    loadings = np.random.default_rng(2).standard_normal((1, 5, 3), np.float32)
    turned, variances = diagonalise(TotalVariability(np.zeros((1, 5)), np.ones((1, 5)), loadings), WITHIN)
    assert np.allclose(turned.loadings @ turned.loadings.mT, loadings @ loadings.mT, atol=1e-5)
    assert np.allclose(variances * turned.loadings @ turned.loadings.mT, loadings @ WITHIN @ loadings.mT, atol=1e-5)
