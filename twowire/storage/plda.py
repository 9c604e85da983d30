"""Kaldi's own files: a PLDA, and a lone matrix or vector such as an LDA transform or a mean."""

import numpy as np

from twowire.backend.plda import Plda
from twowire.errors import InputError, blame
from twowire.io.kaldi import codec
from twowire.io.places import BinaryFile, Place, open_input, open_output
from twowire.types import Array


def read_plda(place: Place) -> Plda:
    with blame(place), open_input(place) as stream:
        return decode_plda(stream)


def decode_plda(stream: BinaryFile) -> Plda:
    binary = codec.read_binary_mark(stream)
    codec.expect_token(stream, "<Plda>")
    mean, transform, psi = (codec.read_array(stream, binary).astype(np.float64) for _ in range(3))
    codec.expect_token(stream, "</Plda>")
    if mean.ndim != 1 or transform.shape != 2 * mean.shape or psi.shape != mean.shape:
        raise InputError("the sizes of the PLDA's mean, transform and variances disagree")
    if not all(np.isfinite(array).all() for array in (mean, transform, psi)) or (psi < 0).any():
        raise InputError("the PLDA holds NaN, infinity or a negative variance")
    return Plda(mean, transform, psi)


def write_plda(place: Place, plda: Plda, binary: bool = True) -> None:
    with open_output(place) as out:
        out.write((codec.BINARY_MARK if binary else b"") + b"<Plda> ")
        for array in plda.mean, plda.transform, plda.psi:
            out.write(codec.encode_array(array.astype(np.float64), binary))
        out.write(b"</Plda> ")


def read_array(place: Place, ndim: int) -> Array:
    """Read a file that holds one vector (`ndim` 1) or one matrix (2)."""
    with blame(place), open_input(place) as stream:
        array = codec.read_object(stream)
        if array.ndim != ndim or not array.size or not np.isfinite(array).all():
            raise InputError(f"expected a {'vector' if ndim == 1 else 'matrix'} of finite numbers")
        return array.astype(np.float64)


def write_array(place: Place, array: Array, binary: bool = True) -> None:
    with open_output(place) as out:
        out.write(codec.encode_object(array, binary))
