"""A call that is still going on, analysed again and again as more of it arrives.

It is cut into windows, so that neither memory nor the work for each second grows with its length. Each *look* analyses
the whole of the current window. Looks come less often as the window fills, so all of them together cost only a few
times as much as the last one.
"""

import time
from collections import deque
from collections.abc import Callable
from itertools import groupby
from typing import NamedTuple

import numpy as np

from twowire.enrollment.sides import Call
from twowire.errors import InputError
from twowire.io.audio.decoders import Block

WINDOW_SECONDS = 30  # without the greetings and music
FIRST_STEP, LATER_STEP = 3, 15  # least seconds between looks: in the first window that has speech, and after it
GROWTH = 0.6  # a window must grow by this share before the next look
KEPT_SECONDS = 5  # kept from the end of a window with no speech, in case a word is just beginning
_HAIR = 1e-6  # seconds; less than a sample, and more than any rounding


class Look(NamedTuple):
    """The speakers of the latest window, at so many `seconds` into the call.

    If it `closes` the window, the next look starts a new one.
    """

    seconds: float
    call: Call
    closes: bool


class Windows:
    """One thread may `add` audio while another looks. Looks fall at the same samples however the audio arrives.

    Of the seconds that were `received`, those up to `now` have been looked at.
    """

    def __init__(self) -> None:
        self._waiting, self._window = deque[tuple[Block, float]](), list[Block]()  # with the times of their arrival
        self.received = self.now = 0.0
        self._due, self._step, self._heard = float(FIRST_STEP), FIRST_STEP, 0.0
        self.arrival = time.monotonic()  # that of the audio at `now`

    def add(self, block: Block) -> None:
        self._waiting.append((block, time.monotonic()))
        self.received += _seconds(block)

    @property
    def is_due(self) -> bool:
        return self.received > self._due - _HAIR

    @property
    def waited(self) -> float:
        """How long ago the audio for the next look was complete."""
        end = self.now
        for block, arrival in self._waiting.copy():
            if (end := end + _seconds(block)) > self._due - _HAIR:
                return time.monotonic() - arrival
        return 0

    def hurry(self) -> None:
        """Let the next look take all that has come, as far as the window holds it."""
        self._due = max(self._due, min(self.received, self.now + WINDOW_SECONDS - self._heard))

    def skip_to_last(self, seconds: float) -> float:
        """Drop all but the last of what waits, and return how many seconds that was."""
        if (dropped := self.received - seconds - self.now) <= 0:
            return 0
        self._take(self.now + dropped)
        self._window, self._heard, self._due = [], 0, self.now + max(seconds, FIRST_STEP)
        return dropped

    def look(self, analyse: Callable[[list[Block]], Call | InputError]) -> Look | None:
        """Take the look that is due or, once the call is over, the last one. Return None if it finds no speaker."""
        is_last, taken = not self.is_due, self._take(self._due)
        self._window += taken
        if not taken:
            return None
        if isinstance(call := analyse(self._window), InputError):
            self._window, self._heard = _last(self._window, KEPT_SECONDS), 0
            self._due = self.now + self._step
            return None
        self._heard = call.seconds - sum(end - start for start, end in call.recorded)
        if closes := is_last or self._heard + FIRST_STEP > WINDOW_SECONDS or call.seconds > 2 * WINDOW_SECONDS:
            self._window, self._heard, self._step = [], 0, LATER_STEP
        self._due = round(self.now + max(self._step, min(GROWTH * self._heard, WINDOW_SECONDS - self._heard)), 2)
        return Look(self.now, call, closes)

    def _take(self, until: float) -> list[Block]:
        """Return what waits, up to a second of the call, in as few blocks as its rates allow."""
        taken = []
        while self._waiting and self.now < until - _HAIR:
            (samples, rate), self.arrival = self._waiting.popleft()
            if (size := max(round((until - self.now) * rate), 1)) < len(samples):
                self._waiting.appendleft((Block(samples[size:], rate), self.arrival))
            taken.append(Block(samples[:size], rate))
            self.now = round(self.now + _seconds(taken[-1]), 9)
        alike = groupby(taken, lambda block: (block.rate, block.samples.shape[1]))
        return [Block(np.concatenate([block.samples for block in own]), rate) for (rate, _), own in alike]


def _seconds(block: Block) -> float:
    return len(block.samples) / block.rate


def _last(window: list[Block], seconds: float) -> list[Block]:
    kept: list[Block] = []
    for samples, rate in reversed(window):
        if (size := round(seconds * rate)) > 0:
            kept.insert(0, Block(samples[-size:], rate))
            seconds -= _seconds(kept[0])
    return kept
