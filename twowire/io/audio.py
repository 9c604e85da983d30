"""Audio of any common format, as one channel of float32 samples on the 16-bit scale."""

import io
import shutil
import struct
import tempfile
from collections.abc import Iterator, Mapping
from itertools import tee
from operator import itemgetter
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from twowire.errors import InputError
from twowire.features.resample import resample
from twowire.io import archives, codec, containers
from twowire.io.places import BinaryFile, Place, is_command, open_input, open_output, split_offset
from twowire.io.specifiers import ScriptEntry, split_selection
from twowire.types import Array

if TYPE_CHECKING:
    import soundfile

ALL_CHANNELS = -1  # summed
EACH_CHANNEL = -2  # kept apart, as (n, channels)
FULL_SCALE = 32768
MAX_HOURS = 12
RATES = range(4000, 384001)
SUFFIXES = {".wav", ".flac", ".ogg", ".oga", ".opus", ".mp3", ".sph", ".aif", ".aiff", ".au", ".caf", ".w64"}

_BLOCK = 1 << 20
_UNKNOWN_LENGTH = 1 << 62
_PIPE_SLACK = 64  # bytes; sox estimates the length that it writes to a pipe


class Audio(NamedTuple):
    samples: Array
    rate: int
    note: str = ""  # what the listener should know, such as "cut short at 0:10"


class _Recordings(archives.Decoder[Audio]):
    """Decodes to `rate`, or to the file's own if that is None."""

    def __init__(self, rate: int | None, channel: int) -> None:
        self.rate, self.channel = rate, channel

    def from_stream(self, stream: BinaryFile) -> Audio:
        return _decode(_archived_wav(stream), self.rate, self.channel)

    def from_entry(self, entry: ScriptEntry) -> Audio:
        if entry.selection and not entry.selection.isdecimal():
            raise InputError(f"{entry.place}: [{entry.selection}] is not a channel number")
        return _load(entry.place, self.rate, int(entry.selection or self.channel))


def read_recording(place: Place, rate: int, channel: int = ALL_CHANNELS) -> Audio:
    """Read a file, `file[channel]` or `command |` at `rate`. With EACH_CHANNEL the samples are always (n, channels)."""
    place, selection = split_selection(place) if isinstance(place, str) else (place, "")
    audio = _load(place, rate, int(selection) if selection.isdecimal() else channel)
    return audio._replace(samples=audio.samples.reshape(len(audio.samples), -1)) if channel == EACH_CHANNEL else audio


def read_audio(place: Place, rate: int, channel: int = ALL_CHANNELS) -> Array:
    """Return only the samples of `read_recording`."""
    return read_recording(place, rate, channel).samples


def read_recordings(wav_rspecifier: str, rate: int, channel: int = ALL_CHANNELS) -> Iterator[tuple[str, Array]]:
    """Yield the key and samples of each recording in a wav.scp or an archive of WAV files."""
    return ((key, audio.samples) for key, audio in archives.read(wav_rspecifier, _Recordings(rate, channel)))


def lookup_recordings(wav_rspecifier: str, rate: int | None, channel: int = ALL_CHANNELS) -> Mapping[str, Audio]:
    return archives.Lookup(wav_rspecifier, _Recordings(rate, channel))


def encode_audio(samples: Array, rate: int, subtype: str = "PCM_16", container: str = "WAV") -> bytes:
    """Encode (samples,) or (samples, channels). Audio too loud for 16 bits is turned down, not clipped."""
    import soundfile

    peak = float(np.abs(samples).max(initial=0))
    if peak > FULL_SCALE:
        samples = samples * (FULL_SCALE / peak)
    buffer = io.BytesIO()
    integers = np.clip(np.rint(samples), -FULL_SCALE, FULL_SCALE - 1).astype(np.int16)
    soundfile.write(buffer, integers, rate, subtype, format=container)
    return buffer.getvalue()


def write_wav(place: Place, samples: Array, rate: int, subtype: str = "PCM_16") -> None:
    with open_output(place) as out:
        out.write(encode_audio(samples, rate, subtype))


def write_recordings(wav_wspecifier: str, subtype: str = "PCM_16") -> archives.Writer[Audio]:
    """Open an archive of WAV files."""
    return archives.Writer(wav_wspecifier, lambda audio, _: encode_audio(audio.samples, audio.rate, subtype))


def _archived_wav(stream: BinaryFile) -> BinaryFile:
    header = codec.read_exactly(stream, 8)
    magic, size = struct.unpack("<4sI", header)
    if magic != b"RIFF":
        raise InputError("not a WAV file; a list of audio files is read with scp:")
    return io.BytesIO(header + codec.read_exactly(stream, size))


def _load(place: Place, rate: int | None, channel: int) -> Audio:
    with archives.blame(place):
        if is_command(place) or place == "-" or Path(place).is_fifo():
            with tempfile.TemporaryFile() as spool:
                with open_input(place) as stream:
                    shutil.copyfileobj(stream, spool)
                return _decode(spool, rate, channel, _PIPE_SLACK)
        with open_input(place) as stream:
            return _decode(_archived_wav(stream) if split_offset(place)[1] else stream, rate, channel)


def _decode(file: BinaryFile, rate: int | None, channel: int, slack: int = 0) -> Audio:
    import soundfile

    try:
        with containers.prepare(file, slack) as prepared, soundfile.SoundFile(prepared) as sound:
            containers.check_log(sound.extra_info)
            if sound.samplerate not in RATES:
                raise InputError(f"a sample rate of {sound.samplerate} Hz is outside {RATES[0]} to {RATES[-1]}")
            if not EACH_CHANNEL <= channel < sound.channels:
                raise InputError(f"there is no channel {channel}: it has {sound.channels}, counted from 0")
            rate = rate or sound.samplerate
            copies = tee(_blocks(sound, channel), sound.channels if channel == EACH_CHANNEL else 1)
            columns = [resample(map(itemgetter(n), copy), sound.samplerate, rate) for n, copy in enumerate(copies)]
            samples = np.concatenate([np.stack(blocks, axis=1) for blocks in zip(*columns, strict=True)])
            return Audio(samples if channel == EACH_CHANNEL else samples[:, 0], rate)
    except soundfile.LibsndfileError as error:
        raise InputError(f"cannot be decoded as audio: {error.error_string}") from error


def _blocks(sound: "soundfile.SoundFile", channel: int) -> Iterator[Array]:
    claimed = sound.frames if sound.frames < _UNKNOWN_LENGTH else 0
    found = 0
    # Declared unseekable, so that soundfile does not seek after each block: that fails in streamed FLAC.
    sound._info.seekable = False
    while len(block := sound.read(min(_BLOCK, claimed or _BLOCK), dtype="float32", always_2d=True)):
        found += len(block)
        if max(claimed, found) > MAX_HOURS * 3600 * sound.samplerate:
            raise InputError(f"longer than the limit of {MAX_HOURS} hours")
        if not np.isfinite(block).all():
            raise InputError("holds NaN or infinity")
        if channel != EACH_CHANNEL:
            block = (sum(block.T[1:], block.T[0]) if channel == ALL_CHANNELS else block[:, channel])[:, None]
        yield block.T * np.float32(FULL_SCALE)
    # The length of an MP3 file without an index is an estimate.
    if found < claimed * (0.98 if sound.format == "MP3" else 1):
        raise InputError(f"truncated: it holds {found} of the {claimed} samples that its header promises")
    if not found:
        raise InputError("holds no samples")
