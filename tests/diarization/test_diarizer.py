"""The tiny system's diarizer, on calls between synthetic voices that it has not heard."""

from dataclasses import replace

import numpy as np
import pytest

from twowire.diarization.activity import train_counter
from twowire.errors import InputError
from twowire.evaluation.diarization import add_errors, diarization_errors
from twowire.evaluation.voices import voice_errors
from twowire.features.mfcc import MfccOptions, compute_mfcc
from twowire.features.vad import detect_speech
from twowire.io.kaldi.utterances import read_sessions, utterance_reader
from twowire.simulation.mixing import MixOptions, mix_call
from twowire.storage.diarizer import load_frame_diarizer
from twowire.turns import from_mask


@pytest.fixture(scope="module")
def diarizer(tiny_system):
    return load_frame_diarizer(tiny_system / "diarizer")


@pytest.fixture(scope="module")
def calls(synthetic):
    sessions, read = read_sessions(synthetic / "held_out"), utterance_reader(synthetic / "held_out", 8000)

    def make(count, speakers=2, **options):
        options = MixOptions(speakers, speakers, **options)
        return [mix_call(sessions, read, options, np.random.default_rng(seed)) for seed in range(count)]

    return make


@pytest.fixture(scope="module")
def practised(diarizer, synthetic):
    """The same with a voice counter that has heard more overlap and music than the tiny one."""
    sessions, read = read_sessions(synthetic / "train"), utterance_reader(synthetic / "train", 8000)
    options = MixOptions(min_seconds=4, max_seconds=8, sound_share=0.9, heated_share=0.7)
    calls = (mix_call(sessions, read, options, np.random.default_rng([1, seed])) for seed in range(80))
    labelled = ((str(number), mfcc(call.summed), call.turns) for number, call in enumerate(calls))
    return replace(diarizer, counter=train_counter(labelled, width=32, num_updates=900, seed=0)[0])


def mfcc(samples, dither=1.0):
    options = MfccOptions(sample_frequency=8000, high_freq=3700, num_ceps=20, snip_edges=False, dither=dither)
    return compute_mfcc(samples, options, np.random.default_rng(0))


@pytest.mark.parametrize("speakers, count", [(1, 40), (2, 10), (3, 10)])
def test_speakers_are_counted_and_followed(diarizer, calls, speakers, count):
    """A monologue that is split is half wrong, so it takes many to show the rate."""
    pairs = [(call.turns, diarizer.diarize(mfcc(call.summed))) for call in calls(count, speakers)]
    assert sum(voice_errors(*pair).extra_speakers == 0 for pair in pairs) >= 0.7 * count
    assert add_errors(diarization_errors(*pair, 0.25, False) for pair in pairs).rate < 0.1


@pytest.mark.slow
@pytest.mark.parametrize("speakers", [2, 3])
def test_so_they_are_by_a_diarizer_that_is_trained_now(trained_system, calls, speakers):
    test_speakers_are_counted_and_followed(load_frame_diarizer(trained_system / "diarizer"), calls, speakers, 10)


def test_overlap_is_labelled(practised, calls):
    pairs = [(call.turns, practised.diarize(mfcc(call.summed), 2)) for call in calls(10, heated_share=1)]
    _, overlap, claimed, found = np.sum([voice_errors(*pair) for pair in pairs], axis=0)
    assert found > 0.15 * overlap and found > 0.8 * claimed


def test_tones_and_music_are_not_a_speaker(practised, calls):
    false_alarms, extra_speakers = np.zeros(2), 0
    for call in calls(10, sound_share=1):
        features = mfcc(call.summed)
        outputs = practised.diarize(features), from_mask(detect_speech(features), "loud")
        false_alarms += [diarization_errors(call.turns, out, 0.25, False, [(0, 1000)]).false_alarm for out in outputs]
        extra_speakers += voice_errors(call.turns, outputs[0]).extra_speakers > 0
    assert false_alarms[0] < 0.15 * false_alarms[1] and extra_speakers <= 2


@pytest.mark.parametrize("gain", [1e-3, 30])
def test_the_level_does_not_matter(diarizer, calls, gain):
    samples = calls(1)[0].summed
    usual, scaled = (diarizer.diarize(mfcc(samples * factor, dither=0)) for factor in (1, gain))
    assert diarization_errors(usual, scaled).rate < 0.002


def test_turns_are_in_order_and_speakers_are_numbered_as_they_appear(diarizer, calls):
    turns = diarizer.diarize(mfcc(calls(1, 3)[0].summed), 3)
    assert turns == sorted(turns) and list(dict.fromkeys(turn.speaker for turn in turns)) == ["1", "2", "3"]


def test_nothing_outside_the_regions_is_heard(diarizer, calls):
    features = mfcc(calls(1)[0].summed)
    regions = np.array([[5, 10], [15, 20]])
    turns = diarizer.diarize(features, regions=regions)
    assert {(turn.start // 5, (turn.end - 0.005) // 5) for turn in turns} == {(1, 1), (3, 3)}
    features[~np.isin(np.arange(len(features)) // 500, [1, 3])] = 0
    assert diarizer.diarize(features, regions=regions) == turns


@pytest.mark.parametrize(
    "samples", [np.zeros(0), np.ones(50), np.zeros(80000), np.random.default_rng(0).normal(0, 900, 80000)]
)
def test_silence_and_steady_noise_have_no_turns(diarizer, samples):
    assert diarizer.diarize(mfcc(samples)) == diarizer.diarize(mfcc(samples, dither=0), 2) == []


@pytest.mark.parametrize("num_speakers", [None, 2, 20])
@pytest.mark.parametrize("seconds", [0.05, 0.3, 1, 3])
def test_scraps_of_clipped_speech_give_sound_turns(diarizer, calls, seconds, num_speakers):
    call = calls(1)[0]
    start = int(8000 * (call.turns[0].start - 0.02))
    turns = diarizer.diarize(mfcc(np.clip(call.summed[start : start + int(8000 * seconds)], -3000, 3000)), num_speakers)
    assert all(0 <= turn.start < turn.end <= seconds for turn in turns) and (turns or seconds < 3)


def test_bad_arguments_are_refused(diarizer):
    with pytest.raises(InputError, match="13 dimensions"):
        diarizer.diarize(np.zeros((100, 13), np.float32))
    with pytest.raises(InputError, match="between 1 and 20"):
        diarizer.diarize(np.zeros((100, 20), np.float32), 21)
