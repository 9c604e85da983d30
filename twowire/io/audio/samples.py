"""Arrays of samples as Python programs hold them."""

from numbers import Real

import numpy as np
from numpy.typing import ArrayLike

from twowire.errors import InputError
from twowire.io import audio
from twowire.io.audio.decoders import Block

_HEADROOM = 8  # a lossy codec or a mix may overshoot full scale, and no speech on the 16-bit scale is this faint
_MAX_CHANNELS = 32
_BLOCK = 1 << 18


def to_blocks(samples: ArrayLike, own_rate: float | None, rate: int) -> list[Block]:
    """Return what a decoder would for a file of these samples: (frames,), or frames by channels either way.

    They are floats from -1 to 1, 32-bit integers, or on the 16-bit scale; only the last may come without `own_rate`,
    and are then at `rate`. The pair that `soundfile.read` returns will do for both.
    """
    if isinstance(samples, tuple) and len(samples) == 2 and np.ndim(samples[0]) and own_rate is None:
        samples, own_rate = samples
    values = _frames_by_channels(samples)
    peak = max(float(values.max()), -float(values.min()))
    full_scale = audio.FULL_SCALE
    if values.dtype.kind == "f" and 0 < peak <= _HEADROOM:
        full_scale = 1
    elif values.dtype == np.int32 and peak > _HEADROOM * audio.FULL_SCALE:
        full_scale = 1 << 31
    if own_rate is None and full_scale != audio.FULL_SCALE:
        raise InputError("give the sample rate that came with these samples, as rate=...")
    own_rate = rate if own_rate is None else own_rate
    if not isinstance(own_rate, Real) or own_rate % 1:
        raise InputError(f"expected a sample rate in whole hertz, found {own_rate!r}")
    pieces = (values[start : start + _BLOCK].astype(np.float32) for start in range(0, len(values), _BLOCK))
    return [Block(piece / np.float32(full_scale), int(own_rate)) for piece in pieces]


def _frames_by_channels(samples: ArrayLike) -> np.ndarray:
    try:
        values = np.asarray(samples)
    except ValueError as error:
        raise InputError("expected an array of samples") from error
    if values.dtype.kind not in "fi" or values.itemsize == 1:
        raise InputError(f"expected samples as floats, or as signed integers of 16 bits or more, found {values.dtype}")
    if not values.size:
        raise InputError("holds no samples")
    if values.ndim not in (1, 2) or values.size > _MAX_CHANNELS * max(values.shape):
        raise InputError(f"expected samples as (frames,) or (frames, channels), found the shape {values.shape}")
    values = values.reshape(len(values), -1)
    return values.T if values.shape[0] < values.shape[1] else values
