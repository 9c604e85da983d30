"""Kaldi tables of matrices, vectors and tokens."""

import re
from collections.abc import Iterable, Iterator, Mapping

import numpy as np

from twowire.errors import InputError, blame
from twowire.io.kaldi import archives, codec
from twowire.io.kaldi.specifiers import ScriptEntry, is_specifier, parse_rspecifier
from twowire.io.places import BinaryFile, Place, open_input, write_rows
from twowire.io.text import read_keyed_lines, read_lines
from twowire.types import Array

_RANGE_OVERSHOOT = 3  # rows; Kaldi allows as many, because segment times are rounded


class _Arrays(archives.Decoder[Array]):
    def __init__(self, ndim: int, dtype: type | None) -> None:
        self.ndim, self.dtype = ndim, dtype

    def from_stream(self, stream: BinaryFile) -> Array:
        array = codec.read_object(stream)
        if not array.size:
            array = array.reshape(array.shape if array.ndim == self.ndim else (0,) * self.ndim)
        elif array.ndim != self.ndim:
            if array.ndim == 2 and len(array) > 1:
                raise InputError(f"expected a vector, found a {array.shape[0]} x {array.shape[1]} matrix")
            array = array.reshape((1, -1) if self.ndim == 2 else -1)
        with np.errstate(over="ignore"):
            return _finite(array.astype(self.dtype or array.dtype, copy=False))

    def from_entry(self, entry: ScriptEntry) -> Array:
        with blame(entry.place), open_input(entry.place) as stream:
            archives.refuse_archive(stream, rb"\0B| *\[")
            array = self.from_stream(stream)
            return array[_slices(entry.selection, array.shape)] if entry.selection else array


def _finite(array: Array) -> Array:
    if not np.isfinite(array).all():
        raise InputError("holds NaN or infinity")
    return array


def _slices(selection: str, shape: tuple[int, ...]) -> tuple[slice, ...]:
    """Turn Kaldi's inclusive `r1:r2,c1:c2` into slices."""
    parts = [part.strip() for part in selection.split(",")]
    slices = []
    for part, size, slack in zip(parts, shape, (_RANGE_OVERSHOOT, 0), strict=False):
        match = re.fullmatch(r"(\d{1,18}):(\d{1,18})", part)
        if part in ("", ":"):
            slices.append(slice(None))
        elif match and int(match[1]) <= int(match[2]) < size + slack and int(match[1]) < size:
            slices.append(slice(int(match[1]), int(match[2]) + 1))
    if len(slices) != len(parts):
        raise InputError(f"the range [{selection}] does not fit an array of shape {shape}")
    return tuple(slices)


def read_matrices(rspecifier: str, dtype: type | None = np.float32) -> Iterator[tuple[str, Array]]:
    """Yield each key and matrix, as `dtype` or, with None, as stored."""
    return archives.read(rspecifier, _Arrays(2, dtype))


def read_vectors(rspecifier: str, dtype: type | None = np.float32) -> Iterator[tuple[str, Array]]:
    return archives.read(rspecifier, _Arrays(1, dtype))


def lookup_matrices(rspecifier: str, dtype: type | None = np.float32) -> Mapping[str, Array]:
    return archives.Lookup(rspecifier, _Arrays(2, dtype))


def lookup_vectors(rspecifier: str, dtype: type | None = np.float32) -> Mapping[str, Array]:
    return archives.Lookup(rspecifier, _Arrays(1, dtype))


def write_arrays(wspecifier: str, compress: bool = False) -> archives.Writer[Array]:
    """Open a table of matrices or vectors. float64 is written as such; booleans become float32."""

    def encode(array: Array, binary: bool) -> bytes:
        if compress and binary:
            return codec.encode_compressed(_finite(array))
        return codec.encode_object(_finite(array), binary)

    return archives.Writer(wspecifier, encode)


class _Tokens(archives.Decoder[str]):
    def from_entry(self, entry: ScriptEntry) -> str:
        for _, line in read_lines(entry.place):
            return line
        raise InputError(f"{entry.place}: there is nothing in it")


def _token_lines(table: Place) -> Iterator[tuple[int, str, str]]:
    if not is_specifier(table):
        return read_keyed_lines(table)
    if (specifier := parse_rspecifier(str(table))).is_script:
        return ((number, *entry) for number, entry in enumerate(archives.read(str(table), _Tokens()), 1))
    return read_keyed_lines(specifier.place)


def read_tokens(table: Place) -> dict[str, list[str]]:
    """Read lines of `key token...`, such as spk2utt, from a read specifier or a plain name."""
    return {key: rest.split() for _, key, rest in _token_lines(table)}


def read_map(table: Place) -> dict[str, str]:
    """Read lines of `key token`, such as utt2spk."""
    pairs = {}
    for number, key, rest in _token_lines(table):
        if len(rest.split()) != 1:
            raise InputError(
                f"{table}, line {number}: expected 2 fields, found {1 + len(rest.split())}; ids hold no blanks"
            )
        pairs[key] = rest
    return pairs


def write_token_lists(wspecifier: str) -> archives.Writer[Iterable[str]]:
    """Open a table of lines of `key token...`."""
    return archives.Writer(wspecifier, lambda tokens, _: f"{' '.join(tokens)}\n".encode())


def write_tokens(table: Place, rows: Mapping[str, str | Iterable[str]]) -> None:
    """Write a line for each key, sorted bytewise as Kaldi expects."""
    lists = ((key, [value] if isinstance(value := rows[key], str) else value) for key in sorted(rows))
    if not is_specifier(table):
        write_rows(table, ((key, " ".join(tokens)) for key, tokens in lists))
        return
    with write_token_lists(str(table)) as out:
        for key, tokens in lists:
            out.write(key, tokens)
