import numpy as np
import pytest
from scipy.stats import norm

from twowire.diarization.frames import FRAME_WEIGHT, AlignedFrames, subdivide
from twowire.gmm.model import DiagGmm
from twowire.gmm.stats import baum_welch_stats
from twowire.ivector.model import TotalVariability


@pytest.fixture
def setting():
    rng = np.random.default_rng(0)
    means, variances = rng.normal(1, 2, (6, 4)).astype(np.float32), rng.uniform(0.5, 2, (6, 4)).astype(np.float32)
    model = TotalVariability(means, variances, 0.3 * rng.standard_normal((6, 4, 3), np.float32))
    return DiagGmm(np.full(6, 1 / 6), means, variances), model, rng.normal(1, 2, (3000, 4)).astype(np.float32)


def test_evidence_is_that_of_each_segments_own_statistics(setting):
    ubm, model, frames = setting
    edges = np.r_[0, np.sort(np.random.default_rng(1).choice(np.arange(1, 3000), 299, replace=False)), 3000]
    evidence = AlignedFrames.align(*setting).evidence(edges, np.full(3000, 0.5, np.float32))
    stats = 0.5 * FRAME_WEIGHT * np.stack([baum_welch_stats(ubm, part) for part in np.split(frames, edges[1:-1])])
    assert np.allclose(evidence.linear, model.linear(stats), atol=1e-3)
    assert np.allclose(evidence.precisions, model.precisions(stats), atol=1e-3)


def test_scores_differ_as_the_expected_log_densities_of_the_adapted_gaussians(setting):
    ubm, model, frames = setting
    aligned, ivectors = AlignedFrames.align(*setting), np.array([[1.0, 0, -1], [0, 2, 0.5]])
    first, second = (norm.logpdf(frames[:, None], model.adapted_means(y), ubm.variances**0.5).sum(2) for y in ivectors)
    expected = np.sum(ubm.posteriors(frames) * (first - second), axis=1)
    assert np.allclose(aligned.scores(ivectors[0]) - aligned.scores(ivectors[1]), expected, atol=0.02)


def test_phrases_are_cut_evenly_and_never_joined():
    assert subdivide(np.array([0, 20, 160, 490]), 100).tolist() == [0, 20, 160, 270, 380, 490]
