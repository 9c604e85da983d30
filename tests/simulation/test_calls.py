from itertools import pairwise

import numpy as np
import pytest

from twowire.errors import InputError
from twowire.simulation.calls import cut_phrases, simulate_call
from twowire.simulation.sounds import SOUNDS
from twowire.turns import to_masks


def sides(speakers, rng):
    return {name: [1000 * rng.normal(size=n) for n in rng.integers(4000, 24000, 10)] for name in speakers}


def levels(samples):
    return 10 * np.log10(np.mean(samples[: len(samples) // 80 * 80].reshape(-1, 80) ** 2, axis=1) + 1e-9)


def test_phrases_are_the_stretches_between_pauses():
    samples = np.random.default_rng(0).normal(size=40000)
    samples[8000:16000] *= 1000
    samples[24000:28000] *= 1000
    assert [len(phrase) for phrase in cut_phrases(samples)] == [8320, 4320]
    assert cut_phrases(np.zeros(8000)) == cut_phrases(np.ones(3)) == []


@pytest.mark.parametrize("speakers", ["a", "ab", "abcd"])
@pytest.mark.parametrize("sounds", [False, True])
def test_turns_say_when_each_channel_speaks_and_nothing_is_left_unsaid(speakers, sounds):
    rng = np.random.default_rng(1)
    said = sides(speakers, rng)
    call = simulate_call(said, rng, sounds=sounds)
    masks = to_masks(call.turns, len(call.summed) // 80)
    for name, channel in call.channels.items():
        own = [turn for turn in call.turns if turn.speaker == name]
        assert sum(turn.end - turn.start for turn in own) == pytest.approx(sum(map(len, said[name])) / 8000)
        assert all(first.end < second.start for first, second in pairwise(own))
        level = levels(channel)
        assert np.mean((level > np.median(level[masks[name]]) - 9) == masks[name]) > 0.95
    assert np.allclose(call.summed, sum(call.channels.values()), atol=0.01) != sounds


def test_people_talk_over_each_other_but_not_over_sounds():
    overlap = 0
    for seed in range(4):
        rng = np.random.default_rng(seed)
        call = simulate_call(sides("ab", rng), rng, sounds=True)
        talking = sum(to_masks(call.turns, len(call.summed) // 80).values())
        sound = levels(call.summed - sum(call.channels.values()))
        assert sound.max() > 40 and not talking[sound > sound.max() - 10].any()
        overlap += np.sum(talking == 2)
    assert overlap > 200


def test_a_gated_line_is_silent_between_phrases():
    rng = np.random.default_rng(2)
    call = simulate_call(sides("ab", rng), rng, gated=True)
    assert 0.2 < np.mean(call.channels["a"] == 0) < 0.8


def test_the_same_seed_gives_the_same_call():
    first, second = (simulate_call(sides("ab", rng), rng) for rng in map(np.random.default_rng, [3, 3]))
    assert first.turns == second.turns and np.array_equal(first.summed, second.summed)


def test_a_speaker_without_speech_is_refused():
    with pytest.raises(InputError, match="speech from each"):
        simulate_call({"a": [np.ones(800)], "b": []}, np.random.default_rng(0))


@pytest.mark.parametrize("sound", SOUNDS)
def test_sounds_are_audible_and_finite(sound):
    for seed in range(10):
        samples = sound(8000, np.random.default_rng(seed))
        assert np.isfinite(samples).all() and samples.std() > 0.01
