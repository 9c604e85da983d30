"""Faults that the decoders do not report: a recording that is cut short, or longer than its header says."""

import io
import re
import struct
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple, cast

from twowire.errors import InputError
from twowire.io.audio import headerless, sphere
from twowire.io.places import BinaryFile

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer

_STREAMED_SIZE = 0x7F000000  # a program that writes to a pipe puts this, or more, or zero, for the length
_SLACK = 64  # bytes; sox estimates the length that it writes to a pipe
_MAX_OGG_PAGE = 65307
_TAGS = (b"ID3", b"TAG", b"APETAGEX")


class _Chunks(NamedTuple):
    """A format made of chunks, each a name and a length in `layout`, of which the one named `sound` has the samples."""

    layout: str
    first: int = 12
    sound: bytes = b"data"
    alignment: int = 2
    own_size: int = 0  # of a chunk's header, where its length includes that


_CHUNKED = {
    b"RIFF": _Chunks("<4sI"),
    b"RF64": _Chunks("<4sI"),
    b"RIFX": _Chunks(">4sI"),
    b"FORM": _Chunks(">4sI", sound=b"SSND"),
    b"caff": _Chunks(">4sQ", first=8, alignment=1),
    b"riff": _Chunks("<4s12xQ", first=40, alignment=8, own_size=24),
}


@dataclass
class Part:
    """One recording in a file. libsndfile may try one that is `simple`. The decoders add the faults that they find."""

    file: BinaryFile
    simple: bool = False
    raw: headerless.Raw | None = None
    is_cut_short: bool = False
    is_damaged: bool = False
    promised: float = 0.0  # seconds, where the length has been taken out of the header


class _Window(io.RawIOBase):
    """A stretch of a file, with `patch` laid over the bytes at `patch_at`. It has no name for FFmpeg to go by."""

    def __init__(self, file: BinaryFile, start: int, stop: int, patch: bytes = b"", patch_at: int = 0) -> None:
        self._file, self._start, self._size, self._position = file, start, stop - start, 0
        self._patch, self._patch_at = patch, patch_at

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._position = min(max(offset + (0, self._position, self._size)[whence], 0), 1 << 62)
        return self._position

    def readinto(self, buffer: "WriteableBuffer") -> int:
        if self._position >= self._size:
            return 0
        view = memoryview(buffer).cast("B")
        self._file.seek(self._start + self._position)
        data = self._file.read(min(len(view), self._size - self._position))
        view[: len(data)] = data
        for place, byte in enumerate(self._patch, self._patch_at - self._position):
            if 0 <= place < len(data):
                view[place] = byte
        self._position += len(data)
        return len(data)


def window(file: BinaryFile, start: int = 0, stop: int | None = None, patch: bytes = b"", at: int = 0) -> BinaryFile:
    return cast(BinaryFile, _Window(file, start, size_of(file) if stop is None else stop, patch, at))


def require_content(file: BinaryFile) -> None:
    if not size_of(file):
        raise InputError("the file is empty")


def is_tag(file: BinaryFile) -> bool:
    return read_at(file, 0, 8).startswith(_TAGS)


def after_tag(file: BinaryFile, start: int) -> int:
    """Return the end of the ID3 tag at `start`, or `start` if there is none."""
    if not (head := read_at(file, start, 10)).startswith(b"ID3"):
        return start
    return min(start + 10 + sum(byte << 7 * n for n, byte in enumerate(head[:5:-1])), size_of(file))


def stated_end(file: BinaryFile) -> int:
    """Return the size that a WAV or AIFF file gives itself, or 0."""
    head = read_at(file, 0, 8)
    order = {b"RIFF": "<I", b"RIFX": ">I", b"FORM": ">I"}.get(head[:4])
    return 8 + struct.unpack(order, head[4:].ljust(4))[0] if order else 0


def inspect(file: BinaryFile) -> Part:
    """Find out whether a recording is cut short, and mend a header that stops short of its end."""
    file = window(file, after_tag(file, 0))
    magic = read_at(file, 0, 4)
    if magic in _CHUNKED:
        return _inspect_chunks(file, magic)
    if magic == b".snd":
        start, length = struct.unpack(">II", read_at(file, 4, 8).ljust(8))
        return Part(window(file, patch=b"\xff" * 4, at=8), True, is_cut_short=_lacks(size_of(file) - start, length))
    if magic == sphere.MAGIC[:4]:
        header = sphere.read_header(file)
        if header.shortened:
            return Part(sphere.unshorten(file, header), True)
        return Part(window(file, header.start), True, header.raw, header.is_cut_short)
    if magic == b"fLaC":  # libsndfile would stop at the stated length
        fields = int.from_bytes(read_at(file, 18, 8))
        rate, frames = fields >> 44, fields % (1 << 36)
        return Part(window(file, patch=(fields - frames).to_bytes(8), at=18), True, promised=frames / max(rate, 1))
    if magic == b"OggS":
        return Part(file, True, is_cut_short=not _ogg_has_end(file))
    return Part(file, is_cut_short=_is_short_mp3(file))


def size_of(file: BinaryFile) -> int:
    return file.seek(0, io.SEEK_END)


def read_at(file: BinaryFile, start: int, size: int) -> bytes:
    file.seek(start)
    return file.read(size)


def _lacks(found: int, promised: int) -> bool:
    return found + _SLACK < promised < _STREAMED_SIZE


def _walk(file: BinaryFile, form: _Chunks, place: int) -> Iterator[tuple[bytes, int, int]]:
    """Yield the name, start and length of each chunk from `place` on, until what follows is no chunk."""
    size, end = struct.calcsize(form.layout), size_of(file)
    while place + size <= end:
        place += form.alignment == 2 and read_at(file, place, 1) == b"\0"  # not every writer pads
        name, length = struct.unpack(form.layout, read_at(file, place, size).ljust(size))
        if not re.fullmatch(rb"[\w(\xa9][ -~]{3}", name):
            return
        length = max(length - form.own_size, 0)
        yield name, place + size, length
        place += size + length + (-length % 8 if form.alignment == 8 else 0)


def _inspect_chunks(file: BinaryFile, magic: bytes) -> Part:
    form, size = _CHUNKED[magic], size_of(file)
    start, length = next((chunk[1:] for chunk in _walk(file, form, form.first) if chunk[0] == form.sound), (0, 0))
    if not start:
        return Part(file, True)
    field = form.layout[0] + form.layout[-1]
    field_at = start - struct.calcsize(field)
    if magic == b"RF64":
        field, field_at = "<Q", 28
        length = int.from_bytes(read_at(file, field_at, 8), "little")
    held = size - start
    if length <= held and _only_notes_follow(file, form, start + length):
        return Part(file, True)
    largest = (1 << 8 * struct.calcsize(field)) - 1
    mended = window(file, patch=struct.pack(field, min(held + form.own_size, largest)), at=field_at)
    return Part(mended, held < largest, is_cut_short=_lacks(held, length))  # FFmpeg reads on past 4 GiB


def _only_notes_follow(file: BinaryFile, form: _Chunks, place: int) -> bool:
    """Whether the rest of a file is chunks and tags, not sound that was added after the header was last updated."""
    size, place = size_of(file), place + (-place % 8 if form.alignment == 8 else 0)
    for name, start, length in _walk(file, form, place):
        if name == form.sound or (start + length > size and name != b"LIST"):
            break
        place = start + length
    return place + _SLACK >= size or read_at(file, place, 9).removeprefix(b"\0").startswith(_TAGS)


def _is_short_mp3(file: BinaryFile) -> bool:
    """Go by the size in the index that most encoders put in the first frame. FFmpeg's length may be a mere estimate."""
    index = re.match(rb"\xff.{12,37}(?:Xing|Info)\0\0\0[\3\7\13\17]....(....)", read_at(file, 0, 64), re.DOTALL)
    return index is not None and _lacks(size_of(file), int.from_bytes(index[1]))


def ogg_page_end(file: BinaryFile, start: int) -> int:
    header = read_at(file, start, 27 + 255).ljust(27 + 255, b"\0")
    return start + 27 + header[26] + sum(header[27 : 27 + header[26]])


def _ogg_has_end(file: BinaryFile) -> bool:
    """The last page must be whole, and must be marked as the end of the stream."""
    size = size_of(file)
    start = max(size - 2 * _MAX_OGG_PAGE, 0)
    start += max(read_at(file, start, size - start).rfind(b"OggS\0"), 0)
    return ogg_page_end(file, start) <= size and bool(read_at(file, start + 5, 1)[0] & 4)
