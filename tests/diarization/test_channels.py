import numpy as np
import pytest

from twowire.diarization.channels import mix, separate
from twowire.simulation.calls import cut_phrases, simulate_call
from twowire.simulation.voices import random_voice, speak
from twowire.turns import region_mask, to_masks


@pytest.fixture(scope="module")
def call():
    rng = np.random.default_rng(0)
    return simulate_call({who: cut_phrases(speak(random_voice(who, rng), 20, 8000, rng)) for who in "fm"}, rng)


def delayed(samples, seconds):
    return np.pad(samples, (int(8000 * seconds), 0))[: len(samples)]


@pytest.mark.parametrize("gains", [(1,), (1, 1), (1, -1), (1, 0), (0, 1), (1, -1, 1, 0)])
def test_copies_of_one_channel_are_that_channel(call, gains):
    [track] = separate(np.outer(call.summed, gains).astype(np.float32), 8000)
    assert np.allclose(track.samples, call.summed, atol=0.01) and len(track.echoes) == 0


def test_microphones_in_one_room_are_mixed(call):
    f, m = call.channels.values()
    assert len(separate(np.column_stack([f + 0.6 * delayed(m, 0.002), m + 0.6 * delayed(f, 0.003)]), 8000)) == 1


def test_a_channel_of_noise_is_no_party(call):
    noise = np.random.default_rng(0).normal(0, 30, len(call.summed))
    [track] = separate(np.column_stack([noise, call.summed]), 8000)
    assert np.corrcoef(track.samples, call.summed)[0, 1] > 0.99


@pytest.mark.parametrize(("gain", "delay"), [(0, 0), (0.1, 0), (0.25, 0.05), (-0.2, 0.4), (0.1, 0.15)])
def test_each_party_keeps_its_speech_and_loses_the_echo(call, gain, delay):
    f, m = (channel * 1000 / channel.std() for channel in call.channels.values())
    tracks = separate(np.column_stack([f + gain * delayed(m, delay), m + gain * f]), 8000)
    masks = to_masks(call.turns, len(f) // 80)
    for track, own, other in zip(tracks, "fm", "mf", strict=True):
        echo = region_mask(track.echoes, len(f) // 80)
        assert echo[masks[own]].mean() < 0.05
        assert gain == 0 or echo[np.roll(masks[other], int(100 * delay) * (own == "f")) & ~masks[own]].mean() > 0.75


@pytest.mark.parametrize("length", [0, 1, 100, 9000])
def test_silence_and_scraps_are_one_track(length):
    [track] = separate(np.zeros((length, 2), np.float32), 8000)
    assert track.samples.shape == mix(np.zeros((length, 2))).shape == (length,) and not track.samples.any()
