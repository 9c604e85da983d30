"""Audio that arrives as it is spoken."""

import io
import struct
from collections.abc import Iterator

from twowire.errors import InputError
from twowire.io.audio import headerless
from twowire.io.audio.decoders import Block, open_container, to_array
from twowire.io.places import BinaryFile

_WAV = b"RIFF", b"RF64"
_PLAIN, _PCM = 1, {8: "u8", 16: "s16le", 24: "s24le", 32: "s32le"}
_LONGEST_HEADER = 1 << 24


class _Pipe:
    """A stream whose `head` was read already. It gives whatever has arrived, without waiting for all that is asked."""

    def __init__(self, head: bytes, rest: BinaryFile) -> None:
        self._head, self._read = io.BytesIO(head), getattr(rest, "read1", rest.read)

    def read(self, size: int) -> bytes:
        return self._head.read(size) or self._read(size)


def read_stream(stream: BinaryFile, raw_format: str = "") -> Iterator[Block]:
    """Yield the samples of a WAV stream, whatever length its header states, or else of one with a `raw_format`."""
    import av

    if not (head := stream.read(4)):
        raise InputError("holds no samples")
    if head in _WAV:
        head, raw = _read_header(head, stream)
    elif raw_format:
        raw = headerless.parse(raw_format)
    else:
        raise InputError("not WAV; if it has no header, give its coding and rate, as in --raw-format mulaw:8000")
    kind, options = (raw.coding, raw.ffmpeg_options) if raw else ("wav", {"ignore_length": "1", "max_size": "1024"})
    options |= {"probesize": "32", "analyzeduration": "1"}  # or FFmpeg would listen for seconds before it began
    has_any = False
    try:
        with open_container(_Pipe(head, stream), kind, options) as container:
            for frame in container.decode(audio=0):
                has_any = True
                yield Block(to_array(frame), frame.sample_rate)
    except (av.FFmpegError, ValueError) as error:
        if not has_any or stream.read(1):  # otherwise it only ended in the middle of a sample
            raise InputError(f"cannot be decoded as a stream of {kind} audio") from error


def _read_header(head: bytes, stream: BinaryFile) -> tuple[bytes, headerless.Raw | None]:
    """Return a WAV header; or, if plain PCM follows it, only the coding.

    Given such a header, FFmpeg would first read four seconds, to see whether they are Dolby in disguise.
    """
    head, raw = head + stream.read(8), None
    while len(chunk := stream.read(8)) == 8 and chunk[:4] != b"data":
        size = int.from_bytes(chunk[4:], "little")
        if len(head) + size > _LONGEST_HEADER:
            raise InputError("cannot be decoded as a stream of wav audio")
        head += chunk + (body := stream.read(size + size % 2))
        if chunk[:4] == b"fmt " and len(body) >= 16:
            tag, channels, rate, _, _, bits = struct.unpack_from("<HHIIHH", body)
            if bits in _PCM and _PLAIN in (tag, int.from_bytes(body[24:26], "little")):
                raw = headerless.Raw(_PCM[bits], rate, channels)
    return (b"", raw) if raw else (head + chunk, None)
