"""Checks and repairs for the audio files that libsndfile would read short, or not at all, without a word."""

import io
import re
import shutil
import struct
import tempfile

from twowire.errors import InputError
from twowire.io.places import BinaryFile

_STREAMED_SIZE = 0x7FFF0000  # a program that writes to a pipe puts this, or more, or zero, for the length
_MAX_OGG_PAGE = 65307


def prepare(file: BinaryFile, slack: int) -> BinaryFile:
    """Return `file`, or a copy that libsndfile can read. A WAV file may be up to `slack` bytes short."""
    size = file.seek(0, io.SEEK_END)
    if not size:
        raise InputError("the file is empty")
    file.seek(0)
    magic = file.read(4)
    if magic == b"RIFF":
        file = _prepare_wav(file, size, slack)
    elif magic == b"NIST":
        file = _prepare_sphere(file, size)
    elif magic == b"OggS":
        _check_ogg(file, size)
    file.seek(0)
    return file


def check_log(log: str) -> None:
    """For AIFF, AU and the like, libsndfile notes a short file only in its log."""
    for claimed, found in re.findall(r"(?:SSND|Data Size|riff|Riff size)\s*: (\d+) \(should be (\d+)\)", log):
        if int(found) < int(claimed) < _STREAMED_SIZE:
            raise _truncated(int(found), int(claimed))


def _truncated(found: int, claimed: int) -> InputError:
    return InputError(f"truncated: it holds {found} of the {claimed} bytes of audio that its header promises")


def _prepare_wav(file: BinaryFile, size: int, slack: int) -> BinaryFile:
    start = 12
    while True:
        file.seek(start)
        if len(header := file.read(8)) < 8:
            raise InputError("truncated: the WAV header is incomplete")
        name, length = struct.unpack("<4sI", header)
        start += 8
        if name == b"data":
            break
        start += length + length % 2
    if size - start + slack < length < _STREAMED_SIZE:
        raise _truncated(size - start, length)
    if length:
        return file
    copy = tempfile.TemporaryFile()  # noqa: SIM115
    file.seek(0)
    shutil.copyfileobj(file, copy)
    for position, value in ((4, size - 8), (start - 4, size - start)):
        copy.seek(position)
        copy.write(struct.pack("<I", min(value, 0xFFFFFFFF)))
    return copy


def _prepare_sphere(file: BinaryFile, size: int) -> BinaryFile:
    import desphere

    file.seek(0)
    data = file.read()
    if b"sample_count" not in data[:1024]:  # written to a pipe
        return file
    try:
        header = desphere.SphereHeader.parse(data)
        if "shorten" not in header.sample_coding:
            if size - header.header_size < header.expected_data_bytes:
                raise _truncated(size - header.header_size, header.expected_data_bytes)
            return file
        wave = desphere.transcode_bytes(data)
    except desphere.DesphereError as error:
        raise InputError(f"unreadable SPHERE file: {error}") from error
    if len(wave) < 2 * header.sample_count * header.channel_count:
        raise _truncated(len(wave), 2 * header.sample_count * header.channel_count)
    return io.BytesIO(wave)


def _check_ogg(file: BinaryFile, size: int) -> None:
    """The last page must be whole, and must be marked as the end of the stream."""
    file.seek(max(size - 2 * _MAX_OGG_PAGE, 0))
    tail = file.read()
    page = tail[max(tail.rfind(b"OggS\0"), 0) :]
    if len(page) < 27 or not page[5] & 4 or len(page) < 27 + page[26] + sum(page[27 : 27 + page[26]]):
        raise InputError("truncated: the Ogg stream has no last page")
