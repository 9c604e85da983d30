"""The scale that labels give, on scores whose true log-likelihood ratios are known."""

import numpy as np
import pytest

from twowire.collection.labels import Labelled
from twowire.collection.scale import MarkedHits, Pairs, Scale


def ratios(rng, is_target):
    """A normal variable whose variance is twice its mean is its own log-likelihood ratio."""
    return rng.normal(np.where(is_target, 8, -8), 4)


def labelled(seed, slope, offset, wrong=0.0, accounts=150):
    rng, people = np.random.default_rng(seed), np.arange(accounts).repeat(4)
    scores = np.triu(ratios(rng, people[:, None] == people), 1)
    moved, given = rng.permutation(len(people))[: int(wrong * len(people))], people.copy()
    given[moved] = np.roll(people[moved], 1)
    return Labelled((scores + scores.T - offset) / slope, given)


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("slope, offset, wrong", [(1, 0, 0), (1.5, 1, 0), (0.6, -1, 0), (1.5, 1, 0.2), (1, 0, 0.2)])
def test_the_true_ratios_are_recovered_even_from_a_log_with_wrong_rows(seed, slope, offset, wrong):
    scale, true = labelled(seed, slope, offset, wrong).scale(), np.array([2.0, 5, 8])
    assert scale((true - offset) / slope) == pytest.approx(true, abs=0.7)


def test_few_labels_move_the_scores_little_and_none_not_at_all():
    slopes = [labelled(0, 1.6, 0, accounts=number).scale().slope for number in (1, 3, 150)]
    assert slopes[0] == 1 and abs(slopes[1] - 1) < 0.2 and slopes[2] > 1.45
    assert Labelled(np.zeros((3, 3)), np.arange(3)).scale() == Scale()


def test_marks_on_high_scores_alone_give_the_scale_unless_they_are_all_of_one_kind():
    rng, people = np.random.default_rng(0), np.arange(200).repeat(1000)
    is_target = np.tile(np.arange(1000) < 4, 200)
    scores = ratios(rng, is_target)
    hits = MarkedHits(scores[scores > 3] + 2, people[scores > 3], is_target[scores > 3], 1000)
    assert Scale.fit(Pairs(), 0, hits)(np.array([7.0])) == pytest.approx(5, abs=0.5)
    rejected = MarkedHits(*(column[~hits.confirmed] for column in hits[:3]), 1000)
    assert Scale.fit(Pairs(), 0, rejected) == Scale()


def test_only_ratios_that_labels_can_test_are_made_steeper():
    assert Scale(2, 1)(np.array([-30.0, -2, 0, 3.5, 30])).tolist() == [-31, -3, 1, 8, 34.5]
    assert Scale(0.5, 1)(np.array([-30.0, 30])).tolist() == [-14, 16]
