"""Audio of any common format, as float32 samples on the 16-bit scale."""

import io
import os
import shutil
import struct
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import groupby, tee
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple

import numpy as np

from twowire.errors import InputError, blame
from twowire.features.resample import resample
from twowire.io.audio import containers, decoders, headerless, joins, spool
from twowire.io.audio.containers import Part
from twowire.io.audio.decoders import Block
from twowire.io.kaldi import archives, codec
from twowire.io.kaldi.specifiers import ScriptEntry, split_selection
from twowire.io.log import warn
from twowire.io.places import BinaryFile, Place, is_command, open_file, open_input, open_output, split_offset
from twowire.types import Array

ALL_CHANNELS = -1  # summed
EACH_CHANNEL = -2  # kept apart, as (n, channels)
FULL_SCALE = 32768
RATES = range(4000, 384001)

_MAX_NOTES = 3
_ENDINGS = headerless.ENDINGS | {
    *(".wav", ".flac", ".ogg", ".oga", ".opus", ".mp3", ".sph", ".aif", ".aiff", ".au", ".caf", ".w64"),
    *(".m4a", ".aac", ".wma", ".amr", ".mp4", ".webm", ".3gp", ".mka"),
}


Rate = int | Callable[[int], int] | None
"""The rate to read at: a number, a function of the file's own, or None for its own."""


class Audio(NamedTuple):
    samples: Array
    rate: int
    note: str = ""  # what the listener should know, such as "cut short at 0:10"
    own_rate: int = 0  # that the file gives, if it was read from one


class _Recordings(archives.Decoder[Audio]):
    """Decodes to `rate`, or to the file's own if that is None."""

    def __init__(self, rate: int | None, channel: int) -> None:
        self.rate, self.channel = rate, channel

    def from_stream(self, stream: BinaryFile) -> Audio:
        return _decode(_archived_wav(stream), self.rate, self.channel)

    def from_entry(self, entry: ScriptEntry) -> Audio:
        if entry.selection and not (entry.selection.isdecimal() and len(entry.selection) < 5):
            raise InputError(f"{entry.place}: [{entry.selection}] is not a channel number")
        return _load(entry.place, self.rate, int(entry.selection or self.channel))


def read_recording(place: Place, rate: Rate, channel: int = ALL_CHANNELS, raw_format: str = "") -> Audio:
    """Read a file, `file[channel]` or `command |` at `rate`. With EACH_CHANNEL the samples are always (n, channels).

    `raw_format` is the coding of a file with no header, if not the one that its name or the environment gives.
    """
    place, selection = split_selection(place) if isinstance(place, str) else (place, "")
    audio = _load(place, rate, int(selection) if selection.isdecimal() else channel, raw_format)
    return audio._replace(samples=audio.samples.reshape(len(audio.samples), -1)) if channel == EACH_CHANNEL else audio


def read_audio(place: Place, rate: int, channel: int = ALL_CHANNELS) -> Array:
    """Return only the samples of `read_recording`."""
    return read_recording(place, rate, channel).samples


def read_sounds(
    wav_rspecifier: str, rate: int | None = None, channel: int = ALL_CHANNELS
) -> Iterator[tuple[str, Audio]]:
    """Yield each recording in a wav.scp or an archive of WAV files, at `rate` or else at its own."""
    return archives.read(wav_rspecifier, _Recordings(rate, channel))


def read_recordings(wav_rspecifier: str, rate: int, channel: int = ALL_CHANNELS) -> Iterator[tuple[str, Array]]:
    """Yield only the keys and samples of `read_sounds`."""
    return ((key, audio.samples) for key, audio in read_sounds(wav_rspecifier, rate, channel))


def lookup_recordings(wav_rspecifier: str, rate: int | None, channel: int = ALL_CHANNELS) -> Mapping[str, Audio]:
    return archives.Lookup(wav_rspecifier, _Recordings(rate, channel))


def is_named_as_audio(path: Path) -> bool:
    return path.suffix.lower() in _ENDINGS


def probe(path: Path) -> None:
    """Raise an InputError unless a file opens as sound."""
    with open_file(path) as file:
        containers.require_content(file)
        if not joins.has_header(file):
            decoders.count_tracks(containers.inspect(file))


def from_blocks(blocks: Iterable[Block], rate: Rate, channel: int) -> Audio:
    """Mix and resample a block at a time, so that memory follows the length at `rate`, whatever the file's."""
    pieces: list[Array] = []
    for (own_rate, count), alike in groupby(blocks, lambda block: (block.rate, block.samples.shape[1])):
        if own_rate not in RATES:
            raise InputError(f"a sample rate of {own_rate} Hz is outside {RATES[0]} to {RATES[-1]}")
        if not pieces:
            _require_channel(channel, count)
        rate = rate(own_rate) if callable(rate) else rate or own_rate
        rows = tee((_mix(block.samples, channel) for block in alike), count if channel == EACH_CHANNEL else 1)
        columns = [resample(map(itemgetter(number), row), own_rate, rate) for number, row in enumerate(rows)]
        pieces.append(spool.gather(_side_by_side(columns, rate, sum(map(len, pieces))), len(columns)))
    if not isinstance(rate, int) or not any(map(len, pieces)):
        raise InputError("holds no samples")
    return Audio(_join(pieces, channel), rate, own_rate=own_rate)


def _side_by_side(columns: list[Iterator[Array]], rate: int, length: int) -> Iterator[Array]:
    """Yield blocks (n, channels), which follow `length` samples, for as long as the limit on a recording allows."""
    for each in zip(*columns, strict=True):
        decoders.require_within_limit((length := length + len(each[0])) / rate)
        yield np.stack(each, axis=1, dtype=np.float32)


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


def write_blocks(file: BinaryFile, blocks: Iterable[Array], rate: int, subtype: str) -> None:
    """Write blocks (n,), which fit in 16 bits, as one WAV file."""
    import soundfile

    with soundfile.SoundFile(buffer := io.BytesIO(), "w", rate, 1, subtype, format="WAV") as sound:
        for block in blocks:
            sound.write(np.rint(block).astype(np.int16))
    file.write(buffer.getbuffer())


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


def _load(place: Place, rate: Rate, channel: int, raw_format: str = "") -> Audio:
    with blame(place):
        if is_command(place) or place == "-" or _is_pipe(place):
            with tempfile.TemporaryFile() as spool:
                with open_input(place) as stream:
                    shutil.copyfileobj(stream, spool)
                audio = _decode(spool, rate, channel)
        elif split_offset(place)[1]:
            with open_input(place) as stream:
                audio = _decode(_archived_wav(stream), rate, channel)
        else:
            with open_input(place) as stream:
                archives.refuse_archive(stream, b"RIFF")
                audio = _decode(stream, rate, channel, raw_format or headerless.format_of(place))
    if audio.note:
        warn(f"{place}: {audio.note}")
    return audio


def _is_pipe(place: Place) -> bool:
    return os.path.exists(place) and Path(place).is_fifo()


def _decode(file: BinaryFile, rate: Rate, channel: int, raw_format: str = "") -> Audio:
    """Decode each recording in a file as far as it goes. One of several that cannot be decoded is only noted."""
    pieces: list[Array] = []
    notes: dict[str, None] = {}
    errors: list[InputError] = []
    recordings, seconds = joins.split(file), 0.0
    raw = headerless.parse(raw_format) if raw_format and not joins.has_header(file) else None
    for recording in recordings:
        try:
            part = Part(recording, raw=raw) if raw else containers.inspect(recording)
            samples, rate, _, own_rate = _decode_part(part, rate, channel)
        except InputError as error:
            errors.append(error)
            if not containers.is_tag(recording):
                notes[f"a part at {_clock(seconds)} is left out: {error}"] = None
            continue
        pieces.append(samples.reshape(len(samples), -1))
        decoders.require_within_limit(seconds := seconds + len(samples) / rate)
        if part.is_cut_short:
            notes[f"cut short at {_clock(seconds)}"] = None
        elif part.is_damaged:
            notes["damaged in places"] = None
    if not isinstance(rate, int) or not pieces:
        raise errors[-1]
    return Audio(_join(pieces, channel), rate, "; ".join([*notes][:_MAX_NOTES]), own_rate)


def _decode_part(part: Part, rate: Rate, channel: int) -> Audio:
    if decoders.suits_libsndfile(part):
        with suppress(decoders.BeyondLibsndfileError):
            return from_blocks(decoders.libsndfile(part), rate, channel)
    if (count := decoders.count_tracks(part)) == 1:
        return from_blocks(decoders.ffmpeg(part, 0), rate, channel)
    # Some recorders give each speaker a track. Each track counts as one channel.
    _require_channel(channel, count)
    tracks = []
    for number in range(count) if channel < 0 else [channel]:
        samples, found_rate, _, own_rate = from_blocks(decoders.ffmpeg(part, number), rate, ALL_CHANNELS)
        tracks.append(samples)
        rate = found_rate
    together = np.stack([np.pad(track, (0, max(map(len, tracks)) - len(track))) for track in tracks], axis=1)
    return Audio(together if channel == EACH_CHANNEL else together.sum(axis=1), found_rate, own_rate=own_rate)


def _require_channel(channel: int, count: int) -> None:
    if not EACH_CHANNEL <= channel < count:
        raise InputError(f"there is no channel {channel}: it has {count}, counted from 0")


def _mix(samples: Array, channel: int) -> Array:
    """Return the channels to be heard as rows, on the 16-bit scale."""
    rows = samples.T
    with np.errstate(all="ignore"):
        if channel != EACH_CHANNEL:
            rows = (sum(rows[1:], rows[0]) if channel == ALL_CHANNELS else rows[min(channel, len(rows) - 1)])[None]
        rows = rows * np.float32(FULL_SCALE)
    if not np.isfinite(rows).all():
        raise InputError("holds NaN or infinity")
    return rows


def _join(pieces: list[Array], channel: int) -> Array:
    """Join arrays (n, channels) end to end. If the channels change on the way, they are summed."""
    if len({piece.shape[1] for piece in pieces}) > 1:
        pieces = [piece.sum(axis=1, keepdims=True) for piece in pieces]
    samples = np.concatenate(pieces) if pieces[1:] else pieces[0]
    return samples if channel == EACH_CHANNEL else samples[:, 0]


def _clock(seconds: float) -> str:
    minutes, rest = divmod(int(seconds), 60)
    return f"{minutes // 60}:{minutes % 60:02d}:{rest:02d}" if minutes >= 60 else f"{minutes}:{rest:02d}"
