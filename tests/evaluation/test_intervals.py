import numpy as np
import pytest
import scipy

from twowire.evaluation.intervals import rate_interval, share_interval


@pytest.mark.parametrize("hits", [0, 1, 7, 20])
def test_a_share_has_the_exact_binomial_interval(hits):
    expected = scipy.stats.binomtest(hits, 20).proportion_ci()
    assert share_interval(np.arange(20) < hits, np.ones(20), 20) == pytest.approx((hits / 20, *expected))


def test_the_ends_of_a_rate_s_interval_make_the_count_just_unlikely():
    rate, low, high = rate_interval(6, 3)
    assert (rate, scipy.stats.poisson.sf(5, 3 * low), scipy.stats.poisson.cdf(6, 3 * high)) == pytest.approx(
        (2, 0.025, 0.025)
    )
