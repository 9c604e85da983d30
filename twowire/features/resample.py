"""Change of sample rate, a block at a time, so that a long recording is never held at its original rate."""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from functools import lru_cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from twowire.types import Array

TELEPHONE_RATE = 8000
_MOST_PHASES = 2000  # the filter grows with their square; an odder ratio of rates is rounded, by at most 0.025%
_LEAST_STEP, _ROWS = 64, 512  # samples in a row of the product, and rows in one
_ZERO_CROSSINGS = 32  # on each side of the filter: flat to 3.7 kHz when the target is 8 kHz


def resample(blocks: Iterable[Array], source_rate: int, target_rate: int) -> Iterator[Array]:
    """Yield blocks that, joined, equal the polyphase resampling of the joined input."""
    if source_rate == target_rate:
        yield from blocks
        return
    low, high = Fraction(*sorted((source_rate, target_rate))).limit_denominator(_MOST_PHASES).as_integer_ratio()
    up, down = (low, high) if target_rate < source_rate else (high, low)
    weights, context = _filter(up, down)
    span, step, pending = len(weights), len(weights) - 2 * context, np.zeros(context, np.float32)

    def convert(samples: Array) -> Array:
        windows = sliding_window_view(samples, span)[::step]
        rows = [np.ascontiguousarray(windows[at : at + _ROWS]) @ weights for at in range(0, len(windows), _ROWS)]
        return np.concatenate(rows).ravel()

    for block in blocks:
        pending = np.concatenate([pending, block])
        if (ready := (len(pending) - 2 * context) // step * step) > 0:
            yield convert(pending)
            pending = pending[ready:]
    left = len(pending) - context
    yield convert(np.pad(pending, (0, span)))[: -(-left * up // down)]


@lru_cache(maxsize=4)
def _filter(up: int, down: int) -> tuple[Array, int]:
    """Return a matrix that turns a step of input into one of output, and the context that it needs on each side.

    It is a Kaiser-windowed sinc, as SciPy's resample_poly would apply. One product is several times as fast, and
    spares every job the second that SciPy's signal package takes to load.
    """
    half, steps = _ZERO_CROSSINGS * max(up, down), -(-_LEAST_STEP // down)
    taps = np.sinc(np.arange(-half, half + 1) / max(up, down)) * np.kaiser(2 * half + 1, 7.0)
    taps, context = np.pad(taps * up / taps.sum(), 1).astype(np.float32), half // up + 1
    inputs, outputs = np.arange(-context, steps * down + context, dtype=np.int32), np.arange(steps * up, dtype=np.int32)
    return taps.take(half + 1 + outputs * down - inputs[:, None] * up, mode="clip"), context


def to_rate(samples: Array, source_rate: int, target_rate: int) -> Array:
    """Resample a recording that is already in memory."""
    if source_rate == target_rate:
        return samples
    return np.concatenate([*resample([samples], source_rate, target_rate)])
