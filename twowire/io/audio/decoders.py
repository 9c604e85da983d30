"""Blocks of samples from libsndfile, which is quick to load, and from FFmpeg, which knows every other format."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import groupby, islice
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from twowire.errors import InputError
from twowire.io.audio.containers import Part, window
from twowire.types import Array

if TYPE_CHECKING:
    import av
    from av.container import InputContainer

MAX_HOURS = 12

_BLOCK = 1 << 17  # samples, of all channels together; few enough for the cache
_FRAMES_IN_A_BLOCK = 128
_UNKNOWN_LENGTH = 1 << 62
_SUBTYPES = {
    **{f"s{bits}{order}": f"PCM_{bits}" for bits in (16, 24, 32) for order in ("le", "be")},
    "s8": "PCM_S8",
    "u8": "PCM_U8",
    "f32le": "FLOAT",
    "mulaw": "ULAW",
    "alaw": "ALAW",
    "vox": "VOX_ADPCM",
}
# Formats that hold their own sound. Playlists and the like (hls, concat, sdp, dash) are not among them.
_FORMATS = (
    "aac,ac3,act,aiff,amr,ape,asf,au,avi,avr,caf,dhav,dss,dts,dv,eac3,flac,flv,ilbc,ircam,loas,matroska,mov,mp3,mpc,mpc8,"
    "mpeg,mpegts,mxf,nut,ogg,oma,pvf,qcp,rm,shn,sox,tak,tta,voc,w64,wav,wtv,wv,xwma"
)
_PACKED = b"pk\3\4", b"pk\5\6", b"rar!", b"7z\xbc\xaf", b"\x1f\x8b", b"bzh", b"\xfd7zxz", b"(\xb5/\xfd"  # in lower case
_TIMED = {"mov", "matroska", "asf", "flv", "ogg", "flac"}  # they state their length, and the time of each packet
_TAGGED_LENGTH = re.compile(r"(\d+):(\d+):(\d+\.?\d*)")
_GAP_SECONDS = 0.2, 600  # a shorter gap between packets is rounding, and a longer one a new clock
_SMALL_BLOCK = 4096
_PAUSE_BYTES = 7  # AMR marks a pause with packets this small, which FFmpeg refuses
_TOLERANCE = 0.5  # seconds that may be lost unremarked: a tag in mid-file costs a frame or two


class Block(NamedTuple):
    """Samples (n, channels) from -1 to 1."""

    samples: Array
    rate: int


class BeyondLibsndfileError(InputError):
    """libsndfile cannot read this to its end, though FFmpeg may."""


def require_within_limit(seconds: float) -> None:
    if seconds > MAX_HOURS * 3600:
        raise InputError(f"longer than the limit of {MAX_HOURS} hours")


def suits_libsndfile(part: Part) -> bool:
    return part.raw.coding in _SUBTYPES if part.raw else part.simple


def libsndfile(part: Part) -> Iterator[Block]:
    import soundfile

    layout = {}
    if raw := part.raw:
        layout = {"format": "RAW", "subtype": _SUBTYPES[raw.coding], "samplerate": raw.rate, "channels": raw.channels}
        layout["endian"] = {"le": "LITTLE", "be": "BIG"}.get(raw.coding[-2:], "FILE")
    try:
        with soundfile.SoundFile(window(part.file), **layout) as sound:
            if sound.subtype.startswith("MPEG"):  # it would stop at its estimate of the length
                raise BeyondLibsndfileError("MP3")
            promised = sound.frames if sound.frames < _UNKNOWN_LENGTH else round(part.promised * sound.samplerate)
            found = 0
            require_within_limit(promised / sound.samplerate)
            sound._info.seekable = False  # or soundfile would seek after each block, which fails in FLAC
            size = min(_BLOCK // sound.channels, (promised or _BLOCK) + _SMALL_BLOCK)
            # If it converted to float itself, libsndfile would call back into Python for every 8 kB.
            dtype = "int16" if sound.subtype == "PCM_16" else "float32"
            while len(samples := sound.read(size, dtype=dtype, always_2d=True)):
                found += len(samples)
                yield Block(samples * np.float32(2**-15) if dtype == "int16" else samples, sound.samplerate)
    except soundfile.LibsndfileError as error:
        raise BeyondLibsndfileError(error.error_string) from error
    if found < promised:
        raise BeyondLibsndfileError("it stopped early")


def count_tracks(part: Part) -> int:
    """Return how many sound tracks FFmpeg finds and can decode: at least one."""
    with _open(part) as container:
        return len(_tracks(container))


def ffmpeg(part: Part, track: int) -> Iterator[Block]:
    with _open(part) as container:
        frames = _frames(container, _tracks(container)[track], part)
        for (rate, _), alike in groupby(frames, lambda frame: (frame.rate, frame.samples.shape[1])):
            while batch := [frame.samples for frame in islice(alike, _FRAMES_IN_A_BLOCK)]:
                yield Block(np.concatenate(batch), rate)


def open_container(file: Any, kind: str | None, options: dict[str, str]) -> "InputContainer":
    """Open a file object with FFmpeg, whatever the encoding of its tags. PyAV 18 must be told to allow any."""
    import av

    lenient: dict[str, Any] = {"metadata_errors": "replace"} if av.__version__.startswith("18.") else {}
    return av.open(file, "r", kind, container_options=options, **lenient)


@contextmanager
def _open(part: Part) -> Iterator["InputContainer"]:
    import av

    options = {"protocol_whitelist": "none", "format_whitelist": part.raw.coding if part.raw else _FORMATS}
    if part.raw:
        if part.raw.channels > 1:
            raise InputError(f"headerless {part.raw.coding} has one channel")
        options |= part.raw.ffmpeg_options
    try:
        container = open_container(window(part.file), part.raw and part.raw.coding, options)
    except (av.FFmpegError, ValueError) as error:
        raise InputError(f"cannot be decoded as audio: {_diagnose(part)}") from error
    with container:
        yield container


def _diagnose(part: Part) -> str:
    head = window(part.file).read(64).removeprefix(b"\xef\xbb\xbf").lower()
    if head[4:8] == b"ftyp" and not head[8:].startswith((b"hei", b"mif", b"avif")):
        return "an MP4 file without its index, as when a recorder stops before it has finished"
    if head.startswith(_PACKED):
        return "a zip or other compressed archive; unpack it, and give the files in it"
    if b"#!silk" in head[:8]:
        return "a SILK voice note, as WeChat saves them; convert it to WAV first, with a SILK decoder"
    if head.startswith((b"#extm3u", b"[playlist]", b"ffconcat", b"<asx", b"[reference]", b"v=0")):
        return "a playlist, whose entries are not opened"
    return "its header is damaged or incomplete" if part.simple else "its content is in no known sound format"


def _tracks(container: "InputContainer") -> list["av.AudioStream"]:
    if tracks := [stream for stream in container.streams.audio if stream.codec_context is not None]:
        return tracks
    cause = "its coding is unknown" if container.streams.audio else "it has no sound track"
    raise InputError(f"cannot be decoded as audio: {cause}")


def _frames(container: "InputContainer", stream: "av.AudioStream", part: Part) -> Iterator[Block]:
    """Yield each frame, and silence for those left out or spoilt, so that times are those that a player shows."""
    import av

    kind = container.format.name.partition(",")[0]
    timed, promised = kind in _TIMED, part.promised or _promised_seconds(container, stream, kind)
    require_within_limit(promised)
    last, clock, gap = None, 0.0, 0.0
    heard, good_bytes, bad_bytes, bad_within, ends_badly = 0.0, 0, 0, 0, False
    for packet in _packets(container, stream, part):
        try:
            frames = stream.codec_context.decode(packet)
        except av.FFmpegError:
            if packet:
                gap += min(float((packet.duration or 0) * (packet.time_base or 0)), 1.0)
                ends_badly = packet.size > _PAUSE_BYTES
                bad_bytes += packet.size * ends_badly
            continue
        if packet:
            good_bytes, bad_within, ends_badly = good_bytes + packet.size, bad_bytes, packet.is_corrupt
        for frame in frames:
            time = frame.time if timed and frame.time is not None else clock + gap
            if last and _GAP_SECONDS[0] < time - clock < _GAP_SECONDS[1]:
                gap = time - clock
                part.is_damaged |= kind in ("ogg", "flac")  # these leave out no pauses
            last = Block(to_array(frame), frame.sample_rate)
            yield from _silence(last, gap)
            yield last
            seconds = frame.samples / frame.sample_rate
            heard, clock, gap = heard + seconds, time + seconds, 0.0
    if bad_bytes > good_bytes and heard < 1 and not part.is_cut_short:
        raise InputError("cannot be decoded as audio: it is damaged or encrypted, or only looks like sound")
    if last:
        yield from _silence(last, gap)
    # Where the stated length is reached, and in formats with no strict frames, a bad end may be just a tag.
    ends_badly = ends_badly and (kind in ("mov", "aac", "amr", "avi") or (timed and not promised))
    part.is_cut_short |= ends_badly or clock + gap < promised - _TOLERANCE
    part.is_damaged |= heard * bad_within > _TOLERANCE * good_bytes


def _silence(like: Block, seconds: float) -> Iterator[Block]:
    for left in range(round(seconds * like.rate), 0, -_SMALL_BLOCK):
        yield Block(np.zeros((min(left, _SMALL_BLOCK), like.samples.shape[1]), np.float32), like.rate)


def _packets(container: "InputContainer", stream: "av.AudioStream", part: Part) -> Iterator["av.Packet[Any] | None"]:
    """Yield as many as can be found, and then None, which flushes a decoder."""
    import av

    try:
        with suppress(IndexError):  # raised at the very end, if a stream appeared on the way
            yield from (packet for packet in container.demux(stream) if packet.size)
    except av.FFmpegError:
        part.is_cut_short = True
    yield None


def _promised_seconds(container: "InputContainer", stream: "av.AudioStream", kind: str) -> float:
    """Return the length that the header states, or 0 where FFmpeg could only estimate it."""
    if kind not in (*_TIMED, "ape", "wv", "tta"):
        return 0.0
    alone = len(container.streams) == 1
    if stream.duration and stream.time_base and (alone or kind != "asf"):
        return float(stream.duration * stream.time_base)
    if tagged := _TAGGED_LENGTH.fullmatch(stream.metadata.get("DURATION", "")):
        return 3600 * int(tagged[1]) + 60 * int(tagged[2]) + float(tagged[3])
    return (container.duration or 0) / 1e6 if alone else 0.0  # a picture may outlast the sound


def to_array(frame: "av.AudioFrame") -> Array:
    if not frame.sample_rate or (frame.format.bits > 32 and frame.format.name.startswith("s")):
        raise InputError(f"cannot be decoded as audio: {frame.format.name} samples at {frame.sample_rate} Hz")
    values = frame.to_ndarray()
    values = values.T if frame.format.is_planar else values.reshape(frame.samples, -1)
    if values.dtype.kind == "f":
        return values.astype(np.float32)
    full_scale = np.float32(1 << 8 * values.itemsize - 1)
    return values.astype(np.float32) / full_scale - (values.dtype.kind == "u")
