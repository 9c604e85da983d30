"""The shipped system must stay loadable by today's code, and small."""

import numpy as np

from twowire.features.mfcc import MfccOptions, compute_mfcc
from twowire.features.vad import detect_speech
from twowire.io.options import read_config
from twowire.simulation.lines import RATE, random_line
from twowire.simulation.voices import random_voice, speak
from twowire.storage.backends import load_verifier
from twowire.storage.extractor import load_embedder
from twowire.storage.system import STARTER, open_system


def test_it_is_sealed_and_within_its_size():
    assert open_system("starter").genders == ("any",)
    assert sum(file.stat().st_size for file in STARTER.rglob("*")) < 20e6


def test_it_knows_a_voice_again_on_another_line():
    rng, options = np.random.default_rng(0), read_config(STARTER / "mfcc.conf", MfccOptions())
    voices = [random_voice(gender, rng) for gender in "fmfm"]
    heard = [random_line(rng).transmit(speak(voice, 20, RATE, rng), rng) for voice in voices * 2]
    mfccs = [compute_mfcc(samples, options, rng) for samples in heard]
    vectors = np.stack(list(load_embedder(STARTER / "any").embed((mfcc, detect_speech(mfcc)) for mfcc in mfccs)))
    scores = load_verifier(STARTER / "any").backends["plda"].score_all(list(vectors[:4, None]), vectors[4:])
    assert list(scores.argmax(axis=1)) == [0, 1, 2, 3]
