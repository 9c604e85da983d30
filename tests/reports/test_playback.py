import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from twowire.enrollment.sides import Call, Side
from twowire.reports.playback import alone
from twowire.turns import Turn, runs

SPEECH = st.lists(st.booleans(), min_size=12, max_size=12).filter(any).map(np.array)


@given(st.lists(SPEECH, min_size=1, max_size=3))
def test_a_clip_is_taken_from_where_nobody_else_speaks(masks):
    call = Call("", 12, [Side("", "", np.empty(0), 1, [Turn(a, b, "") for a, b in runs(mask)]) for mask in masks])
    solo = masks[0] & (sum(masks) == 1)
    assert sorted(alone(call, 0)) == [tuple(span) for span in runs(solo if solo.any() else masks[0])]
