import numpy as np
import pytest
import scipy

from twowire.simulation.calls import cut_phrases, simulate_call
from twowire.simulation.moods import Mood, in_mood
from twowire.simulation.recorders import record
from twowire.simulation.voices import random_voice, speak
from twowire.turns import count_voices


def vowel(pitch, formant):
    """A second of pulses through one resonance."""
    pulses = np.diff(np.floor(np.arange(8001) * pitch / 8000))
    return scipy.signal.lfilter([1], [1, -1.8 * np.cos(2 * np.pi * formant / 8000), 0.81], pulses).astype(np.float32)


def pitch_and_formant(samples):
    correlation = np.correlate(samples, samples, "full")[len(samples) - 1 :]
    slope, curve = scipy.linalg.solve_toeplitz(correlation[:2], correlation[1:3])
    return 8000 / (40 + correlation[40:100].argmax()), np.arccos(slope / 2 / np.sqrt(-curve)) * 8000 / (2 * np.pi)


@pytest.mark.parametrize(("pitch", "formants"), [(1.25, 1), (0.9, 1), (1, 1.1)])
def test_pitch_and_formants_move_apart(pitch, formants):
    moved = in_mood(vowel(100, 1200), Mood(pitch, formants, np.zeros(129)))
    assert pitch_and_formant(moved) == pytest.approx((100 * pitch, 1200 * formants), rel=0.04)


def test_no_mood_changes_nothing_but_the_gain():
    samples = vowel(100, 1200)
    assert np.allclose(in_mood(samples, Mood(1, 1, np.full(129, 20))), 10 * samples, atol=1e-3)


def test_a_lively_recorded_call_with_music_keeps_its_turns_true():
    rng = np.random.default_rng(0)
    sides = {who: cut_phrases(speak(random_voice(who, rng), 20, 8000, rng)) for who in "fm"}
    call = simulate_call(sides, rng, lively=True, music=np.sin(np.arange(40000.0)))
    frames = len(call.summed) // 80
    talking = count_voices(call.turns, frames) > 0
    voices, music, recorded = (
        samples[: frames * 80].reshape(-1, 80).std(axis=1)
        for samples in (
            sum(call.channels.values()),
            call.summed - sum(call.channels.values()),
            record(call.summed, rng),
        )
    )
    playing = music > music.max() / 2
    assert playing.sum() == pytest.approx(500, abs=10) and not talking[playing].any()
    assert all(np.median(own[talking]) > 3 * np.median(own[~talking & ~playing]) for own in (voices, recorded))
