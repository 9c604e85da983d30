import numpy as np
import pytest

from twowire.embedding.masks import find_sides
from twowire.errors import InputError
from twowire.turns import Turn

TURNS = [Turn(1, 11, "loud"), Turn(10, 20, "faint")]


def energies(faint_db):
    """22 s of log energies: noise at 0 dB, the two turns, and a pause of 1 s within the second."""
    levels = np.random.default_rng(0).normal(0, 1, 2200)
    levels[100:1100] += 48
    levels[1100:1500] += faint_db
    levels[1600:2000] += faint_db
    return levels[:, None] * np.log(10) / 10


@pytest.mark.parametrize("faint_db", [48, 30, 14])
def test_a_side_holds_its_speech_at_any_level_but_no_pause_or_overlap(faint_db):
    loud, faint = find_sides(TURNS, energies(faint_db))
    assert (loud.seconds, faint.seconds) == (9, 8)
    assert not faint.mask[1500:1600].any() and not (loud.mask | faint.mask)[1000:1100].any()


@pytest.mark.parametrize(
    ("turns", "message"),
    [([], "no speaker turns"), ([Turn(1000, 9000, "a")], "lasts 22 s"), ([Turn(2, 2.1, "a")], "nobody speaks alone")],
)
def test_turns_that_give_no_side_are_refused(turns, message):
    with pytest.raises(InputError, match=message):
        find_sides(turns, energies(30))
