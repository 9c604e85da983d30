"""A live call: when it is looked at, and how its speakers are followed."""

import numpy as np
import pytest

from twowire.analysis.live import Windows
from twowire.backend.verifier import UNTRAINED
from twowire.collection.fitting import fit
from twowire.collection.following import MOST_SPEAKERS, follow
from twowire.enrollment.sides import Block, Call, Side
from twowire.errors import InputError
from twowire.io.audio import decoders


def listen(seconds, speaks, size=4):
    """Return the looks, and the seconds that each analysis had to hear."""
    work = []

    def analyse(window):
        work.append(sum(len(block.samples) for block in window) / 8)
        return Call("", work[-1], []) if speaks else InputError("nobody speaks")

    windows, found = Windows(), []
    for _ in range(int(8 * seconds / size)):
        windows.add(decoders.Block(np.zeros((size, 1)), 8))
        while windows.is_due:
            found.append(windows.look(analyse))
    return list(filter(None, [*found, windows.look(analyse)])), work


@pytest.mark.parametrize("speaks", [True, False])
def test_neither_the_work_for_a_second_nor_the_audio_held_grows_with_the_call(speaks):
    (_, short), (_, long) = listen(120, speaks), listen(7200, speaks)
    assert sum(long) / 7200 < 1.05 * sum(short) / 120 < 3 and max(long) <= max(short) <= 30


def test_every_second_is_in_one_closed_window():
    found, _ = listen(100.5, True)
    assert found[0].seconds == 3 and found[-1].seconds == 100.5
    assert sum(look.call.seconds for look in found if look.closes) == 100.5


def test_looks_do_not_depend_on_how_the_audio_is_cut():
    assert listen(90, True, 1) == listen(90, True, 9) == listen(90, True, 720)


def test_in_a_hurry_the_looks_that_are_due_become_one_and_old_audio_can_be_dropped():
    windows, seen = Windows(), []
    windows.add(decoders.Block(np.zeros((800, 1)), 8))
    for prepare in windows.hurry, lambda: windows.skip_to_last(15):
        prepare()
        look = windows.look(lambda blocks: Call("", sum(len(x.samples) for x in blocks) / 8, []))
        seen.append((look.seconds, look.call.seconds))
    assert seen == [(30, 30), (100, 15)] and not windows.is_due


def test_a_speaker_s_vector_is_the_mean_of_their_speech_and_few_speakers_are_kept():
    rng = np.random.default_rng(0)
    voices = rng.normal(size=(60, 128))

    def side(number, seconds=10):
        return Side("", "", voices[number] + 0.5 * rng.normal(size=128), seconds)

    model = fit(UNTRAINED, [Block.of([side(n), side(n + 1)] for n in range(20, 59))])
    first, second = [side(0), side(1)], [side(1, 30), side(2)]
    found = follow(model, first, second)
    assert [each.seconds for each in found] == [10, 40, 10]
    assert found[1].vector == pytest.approx((first[1].vector + 3 * second[0].vector) / 4)
    for number in range(3, 15):
        found = follow(model, found, [side(number, 5)])
    assert len(found) == MOST_SPEAKERS and [each.seconds for each in found[:3]] == [10, 40, 10]


def test_two_speakers_of_one_window_do_not_join_the_same_earlier_one():
    rng = np.random.default_rng(0)
    voices = rng.normal(size=(40, 128))
    model = fit(UNTRAINED, [Block.of([Side("", "", voice, 10)] for voice in voices)])
    near, nearer = (
        Side("", "", voices[0] + noise * rng.normal(size=128), seconds) for noise, seconds in ((1, 3), (0.3, 5))
    )
    assert [each.seconds for each in follow(model, [Side("", "", voices[0], 10)], [near, nearer])] == [15, 3]
