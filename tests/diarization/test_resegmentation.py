from itertools import product

import numpy as np
import pytest

from twowire.diarization.resegmentation import forward_backward, relative_to_speakers, resegment, viterbi


@pytest.mark.parametrize("seed", range(10))
def test_both_decoders_agree_with_a_list_of_all_paths(seed):
    rng = np.random.default_rng(seed)
    steps = rng.integers(1, 7)
    scores, distances, costs = rng.normal(size=(steps, 3)), rng.integers(3, size=(3, 3)), rng.choice([0.2, 1], steps)

    def total(path):
        return scores[range(steps), path].sum() - costs[1:] @ distances[list(path[1:]), list(path[:-1])]

    assert tuple(viterbi(scores, distances, costs)) == max(product(range(3), repeat=steps), key=total)
    expected = np.zeros((steps, 3))
    for path in product(range(3), repeat=steps):
        expected[range(steps), path] += np.exp(total(path))
    assert forward_backward(scores, distances, costs) == pytest.approx(expected / expected[0].sum())


def test_probabilities_survive_a_long_call_with_extreme_scores():
    scores = np.random.default_rng(0).normal(0, 1000, (20_000, 3)).astype(np.float32)
    found = forward_backward(scores, 2 - 2 * np.eye(3), np.full(len(scores), 3.0))
    assert found.sum(axis=1) == pytest.approx(1)
    assert np.mean(found.argmax(axis=1) == scores.argmax(axis=1)) > 0.98


def decode(who, overlapped=(), pauses=()):
    """Resegment steps of five frames that each favour one of three speakers, or none if marked '-'."""
    scores = np.repeat([[1.0 * (letter == name) for name in "abc"] for letter in who], 5, axis=0)
    odds = np.repeat([3.0 if step in overlapped else -5.0 for step in range(len(who))], 5)
    active = resegment(scores, odds, np.arange(0, len(scores) + 1, 5), np.isin(range(len(who)), pauses))
    return ["".join(np.array(list("abc"))[row]) for row in active]


def test_a_stray_step_does_not_change_the_speaker():
    assert decode("a" * 10 + "b" + "a" * 10) == ["a"] * 21


def test_a_change_is_placed_at_the_pause():
    assert decode("a" * 10 + "-" * 10 + "b" * 10, pauses=[13]) == ["a"] * 13 + ["b"] * 17


def test_overlap_goes_to_the_two_speakers_who_are_heard():
    assert decode("a" * 15 + "ac" * 5 + "c" * 15, overlapped=range(15, 25)) == ["a"] * 15 + ["ac"] * 10 + ["c"] * 15


def test_a_voice_that_always_sounds_like_overlap_is_judged_against_itself():
    lively, calm = [0.5] * 8 + [5.0] * 2, [-4.0] * 8 + [1.0] * 2
    found = relative_to_speakers(np.array(lively + calm), np.repeat([0, 1], 10))
    assert found.tolist() == pytest.approx([-3.2] * 8 + [1.3] * 2 + calm)


def test_one_speaker_never_overlaps():
    active = resegment(np.zeros((50, 1)), np.full(50, 5.0), np.arange(0, 51, 5), np.zeros(10, bool))
    assert active.shape == (10, 1) and active.all()
