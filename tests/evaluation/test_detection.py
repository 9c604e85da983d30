import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from twowire.errors import InputError
from twowire.evaluation.detection import SRE08, DecisionOptions, cllr, det_curve, equal_error_rate, errors_at, min_dcf

tied_scores = st.lists(st.integers(-5, 5), min_size=1, max_size=30).map(np.array)


def every_operating_point(target, nontarget):
    thresholds = [*np.unique([*target, *nontarget]), np.inf]
    return np.array([[np.mean(target < t), np.mean(nontarget >= t)] for t in thresholds]).T


@given(tied_scores, tied_scores)
def test_min_dcf_is_the_least_cost_over_every_threshold(target, nontarget):
    miss, false_alarm = every_operating_point(target, nontarget)
    assert min_dcf(det_curve(target, nontarget)) == pytest.approx((0.1 * miss + 0.99 * false_alarm).min())


@given(tied_scores, tied_scores)
def test_eer_is_where_the_full_curve_meets_the_diagonal(target, nontarget):
    miss, false_alarm = every_operating_point(target, nontarget)
    assert equal_error_rate(det_curve(target, nontarget)) == pytest.approx(np.interp(0, miss - false_alarm, miss))


@pytest.mark.parametrize(("shift", "expected"), [(1, 0), (0, 0.5), (-1, 1)])
def test_eer_of_constant_scores(shift, expected):
    assert equal_error_rate(det_curve(np.zeros(3) + shift, np.zeros(7))) == expected


def test_true_likelihood_ratios_give_the_theoretical_figures():
    # N(2, 4) against N(-2, 4) is its own log-likelihood ratio, with an EER of Phi(-1).
    rng = np.random.default_rng(0)
    target, nontarget = rng.normal(2, 2, 200_000), rng.normal(-2, 2, 200_000)
    curve = det_curve(target, nontarget)
    assert equal_error_rate(curve) == pytest.approx(0.1587, abs=0.002)
    errors = errors_at(target, True, SRE08).mean(), errors_at(nontarget, False, SRE08).mean()
    assert SRE08.of(*errors) == pytest.approx(min_dcf(curve), rel=0.01)
    assert cllr(target, nontarget) < min(cllr(scale * target, scale * nontarget) for scale in (0.8, 1.25))


def test_cllr_is_one_bit_without_information_and_finite_for_huge_scores():
    assert cllr(np.zeros(2), np.zeros(5)) == pytest.approx(1)
    assert cllr(np.array([-1e4]), np.array([-1e4])) == pytest.approx(1e4 / np.log(4))


def test_useless_scores_cost_the_ceiling():
    for costs in DecisionOptions(), DecisionOptions(0.9, 1, 1):
        assert min_dcf(det_curve(np.zeros(2), np.ones(2)), costs) == pytest.approx(costs.ceiling)


@pytest.mark.parametrize("target", [[], [np.nan], [np.inf]])
def test_scores_without_an_error_rate_are_refused(target):
    with pytest.raises(InputError):
        det_curve(np.array(target), np.zeros(2))
