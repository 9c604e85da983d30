from dataclasses import replace

import numpy as np
import pytest
from helpers.embeddings import World, trained

from twowire.backend.adaptation import AdaptationOptions, adapt_verifier
from twowire.backend.calibration import Conditions, fit_calibration, fit_fusion
from twowire.backend.held_out import train_verifier
from twowire.backend.kinds import KINDS
from twowire.backend.labelled import draw_trials
from twowire.backend.snorm import snorm_scorer
from twowire.backend.training import BackendOptions
from twowire.backend.verifier import Method
from twowire.errors import InputError
from twowire.evaluation.detection import DecisionOptions, cllr


def true_ratios(rng, is_target):
    """Scores that are their own log-likelihood ratios: N(±μ, 2μ)."""
    return np.where(is_target, 3, -3) + np.sqrt(6) * rng.normal(size=len(is_target))


def test_the_map_that_spoiled_true_ratios_is_undone_for_each_duration():
    rng = np.random.default_rng(0)
    is_target, seconds = rng.random(40000) < 0.2, rng.choice([4.0, 100.0], 40000)
    ratios = true_ratios(rng, is_target)
    scores = np.where(seconds < 10, 9 * ratios - 20, 5 * ratios + 8)
    conditions = Conditions(np.ones(40000), np.full(40000, np.inf), seconds)
    slope, offset = fit_calibration(scores, is_target, conditions, speakers=1000).affine(conditions)
    assert np.abs(slope * scores + offset - ratios).mean() < 0.15
    np.testing.assert_allclose(fit_fusion(4 * ratios[:, None] + 2, is_target), [0.25, -0.5], atol=0.04)


def test_less_speech_never_gets_a_steeper_slope():
    rng = np.random.default_rng(0)
    is_target, seconds = rng.random(4000) < 0.2, rng.choice([4.0, 100.0], 4000)
    scores = true_ratios(rng, is_target) / np.where(seconds < 10, 3, 1)
    conditions = Conditions(np.ones(4000), np.full(4000, np.inf), seconds)
    slope, _ = fit_calibration(scores, is_target, conditions, speakers=30).affine(conditions)
    assert slope[seconds < 10].max() == pytest.approx(slope[seconds > 10].min())


def test_trials_without_errors_give_modest_ratios_and_less_speech_gives_smaller_ones():
    is_target = np.arange(200) < 20
    scores = np.where(is_target, 50.0, -50.0)
    calibration = fit_calibration(scores, is_target, Conditions(np.ones(200), *np.full((2, 200), 10.0)), speakers=20)
    slope, offset = calibration.affine(Conditions(np.ones(3), np.full(3, 10.0), np.array([1e4, 10, 1])))
    long, fitted, short = slope * 50 + offset
    assert 2 < fitted == long < 7
    assert short == pytest.approx(fitted / 10)


def test_recalibration_refuses_too_few_or_inverted_trials():
    with pytest.raises(InputError, match="got 3 target"):
        fit_fusion(-np.arange(50.0)[:, None], np.arange(50) < 3)
    with pytest.raises(InputError, match="wrong way round"):
        fit_fusion(np.arange(50.0)[:, None], np.arange(50) < 25)


def test_the_threshold_is_where_both_decisions_cost_the_same():
    costs = DecisionOptions(p_target=0.2, c_miss=3, c_fa=7)
    assert 0.2 * np.exp(costs.threshold) * 3 == pytest.approx(0.8 * 7)
    with pytest.raises(InputError, match="--p-target"):
        DecisionOptions(p_target=1)


@pytest.mark.parametrize("method", [Method(kind, snorm) for kind in KINDS for snorm in (False, True)])
def test_cross_validation_calibrates_new_speakers(method):
    """Recalibrating on the new speakers' own answers should gain next to nothing."""
    verifier, trials = trained(1.0), draw_trials(World(5, 1.0).labelled(200), 400, np.random.default_rng(0))
    slope, offset = verifier.calibrations[method].affine(trials.conditions)
    ratios = slope * verifier.scorer(method, trials.enrolled, trials.tests)(trials.rows, trials.columns) + offset
    best = np.polyval(fit_fusion(ratios[:, None], trials.is_target), ratios)
    actual, least = (cllr(own[trials.is_target], own[~trials.is_target]) for own in (ratios, best))
    assert actual < least + 0.02 < 0.8


def test_trials_cross_sessions_keep_genders_and_never_repeat_an_utterance():
    data = World(0).labelled(10, 12)
    numbers = np.arange(120)
    data = replace(data, vectors=numbers[:, None], sessions=numbers // 4, originals=numbers // 2)
    trials = draw_trials(data, 50, np.random.default_rng(0))
    for row, column, is_target in zip(trials.rows, trials.columns, trials.is_target, strict=True):
        enrolled, test = trials.enrolled[row].ravel(), trials.tests[column].item()
        assert set(enrolled // 12 == test // 12) == {is_target}
        assert test // 4 not in enrolled // 4
        assert len(set(enrolled // 2)) == len(enrolled)
        assert data.genders[test] == data.genders[enrolled[0]]


def test_four_speakers_are_enough_and_held_out_ones_must_be_new():
    data, options = World(0).labelled(4, 3), BackendOptions(num_iters=2)
    for held_out in None, World(1).labelled(2, 2, prefix="h"):
        assert all(np.isfinite(c.weights).all() for c in train_verifier(data, options, held_out).calibrations.values())
    with pytest.raises(InputError, match="4 speakers with two or more"):
        train_verifier(World(0).labelled(3, 3), options)
    with pytest.raises(InputError, match="s000 is also a training speaker"):
        train_verifier(data, options, data)


def test_snorm_is_the_mean_of_two_standard_scores():
    world, backend = World(3), trained().backends["plda"]
    cohort, enrolled, tests = (np.array([world.vector() for _ in range(count)]) for count in (80, 3, 2))
    raw = backend.score_all([enrolled], tests)[0, 1]
    sides = backend.score_all([enrolled], cohort)[0], backend.score_all(list(cohort[:, None]), tests)[:, 1]
    expected = np.mean([(raw - np.sort(own)[-20:].mean()) / np.sort(own)[-20:].std() for own in sides])
    assert snorm_scorer(backend, cohort, [enrolled], tests)(np.array([0]), np.array([1])) == pytest.approx(expected)


def test_adaptation_discounts_a_new_channel_and_leaves_a_matched_system_alone():
    world, verifier = World(4), trained()
    channels = 6 * world.rng.normal(size=(2, 24))
    clean = world.labelled(150, 2).vectors
    noisy = clean + world.rng.normal(size=(300, 2)) @ channels

    def identified(own, vectors, kind):
        return (
            own.backends[kind].score_all(list(vectors[::2, None]), vectors[1::2]).argmax(1) == np.arange(150)
        ).mean()

    for kind in "plda", "htplda":
        adapted = adapt_verifier(verifier, noisy, AdaptationOptions())
        assert identified(adapted, noisy, kind) > identified(verifier, noisy, kind) + 0.05
        adapted = adapt_verifier(verifier, clean[:30], AdaptationOptions())
        assert identified(adapted, clean, kind) > identified(verifier, clean, kind) - 0.05
    with pytest.raises(InputError, match="at least 20"):
        adapt_verifier(verifier, clean[:5], AdaptationOptions())
