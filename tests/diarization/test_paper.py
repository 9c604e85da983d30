"""The paper's diarizer, with small models trained here on synthetic voices."""

import numpy as np
import pytest

from twowire.diarization.paper import PaperDiarizer
from twowire.evaluation.diarization import diarization_errors
from twowire.features.mfcc import MfccOptions, mfcc_of_call
from twowire.features.sound import Sound
from twowire.features.vad import detect_speech
from twowire.gmm.stats import baum_welch_stats
from twowire.gmm.training import train_gmm
from twowire.ivector import training
from twowire.seeding import rng_for
from twowire.simulation.voices import random_voice, speak
from twowire.turns import Turn

RATE = 8000
OPTIONS = MfccOptions(sample_frequency=RATE, num_ceps=20, snip_edges=False)


def say(speaker, seconds, take=""):
    voice = random_voice("fm"[speaker % 2], rng_for(speaker, "voice"))
    return speak(voice, seconds, RATE, rng_for(speaker, take))[: round(seconds * RATE)]


@pytest.fixture(scope="module")
def diarizer():
    rng = np.random.default_rng(0)
    sides = [mfcc[detect_speech(mfcc)] for mfcc in (mfcc_of_call(say(n, 6), RATE, OPTIONS) for n in range(10, 50))]
    ubm = train_gmm(np.concatenate(sides), 16, 6, rng)
    stats, model = np.stack([baum_welch_stats(ubm, side) for side in sides]), training.initialise(ubm, 10, rng)
    for _ in range(4):
        training.accumulate(model, stats, total := training.ExtractorAccumulator.zeros(model))
        model = training.estimate(model, total)
    return PaperDiarizer(OPTIONS, ubm, model)


def test_two_speakers_are_told_apart_though_one_says_much_more(diarizer):
    pieces = [say(number % 2, [5.4, 1.7][number % 2], str(number)) for number in range(8)]
    edges = np.cumsum([0, *map(len, pieces)]) / RATE
    truth = [Turn(edges[number], edges[number + 1], str(number % 2)) for number in range(8)]
    turns = diarizer.diarize(Sound(np.concatenate(pieces), RATE))
    errors = diarization_errors(truth, turns, 0.0, True, None)
    assert turns[0].speaker == "1" and {turn.speaker for turn in turns} == {"1", "2"}
    assert errors.confusion < 0.02 * errors.speech and errors.missed < 0.4 * errors.speech


def test_silence_a_single_word_and_regions(diarizer):
    assert diarizer.diarize(Sound(np.zeros(RATE), RATE)) == diarizer.diarize(Sound(np.zeros(0), RATE)) == []
    assert {turn.speaker for turn in diarizer.diarize(Sound(np.pad(say(0, 0.8), RATE), RATE), 3)} == {"1"}
    turns = diarizer.diarize(Sound(say(0, 8), RATE), 1, np.array([[2.0, 5.0]]))
    assert turns[0].start >= 2 and turns[-1].end <= 5 and {turn.speaker for turn in turns} == {"1"}
