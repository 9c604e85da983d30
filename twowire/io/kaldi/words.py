"""Columns of a text table as arrays of bytes, split and looked up without making a string of each word."""

import re
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from twowire.io.kaldi.ids import known_as
from twowire.types import Array

LONGEST = 1000  # letters of a word; every word of a column takes the room of the longest
_BLANKS = np.array([chr(code).isspace() for code in range(ord(" ") + 1)])


def encode(words: Iterable[str]) -> Array:
    """Return words as an array of byte strings."""
    return np.array([word.encode() for word in words], bytes)


def decode(words: Array) -> list[str]:
    return [word.decode() for word in words.tolist()]


def split_columns(text: str, wanted: Iterable[int]) -> list[Array] | None:
    """Split whole lines at blanks, if all have the same number of words and no odd characters.

    Return the `wanted` columns, counted from 0. Beyond the end of the lines, the words are empty.
    """
    if not text.endswith("\n") or (not text.isascii() and re.search(r"[^\S\0-\x7f]|[\ud800-\udfff\ufeff]", text)):
        return None
    data = text.encode()
    codes = np.frombuffer(data, np.uint8)
    ends = np.flatnonzero(codes <= ord(" "))
    blanks, starts = codes.take(ends), np.concatenate([[0], ends[:-1] + 1])
    line_ends = ends.compress(blanks == ord("\n"))
    if not (real := starts < ends).all():
        starts, ends = starts[real], ends[real]
    count, spare = divmod(len(ends), len(line_ends))
    if spare or not count or not _BLANKS.take(blanks).all():
        return None
    if (ends[count - 1 :: count] > line_ends).any() or (starts[count::count] < line_ends[:-1]).any():
        return None
    lengths = ends - starts
    if lengths.max() > LONGEST:
        return None
    empty = np.zeros(len(line_ends), "S1")
    return [_cut(data, starts[first::count], lengths[first::count]) if first < count else empty for first in wanted]


def _cut(data: bytes, starts: Array, lengths: Array) -> Array:
    """Return the words that begin at `starts` (n,), as byte strings."""
    width = int(lengths.max())
    letters = sliding_window_view(np.frombuffer(data + bytes(width), np.uint8), width)[starts]
    if lengths.min() < width:
        letters *= np.tri(width + 1, width, -1, np.uint8).take(lengths, axis=0)
    return letters.view(f"S{width}")[:, 0]


class Vocabulary(dict[bytes, int]):
    """Keys, numbered in their order. If it `grows`, a new name takes the next number."""

    def __init__(self, keys: Sequence[str] = (), grows: bool = False) -> None:
        super().__init__((key.encode(), number) for number, key in enumerate(keys))
        self._numbers, self._grows = {key: number for number, key in enumerate(keys)}, grows

    def __missing__(self, name: bytes) -> int:
        number = len(self) if self._grows else self._numbers.get(known_as(name.decode(), self._numbers), -1)
        return self.setdefault(name, number)

    def find(self, names: Array) -> Array:
        """Return the number (n,) of each name, or of the key of the file that it names, or -1."""
        is_new = np.ones(len(names), bool)  # lists are grouped, so one column mostly repeats the line above
        is_new[1:] = names[1:] != names[:-1]
        return np.fromiter(map(self.__getitem__, names.compress(is_new).tolist()), np.int32).take(is_new.cumsum() - 1)
