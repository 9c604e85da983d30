"""The two codings of G.711. Each gives a byte one of 256 values, so decoded samples show which was used."""

import io
from functools import cache

import numpy as np

from twowire.types import Array

OTHER = {"mu-law": "A-law", "A-law": "mu-law"}
_SUBTYPES = {"mu-law": "ULAW", "A-law": "ALAW"}


def coding_of(samples: Array) -> str:
    """Return the coding that samples on the 16-bit scale were decoded with, or "" if it was neither."""
    return next((coding for coding in OTHER if np.isin(samples[::16], values_of(coding)).all()), "")


def as_the_other(samples: Array, declared: str) -> Array:
    """Return what the bytes behind some samples mean in the other coding than the `declared` one."""
    order = np.argsort(values_of(declared), kind="stable")
    other = values_of(OTHER[declared])[order].take(np.searchsorted(values_of(declared)[order], samples), mode="clip")
    # Mu-law has two bytes for zero, which are opposites in A-law. The neighbouring samples show which it was.
    known = np.where(samples == 0, 0, other)
    signs = np.roll(known, 1, axis=0) + np.roll(known, -1, axis=0)
    return np.where(samples == 0, np.copysign(other, signs), other)


@cache
def values_of(coding: str) -> Array:
    """Return the sample that each byte stands for, on the 16-bit scale."""
    import soundfile

    options = {"samplerate": 8000, "channels": 1, "subtype": _SUBTYPES[coding], "format": "RAW"}
    return soundfile.read(io.BytesIO(bytes(range(256))), dtype="int16", **options)[0].astype(np.float32)
