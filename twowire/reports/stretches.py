"""Where in a call to listen for one of its voices, and which voice a time points at."""

from bisect import bisect
from collections.abc import Sequence
from itertools import accumulate
from math import inf

from twowire.enrollment.sides import Call
from twowire.errors import InputError
from twowire.reports.wording import clock

SAME_TURN = 2.0  # seconds; a shorter pause does not begin a new entry in start_times
SHORTEST_TURN = 1.0  # seconds; shorter stretches are too often someone else's
NEAR_A_TURN = 2.0  # seconds by which a time may miss the speech that it points at


def alone(call: Call, side: int) -> list[tuple[float, float]]:
    """Return the stretches of seconds in which a side speaks alone, or else at all, the longest first."""
    own = [turn[:2] for turn in call.sides[side].turns]
    others = sorted(turn[:2] for number, each in enumerate(call.sides) if number != side for turn in each.turns)
    free = list(
        zip(accumulate((end for _, end in others), max, initial=0.0), [*(a for a, _ in others), inf], strict=True)
    )
    solo = [
        (max(start, first), min(end, last))
        for start, end in own
        for first, last in free[bisect(others, (start, inf)) : bisect(others, (end, inf)) + 1]
    ]
    return sorted([span for span in solo if span[0] < span[1]] or own, key=lambda span: span[0] - span[1])


def moment_of(call: Call, side: int) -> float:
    """Return a second that will mean this side's voice in any analysis of the call."""
    return round(sum(alone(call, side)[0]) / 2, 2)


def start_times(call: Call, side: int) -> str:
    """Return the seconds at which a side starts to speak alone, separated by spaces."""
    spans = alone(call, side)
    spans = sorted([span for span in spans if span[1] - span[0] >= SHORTEST_TURN] or spans[:1])
    ends = [-inf, *(end for _, end in spans)]
    return " ".join(f"{start:.1f}" for (start, _), end in zip(spans, ends, strict=False) if start - end > SAME_TURN)


def with_sequels(starts: Sequence[str], side: int, alike: int) -> str:
    """Return a side's start times, given every side's, with those of any side that continues the same person.

    Someone who changes handset may become two sides. The other side must be in `alike`, a bit mask of the sides that
    resemble the person, and must speak only before or only after this one.
    """
    times = starts[side].split()
    for number, text in enumerate(starts):
        if alike >> number & 1 and (other := text.split()) and times:
            if float(other[0]) > float(times[-1]):
                times = times + other
            elif float(other[-1]) < float(times[0]):
                times = other + times
    return " ".join(times)


def sides_at(call: Call, second: float) -> list[int]:
    """Return the sides that are in the middle of a turn at a time."""
    return [n for n, side in enumerate(call.sides) if any(x.start < second < x.end - 0.05 for x in side.turns)]


def side_at(call: Call, second: float, name: str) -> int:
    """Return which side speaks at a time. Where two do, it is the one who goes on for longer."""
    if not 0 <= second <= call.seconds:
        raise InputError(f"{name} lasts {clock(call.seconds)}, so nobody speaks at {clock(second)}")
    gap, _, side = min(
        (max(turn.start - second - 0.05, second - turn.end, 0), -turn.end, number)
        for number, side in enumerate(call.sides)
        for turn in side.turns
    )
    if gap > NEAR_A_TURN:
        raise InputError(f"{name}: no speech was found within {NEAR_A_TURN:g} s of {clock(second)}")
    return side


def parse_time(text: str | float) -> float:
    """Read seconds, m:ss or h:mm:ss."""
    try:
        parts = [float(part) for part in str(text).replace(",", ".").split(":")]
        if len(parts) <= 3 and all(0 <= part < 1e6 for part in parts):
            return sum(part * 60**power for power, part in enumerate(reversed(parts)))
    except ValueError:
        pass
    raise InputError(f"expected a time such as 0:12 or 12.5, found '{text}'")
