"""Audio that arrives as it is spoken."""

import io
from collections.abc import Iterator

from twowire.errors import InputError
from twowire.io.audio import headerless
from twowire.io.audio.decoders import Block, open_container, to_array
from twowire.io.places import BinaryFile

_WAV = b"RIFF", b"RF64"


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
    kind, options = "wav", {"ignore_length": "1", "max_size": "1024"}
    if head not in _WAV:
        if not raw_format:
            raise InputError("not WAV; if it has no header, give its coding and rate, as in --raw-format mulaw:8000")
        raw = headerless.parse(raw_format)
        kind, options = raw.coding, raw.ffmpeg_options
    try:
        options |= {"probesize": "32", "analyzeduration": "1"}  # or FFmpeg would listen for seconds before it began
        with open_container(_Pipe(head, stream), kind, options) as container:
            for frame in container.decode(audio=0):
                yield Block(to_array(frame), frame.sample_rate)
    except (av.FFmpegError, ValueError) as error:
        raise InputError(f"cannot be decoded as a stream of {kind} audio") from error
