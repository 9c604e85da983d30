import numpy as np
import pytest
from scipy.special import logsumexp, softmax
from scipy.stats import norm

from twowire.errors import InputError
from twowire.gmm.model import DiagGmm
from twowire.gmm.stats import baum_welch_stats


def mixture_and_frames(offset=0.0):
    rng = np.random.default_rng(0)
    gmm = DiagGmm(rng.dirichlet(np.ones(12)), rng.normal(offset, 2, (12, 4)), rng.uniform(0.3, 2, (12, 4)))
    return gmm, rng.normal(offset, 2, (2500, 4)).astype(np.float32)


def naive_scores(gmm, frames):
    return np.log(gmm.weights) + norm.logpdf(frames[:, None], gmm.means, np.sqrt(gmm.variances)).sum(axis=2)


@pytest.mark.parametrize("offset", [0, 10000])
def test_likelihoods_and_posteriors_match_the_densities(offset):
    gmm, frames = mixture_and_frames(offset)
    scores = naive_scores(gmm, frames)
    np.testing.assert_allclose(gmm.log_likelihoods(frames), logsumexp(scores, axis=1), atol=1e-4)
    np.testing.assert_allclose(gmm.posteriors(frames), softmax(scores, axis=1), atol=1e-5)


def test_the_beam_drops_entries_but_next_to_no_probability():
    gmm, frames = mixture_and_frames()
    blocks = list(gmm.align(frames))
    posteriors = np.concatenate([block.posteriors.toarray() for block in blocks])
    assert (posteriors == 0).mean() > 0.2
    np.testing.assert_allclose(posteriors, softmax(naive_scores(gmm, frames), axis=1), atol=2e-3)
    log_likelihoods = np.concatenate([block.log_likelihoods for block in blocks])
    np.testing.assert_allclose(log_likelihoods, gmm.log_likelihoods(frames), atol=2e-3)


def test_baum_welch_statistics_are_counts_then_sums():
    gmm, frames = mixture_and_frames(offset=5)
    posteriors = softmax(naive_scores(gmm, frames), axis=1)
    expected = np.column_stack([posteriors.sum(axis=0), posteriors.T @ frames])
    np.testing.assert_allclose(baum_welch_stats(gmm, frames), expected, rtol=5e-3, atol=0.3)


def test_a_wild_frame_still_counts_once():
    gmm, _ = mixture_and_frames()
    assert baum_welch_stats(gmm, np.full((1, 4), 1e9))[:, 0].sum() == pytest.approx(1)


def test_no_frames_give_empty_results():
    gmm, frames = mixture_and_frames()
    assert gmm.log_likelihoods(frames[:0]).shape == (0,)
    assert gmm.posteriors(frames[:0]).shape == (0, 12)
    assert not baum_welch_stats(gmm, frames[:0]).any()


def test_features_of_another_dimension_are_refused():
    gmm, frames = mixture_and_frames()
    with pytest.raises(InputError, match="3 dimensions but the GMM has 4"):
        gmm.log_likelihoods(frames[:, :3])
