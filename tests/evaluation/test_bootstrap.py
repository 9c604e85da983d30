import numpy as np
import pytest

from twowire.evaluation.bootstrap import Estimate, draw_speakers, resample_curve, resample_mean
from twowire.evaluation.detection import det_curve, equal_error_rate, min_dcf


def test_a_draw_equals_repeating_the_trials_of_the_picked_speakers():
    rng = np.random.default_rng(0)
    is_target, speakers = rng.random(400) < 0.3, rng.integers(8, size=400)
    scores = np.round(rng.normal(size=400) + 2 * is_target, 1)
    picks = draw_speakers(8, num_draws=20)
    curves = resample_curve(scores, is_target, speakers, picks)
    for times, eer, dcf in zip(picks, equal_error_rate(curves), min_dcf(curves), strict=True):
        repeated, labels = np.repeat(scores, times[speakers]), np.repeat(is_target, times[speakers])
        curve = det_curve(repeated[labels], repeated[~labels])
        assert (eer, dcf) == pytest.approx((equal_error_rate(curve), min_dcf(curve)))


def test_intervals_cover_the_truth_when_speakers_differ():
    rng = np.random.default_rng(1)
    speakers, picks = np.repeat(np.arange(40), 25), draw_speakers(40, num_draws=300)
    samples = (rng.normal(size=40)[speakers] + rng.normal(size=1000) for _ in range(150))
    intervals = [resample_mean(values, speakers, picks).interval() for values in samples]
    assert 0.88 < np.mean([low < 0 < high for low, high in intervals]) < 0.99


def test_draws_without_a_target_trial_are_left_out_of_the_interval():
    curves = resample_curve(
        np.array([1.0, 0, 0]), np.array([True, False, False]), np.array([0, 0, 1]), draw_speakers(2)
    )
    draws = equal_error_rate(curves)
    assert np.isnan(draws).any()
    assert Estimate(0, draws).interval() == (0, 0)
