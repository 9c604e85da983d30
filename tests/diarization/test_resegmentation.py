from itertools import product

import numpy as np
import pytest

from twowire.diarization.resegmentation import resegment, viterbi


@pytest.mark.parametrize("seed", range(10))
def test_viterbi_finds_the_best_of_all_paths(seed):
    rng = np.random.default_rng(seed)
    steps = rng.integers(1, 7)
    scores, distances, costs = rng.normal(size=(steps, 3)), rng.integers(3, size=(3, 3)), rng.choice([0.2, 1], steps)

    def total(path):
        return scores[range(steps), path].sum() - costs[1:] @ distances[list(path[1:]), list(path[:-1])]

    assert tuple(viterbi(scores, distances, costs)) == max(product(range(3), repeat=steps), key=total)


def decode(who, overlapped=(), pauses=()):
    """Resegment steps of five frames that each favour one of three speakers, or none if marked '-'."""
    scores = np.repeat([[1.0 * (letter == name) for name in "abc"] for letter in who], 5, axis=0)
    odds = np.repeat([1.0 if step in overlapped else -5.0 for step in range(len(who))], 5)
    active = resegment(scores, odds, np.arange(0, len(scores) + 1, 5), np.isin(range(len(who)), pauses))
    return ["".join(np.array(list("abc"))[row]) for row in active]


def test_a_stray_step_does_not_change_the_speaker():
    assert decode("a" * 10 + "b" + "a" * 10) == ["a"] * 21


def test_a_change_is_placed_at_the_pause():
    assert decode("a" * 10 + "-" * 10 + "b" * 10, pauses=[13]) == ["a"] * 13 + ["b"] * 17


def test_overlap_goes_to_the_two_speakers_who_are_heard():
    assert decode("a" * 15 + "ac" * 5 + "c" * 15, overlapped=range(15, 25)) == ["a"] * 15 + ["ac"] * 10 + ["c"] * 15


def test_one_speaker_never_overlaps():
    active = resegment(np.zeros((50, 1)), np.full(50, 5.0), np.arange(0, 51, 5), np.zeros(10, bool))
    assert active.shape == (10, 1) and active.all()
