import numpy as np
import soundfile
from hypothesis import given
from hypothesis import strategies as st

from twowire.enrollment.sides import Call, Side
from twowire.io import journal
from twowire.reports.playback import Playback, Recording
from twowire.reports.stretches import alone, start_times
from twowire.turns import Turn, runs

SPEECH = st.lists(st.booleans(), min_size=12, max_size=12).filter(any).map(np.array)


@given(st.lists(SPEECH, min_size=1, max_size=3))
def test_a_clip_is_taken_from_where_nobody_else_speaks(masks):
    call = Call("", 12, [Side("", "", np.empty(0), 1, [Turn(a, b, "") for a, b in runs(mask)]) for mask in masks])
    solo = masks[0] & (sum(masks) == 1)
    assert sorted(alone(call, 0)) == [tuple(span) for span in runs(solo if solo.any() else masks[0])]


def test_start_times_pass_over_short_pauses_blips_and_overlap():
    spans = [(0, 3), (4, 6), (10, 10.5), (19, 25)], [(15, 20)]
    call = Call("", 30, [Side("", "", np.empty(0), 1, [Turn(a, b, "") for a, b in own]) for own in spans])
    assert [start_times(call, side) for side in (0, 1)] == ["0.0 20.0", "15.0"]


def test_a_file_with_no_header_is_played_as_it_was_indexed_until_it_changes(tmp_path):
    path, call = tmp_path / "call.raw", Call("0" * 32, 1, [])
    path.write_bytes(np.arange(16000, dtype="<i2").tobytes())
    recording = Recording("call.raw", path, journal.describe(path), -1, call, "s16le:16000")
    assert soundfile.info(tmp_path / Playback(tmp_path, 1).address(recording, copy=True)).duration == 1
    path.write_bytes(bytes(32000))
    assert Playback(tmp_path / "other", 1).address(recording, copy=True) == ""
