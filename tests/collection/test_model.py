"""The model against its formulas, and on data sampled from it, where the truth is known."""

import itertools
from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from twowire.backend.preprocessing import unit_length
from twowire.backend.verifier import UNTRAINED
from twowire.collection import model as constants
from twowire.collection.background import Background
from twowire.collection.decisions import Priors
from twowire.collection.fitting import draw_sample, fit
from twowire.collection.posterior import TargetPosterior
from twowire.enrollment.sides import Block
from twowire.errors import InputError
from twowire.storage.collections import load_collections, save_collections
from twowire.system import System


def archive(speakers, cosine=0.6, dim=200, seed=0):
    """Calls of two long sides. Beyond what its site adds, a person's sides have the given cosine."""
    rng, size = np.random.default_rng(seed), len(speakers)
    voices, line = rng.normal(size=(speakers.max() + 1, dim)), rng.normal(size=dim)
    vectors = cosine**0.5 * voices[speakers] + (1 - cosine) ** 0.5 * rng.normal(size=(size, dim))
    vectors += 0.7 * line
    return Block(np.full(size // 2, 2), vectors.astype("f4"), np.full(size, np.inf), np.zeros(size, bool))


@pytest.mark.parametrize(("cosine", "dim"), [(0.5, 400), (0.6, 200), (0.8, 100)])
def test_the_fit_finds_the_voices_the_spread_and_the_level(cosine, dim):
    speakers = np.arange(600) % 201
    model = fit(UNTRAINED, [archive(speakers, cosine, dim)])
    assert model.voices == pytest.approx(201, rel=0.05) and model.baseline == pytest.approx(0, abs=0.01)
    assert model.spread == pytest.approx(dim**-0.5, rel=0.1)
    assert model.level == pytest.approx(np.arctanh(cosine), rel=0.1)


def test_one_side_is_ranked_as_by_the_plain_centred_cosine():
    block = archive(np.arange(200) % 67)
    model, units = fit(UNTRAINED, [block]), unit_length(block.vectors)
    centred, sides = unit_length(units - units.mean(axis=0)), model.describe(block)
    centred, sides = centred[sides.foreignness == 0], sides.take(sides.foreignness == 0)
    assert len(centred) > 150
    for ratios, cosines in zip(model.every_ratio(sides, sides), centred @ centred.T, strict=True):
        assert stats.spearmanr(ratios, cosines).statistic > 0.99


def test_a_frequent_voice_does_not_become_the_archive_s_mean():
    speakers = np.where(np.arange(120) % 2, 0, np.arange(120))
    model, units = fit(UNTRAINED, [block := archive(speakers)]), unit_length(block.vectors)
    shares = np.where(np.arange(120) % 2 | (speakers == 0), 12 / 61, 1)  # as much as a tenth of the sides
    np.testing.assert_allclose(model.background[0].mean, np.average(units, axis=0, weights=shares), atol=3e-3)


@pytest.mark.parametrize("shape", [(30, 80), (300, 20)])
def test_only_the_strongest_axis_is_shrunk_and_only_to_the_next(shape):
    views = np.random.default_rng(0).normal(size=shape) * np.r_[9, 4, np.ones(shape[1] - 2)] + 1
    centred, each = views - views.mean(axis=0), np.arange(shape[0])
    _, before, axes = np.linalg.svd(centred)
    after = np.linalg.norm(Background.fit(views, np.ones(shape[0]), each).remove(views) @ axes[: len(before)].T, axis=0)
    others = np.sqrt(before[0] ** 2 - np.max((centred @ axes[0]) ** 2))
    np.testing.assert_allclose(after, np.r_[before[0] * before[1] / others, before[1:]], atol=1e-6)
    assert not Background.fit(views, np.ones(shape[0]), 0 * each).axis.any()


def test_a_ratio_is_that_of_the_two_densities_and_always_rises():
    model = replace(fit(UNTRAINED, [archive(np.arange(80))]), baseline=0.1, spread=0.08, level=0.5)
    side, cosines = constants.VoiceStats(*np.array([[1.0], [1], [1], [0]])), np.linspace(-0.5, 0.95, 200)
    ratios, likeness = model.ratios(cosines, side, side), np.arctanh((cosines - 0.1) / 0.9)
    person = stats.norm(0.5, np.hypot(0.08, constants.DAY_SPREAD))
    stranger = stats.t(1 / (1 / constants.STRANGER_DOF + 1 / model.voices), scale=0.08)
    between = (likeness > 0) & (likeness < 0.5)
    np.testing.assert_allclose(ratios[between], (person.logpdf(likeness) - stranger.logpdf(likeness))[between])
    assert (np.diff(ratios) > 0).all()


def test_the_evidence_for_a_choice_is_each_side_against_the_rest():
    block = archive(np.array([0, 1, 0, 2, 3, 0, 4, 5]))._replace(seconds=np.linspace(3, 40, 8))
    model = fit(UNTRAINED, [block])
    sides, choices = model.describe(block), np.array([*itertools.product([0, 1, -1], repeat=4)])
    for choice, evidence in zip(choices, TargetPosterior(model, block).evidence(choices), strict=True):
        each = np.eye(8)[(2 * np.arange(4) + choice)[choice >= 0]]
        ratios = (
            np.diag(model.every_ratio(sides.mixed(each), sides.mixed(each.sum(axis=0) - each)))
            if len(each) > 1
            else [0]
        )
        assert evidence == pytest.approx((len(each) - 1) * np.mean(ratios), abs=1e-3)


@pytest.mark.parametrize("share", [0.003, 0.03, 0.3])
def test_the_share_of_targets_is_learnt_and_the_probabilities_come_true(share):
    rng, people = np.random.default_rng(0), np.arange(300).repeat(1000)
    is_target = rng.random(len(people)) < share
    ratios = 4 * rng.normal(4 * is_target) - 8
    priors = Priors.learn(people, ratios, np.full(300, 1000), 1000, independent=True)
    assert np.mean(stats.logistic.cdf(priors.in_a_call)) == pytest.approx(share, rel=0.15)
    probabilities = priors.probabilities(people, ratios)
    for low, high in (0.2, 0.5), (0.5, 0.9), (0.9, 1):
        band = (probabilities > low) & (probabilities <= high)
        assert is_target[band].mean() == pytest.approx(probabilities[band].mean(), abs=0.1)


def test_repeating_a_faint_likeness_does_not_make_it_sure():
    once, often = (
        Priors.learn(np.zeros(hits, int), np.full(hits, 3.0), np.array([100 * hits]), 0).probabilities(0, 3.0)
        for hits in (1, 100)
    )
    assert often <= once < 0.2


def test_the_sample_does_not_depend_on_the_order_or_the_batches():
    block = archive(np.arange(1200), dim=20)
    shuffled = block.take(np.random.default_rng(0).permutation(600))
    (one, count), (other, _) = (
        draw_sample([block]),
        draw_sample(shuffled.take(np.arange(at, min(at + 70, 600))) for at in range(0, 600, 70)),
    )
    assert (count, len(one.sizes)) == (600, 400)
    np.testing.assert_array_equal(one.vectors, other.vectors)


def test_a_stored_model_gives_the_same_ratios_and_refuses_other_back_ends(tmp_path):
    verifier = System("starter").verifiers["any"]
    model = fit(verifier, [archive(np.arange(60) % 41, dim=verifier.dim)])
    save_collections(tmp_path / "model", {"any": model}, "id")
    [back] = load_collections(tmp_path / "model", {"any": verifier}, "id").values()
    np.testing.assert_array_equal(*(each.every_ratio(each.sampled, each.sampled) for each in (model, back)))
    for verifiers, name, cause in ({"any": UNTRAINED}, "id", "other back ends"), ({}, "other", "another system"):
        with pytest.raises(InputError, match=cause):
            load_collections(tmp_path / "model", verifiers, name)
