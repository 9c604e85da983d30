"""A call that is still going on, analysed again and again as more of it arrives.

It is cut into windows, so that neither memory nor the work for each second grows with its length. Each *look* analyses
the whole of the current window. Looks come less often as the window fills, so all of them together cost only a few
times as much as the last one.
"""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from twowire.enrollment.sides import Call
from twowire.errors import InputError
from twowire.io.audio.decoders import Block

WINDOW_SECONDS = 30  # without the greetings and music
FIRST_STEP, LATER_STEP = 3, 15  # least seconds between looks: in the first window that has speech, and after it
GROWTH = 0.6  # a window must grow by this share before the next look
KEPT_SECONDS = 5  # kept from the end of a window with no speech, in case a word is just beginning


class Look(NamedTuple):
    """The speakers of the latest window, at so many `seconds` into the call.

    If it `closes` the window, the next look starts a new one.
    """

    seconds: float
    call: Call
    closes: bool


def looks(blocks: Iterable[Block], analyse: Callable[[list[Block]], Call | InputError]) -> Iterator[Look]:
    """Yield every look that finds a speaker. They fall at the same seconds however fast the audio arrives."""
    window, now, due, step, is_seen = list[Block](), 0.0, float(FIRST_STEP), FIRST_STEP, True
    for block in blocks:
        window.append(block)
        now, is_seen = now + _seconds(block), False
        if now < due:
            continue
        if isinstance(call := analyse(window), InputError):
            window, due = _last(window, KEPT_SECONDS), now + step
            continue
        is_seen = True
        heard = call.seconds - sum(end - start for start, end in call.recorded)
        closes = heard + FIRST_STEP > WINDOW_SECONDS or call.seconds > 2 * WINDOW_SECONDS
        yield Look(now, call, closes)
        if closes:
            window, heard, step = [], 0, LATER_STEP
        due = now + max(step, min(GROWTH * heard, WINDOW_SECONDS - heard))
    if not is_seen and not isinstance(call := analyse(window), InputError):
        yield Look(now, call, True)


def _seconds(block: Block) -> float:
    return len(block.samples) / block.rate


def _last(window: list[Block], seconds: float) -> list[Block]:
    start = len(window)
    while start and seconds > 0:
        start -= 1
        seconds -= _seconds(window[start])
    return window[start:]
