"""The shipped system must stay loadable by today's code, and small."""

import numpy as np

from twowire.simulation.lines import RATE, random_line
from twowire.simulation.voices import random_voice, speak
from twowire.storage.manifest import STARTER
from twowire.system import System

RELEASED_ID = "567650621ff5d9bd"  # users' enrolments are tied to it


def test_it_is_sealed_and_within_its_size():
    assert System("starter").id == RELEASED_ID
    assert sum(file.stat().st_size for file in STARTER.rglob("*")) < 20e6


def test_it_knows_a_voice_again_on_another_line():
    rng, system = np.random.default_rng(0), System("starter")
    voices = [random_voice(gender, rng) for gender in "fmfm"]
    heard = [random_line(rng).transmit(speak(voice, 20, RATE, rng), rng) for voice in voices * 2]
    vectors = np.stack([system.analyse_samples(samples, "", summed=False).sides[0].vector for samples in heard])
    scores = system.verifiers["any"].backends["plda"].score_all(list(vectors[:4, None]), vectors[4:])
    assert list(scores.argmax(axis=1)) == [0, 1, 2, 3]
