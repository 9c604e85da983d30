import numpy as np
import pytest
from helpers import ldc

from local.summed.reference import channel_turns, is_same_call, rename_speakers, sketch
from twowire.evaluation.diarization import diarization_errors
from twowire.simulation.voices import random_voice, speak
from twowire.turns import Turn


def test_a_call_is_found_by_its_sound_at_another_level_and_nothing_else_is():
    calls = [ldc.converse(("1", "2"), f"call{n}", seconds=4).sum(axis=1) for n in range(5)]
    copy = 0.5 * calls[3] + np.random.default_rng(0).normal(0, 10, len(calls[3]))
    assert np.argmax([sketch(call) @ sketch(copy) for call in calls]) == 3
    assert [is_same_call(copy, call) for call in calls] == [False, False, False, True, False]
    assert not is_same_call(copy, calls[3][:16000])


@pytest.mark.parametrize("length", [0, 5, 16000])
def test_silence_matches_nothing(length):
    assert not sketch(np.zeros(length)).any()
    assert not is_same_call(np.zeros(length), np.zeros(length))
    assert channel_turns([np.zeros(length)] * 2, "ab") == []


def test_the_echo_of_the_other_side_is_not_a_turn():
    rng = np.random.default_rng(0)
    first, second = (speak(random_voice(gender, rng), 8, 8000, rng) for gender in "fm")
    a, b = np.pad(first, (0, 64000)), np.pad(second, (64000, 0))
    clean, echoed = channel_turns([a, b], "ab"), channel_turns([a + 0.08 * b, b + 0.08 * a], "ab")
    assert all((turn.speaker == "a") == (turn.start < 8) for turn in echoed)
    assert diarization_errors(clean, echoed).rate < 0.1


def test_speakers_are_renamed_but_never_merged():
    turns = [Turn(0, 5, "A"), Turn(5, 9, "B")]
    assert [turn.speaker for turn in rename_speakers(turns, [Turn(1, 6, "ann"), Turn(6, 8, "bob")])] == ["ann", "bob"]
    assert rename_speakers(turns, [Turn(0, 9, "ann")]) == rename_speakers(turns, []) == turns
