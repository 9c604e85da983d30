from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from twowire.errors import InputError
from twowire.simulation.augmentation import SHORTEST_SECONDS, AugmentOptions, Clip, augment, cut_clips
from twowire.simulation.lines import RATE


def utterances(*sessions):
    """Each session is a list of lengths in seconds. A sample's value is the number of its session."""
    return [
        Clip(f"u{number}.{index}", f"s{number}", np.full(seconds * RATE, number, np.float32))
        for number, lengths in enumerate(sessions)
        for index, seconds in enumerate(lengths)
    ]


def noise_clips(count):
    rng = np.random.default_rng(0)
    return [Clip(f"c{number}", "s", rng.normal(size=3 * RATE).astype(np.float32)) for number in range(count)]


@given(st.lists(st.lists(st.integers(2, 45), min_size=1, max_size=5), min_size=1, max_size=3))
def test_clips_keep_all_the_speech_and_stay_within_a_session(sessions):
    clips = list(cut_clips(utterances(*sessions), 10, across_sessions=False))
    assert sum(len(clip.samples) for clip in clips) == RATE * sum(map(sum, sessions))
    assert len({clip.key for clip in clips}) == len(clips)
    for clip in clips:
        assert len(clip.samples) <= 15 * RATE
        assert (clip.samples == int(clip.session[1:])).all()


def test_without_sessions_only_short_utterances_are_joined():
    clips = cut_clips(utterances([20], [4], [6], [1]), 10, across_sessions=True)
    assert [(clip.key, set(clip.samples)) for clip in clips] == [("u0.0-1", {0}), ("u0.0-2", {0}), ("u1.0-1", {1, 2})]


@pytest.mark.parametrize(("available", "uses"), [(1, [3]), (3, [2, 2, 2]), (20, [1] * 6)])
def test_copies_are_limited_and_spread_over_the_clips(available, uses):
    copies = list(augment(noise_clips(available), AugmentOptions("1,0.9,1", max_clips=2), seed=0))
    assert sorted(Counter(copy.original.key for copy in copies).values()) == uses
    assert Counter(copy.speed for copy in copies) == {1: 2 * sum(uses) // 3, 0.9: sum(uses) // 3}
    assert len({copy.key for copy in copies}) == len({copy.samples.tobytes() for copy in copies}) == len(copies)


def test_some_copies_are_shortened():
    copies = augment(noise_clips(100), AugmentOptions("1", max_clips=100), seed=0)
    seconds = np.array([len(copy.samples) / RATE for copy in copies])
    assert 2 < (seconds < 3).sum() < 25 and seconds.min() >= SHORTEST_SECONDS


def test_copies_depend_on_the_seed_and_not_on_the_order():
    def made(clips, seed):
        return {copy.key: copy.samples.tobytes() for copy in augment(clips, AugmentOptions(max_clips=1), seed)}

    assert made(noise_clips(5), 0) == made(noise_clips(5)[::-1], 0) != made(noise_clips(5), 1)


@pytest.mark.parametrize("speeds", ["", "1,,1", "fast", "0", "nan", "1,3"])
def test_bad_speeds_are_refused(speeds):
    with pytest.raises(InputError, match="--speeds"):
        AugmentOptions(speeds)
