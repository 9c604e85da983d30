"""Change of sample rate, a block at a time, so that a long recording is never held at its original rate."""

from collections.abc import Iterable, Iterator
from fractions import Fraction

import numpy as np
import scipy

from twowire.types import Array

TELEPHONE_RATE = 8000
_MOST_PHASES = (
    10_000  # the filter grows with them; an odder ratio of rates is rounded, by at most 50 parts in a million
)
_ZERO_CROSSINGS = 32  # on each side of the filter: flat to 3.7 kHz when the target is 8 kHz


def resample(blocks: Iterable[Array], source_rate: int, target_rate: int) -> Iterator[Array]:
    """Yield blocks that, joined, equal the polyphase resampling of the joined input."""
    if source_rate == target_rate:
        yield from blocks
        return
    low, high = Fraction(*sorted((source_rate, target_rate))).limit_denominator(_MOST_PHASES).as_integer_ratio()
    up, down = (low, high) if target_rate < source_rate else (high, low)
    half = _ZERO_CROSSINGS * max(up, down)
    taps = scipy.signal.firwin(2 * half + 1, 1 / max(up, down), window=("kaiser", 7.0)).astype(np.float32)
    context = down * (half // (up * down) + 1)  # input samples, a whole number of output samples

    def convert(samples: Array) -> Array:
        return np.asarray(scipy.signal.resample_poly(samples, up, down, window=taps)[context * up // down :])

    pending = np.zeros(context, np.float32)
    for block in blocks:
        pending = np.concatenate([pending, block])
        ready = (len(pending) - 2 * context) // down * down
        if ready > 0:
            yield convert(pending)[: ready * up // down]
            pending = pending[ready:]
    yield convert(pending)


def to_rate(samples: Array, source_rate: int, target_rate: int) -> Array:
    """Resample a recording that is already in memory."""
    if source_rate == target_rate:
        return samples
    return np.concatenate([*resample([samples], source_rate, target_rate)])
