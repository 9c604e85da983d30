"""Change of sample rate, a block at a time, so that a long recording is never held at its original rate."""

import math
from collections.abc import Iterable, Iterator

import numpy as np
import scipy

from twowire.types import Array

_ZERO_CROSSINGS = 32  # on each side of the filter: flat to 3.7 kHz when the target is 8 kHz


def resample(blocks: Iterable[Array], source_rate: int, target_rate: int) -> Iterator[Array]:
    """Yield blocks that, joined, equal the polyphase resampling of the joined input."""
    if source_rate == target_rate:
        yield from blocks
        return
    common = math.gcd(source_rate, target_rate)
    up, down = target_rate // common, source_rate // common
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
