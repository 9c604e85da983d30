"""The calls of a data directory: where each one's audio is, and what is already known about who speaks in it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache, partial
from os import PathLike, fspath
from pathlib import Path
from typing import Annotated

import numpy as np

from twowire.diarization.diarizer import SPEAKER_LIMIT
from twowire.diarization.repeats import Stretches
from twowire.errors import InputError
from twowire.features.resample import TELEPHONE_RATE
from twowire.io import journal
from twowire.io.audio import ALL_CHANNELS, EACH_CHANNEL, Audio, Rate, from_blocks, headerless, read_recording
from twowire.io.audio.decoders import Block
from twowire.io.kaldi import datadir
from twowire.io.kaldi.rttm import read_rttm
from twowire.io.kaldi.segments import TO_THE_END, Segment, read_segments
from twowire.io.kaldi.specifiers import split_selection
from twowire.io.places import Place, is_command, split_offset
from twowire.io.text import Only, parse_number, read_keyed_lines
from twowire.turns import Turn
from twowire.types import Array

MAX_OVERSHOOT = 0.5  # seconds by which a segment may end late
CHANNEL_HELP = "channel to use, from 0; -1 sums them all; auto keeps them apart if each has its own speaker"
RECORDED_HELP = "table of `call start end start end...`: seconds of greetings and music, which are left out"


@dataclass(frozen=True)
class SourceOptions:
    summed: Annotated[bool, "false: each utterance is one speaker, and nothing is diarized"] = True
    rttm: Annotated[str, "reference turns, to use instead of diarizing"] = ""
    num_speakers: Annotated[int, "speakers in every call; 0 takes them from reco2num_spk, or counts them"] = 0
    channel: Annotated[str, CHANNEL_HELP] = "auto"
    recorded: Annotated[str, RECORDED_HELP] = ""


@dataclass(frozen=True)
class Hints:
    """All that affects a call's analysis, besides its audio and the system."""

    channel: int = EACH_CHANNEL
    summed: bool = True
    num_speakers: int | None = None
    regions: list[list[float]] | None = None  # the only stretches of seconds to analyse
    turns: list[Turn] | None = None  # to use instead of diarizing
    start: float = 0.0
    end: float = TO_THE_END
    recorded: Stretches = ()  # seconds that are repeated recordings, and are left out


@dataclass(frozen=True)
class Source:
    """One call. Unless it is summed it may be a segment, whose turns keep the times of its `recording`.

    Its audio is at `place`, unless its `blocks` of samples are given.
    """

    name: str
    recording: str
    place: Place
    hints: Hints
    blocks: Sequence[Block] = field(default=(), repr=False, compare=False)

    @classmethod
    def of_file(cls, path: str | PathLike[str], hints: Hints = Hints()) -> "Source":
        return cls(fspath(path), fspath(path), Path(path), hints)

    def read(self, rate: Rate) -> Audio:
        """Return all of its recording."""
        if self.blocks:
            return from_blocks(self.blocks, rate, self.hints.channel)
        return read_recording(self.place, rate, self.hints.channel)

    def files(self) -> tuple[list[str], str] | None:
        """Return the files that hold the audio and what picks it out of them; None for a command that names none."""
        place, selection = split_selection(str(self.place))
        if not is_command(place):
            path, offset = split_offset(place)
            return [str(path)], f"{offset} {selection} {headerless.format_of(path)}"
        files = journal.inputs_of(place)
        return (files, str(self.place)) if files else None


def parse_channel(channel: int | str) -> int:
    """Return what `read_recording` takes, given a channel as users name it."""
    if channel == "auto":
        return EACH_CHANNEL
    if str(channel) != str(ALL_CHANNELS) and not str(channel).isdecimal():
        raise InputError(f"the channel must be auto, -1 or a number from 0, not '{channel}'")
    return int(channel)


def list_sources(folder: Path, options: SourceOptions) -> list[Source]:
    """Return the calls in order of name. In summed calls, segments only say where to listen."""
    channel = parse_channel(options.channel)
    data = datadir.read(folder, leave=datadir.FEATURE_TABLES)
    places = data.tables["wav.scp"]
    segments = read_segments(folder / "segments") if "segments" in data.tables else {}
    if unknown := {segment.recording for segment in segments.values()} - places.keys():
        raise InputError(f"{folder}/segments: the recording {min(unknown)} is not in wav.scp")
    if not options.summed:
        segments = segments or {key: Segment(key, 0, TO_THE_END) for key in places}
        return [
            Source(key, name, places[name], Hints(channel if n is None else n, False, start=start, end=end))
            for key, (name, start, end, n) in sorted(segments.items())
        ]
    if any(segment.channel is not None for segment in segments.values()):
        raise InputError(f"{folder}/segments: segments that name a channel are single speakers; use --summed false")
    counts = read_speaker_counts(folder / "reco2num_spk") if "reco2num_spk" in data.tables else {}
    regions: dict[str, list[list[float]]] = {}
    for name, start, end, _ in segments.values():
        regions.setdefault(name, []).append([start, np.inf if end == TO_THE_END else end])
    if not segments and "reco2regions" in data.tables:
        regions = {key: spans.tolist() for key, spans in read_regions(folder / "reco2regions").items()}
    turns = read_rttm(Path(options.rttm), channel) if options.rttm else None
    recorded = read_stretches(Path(options.recorded)) if options.recorded else {}

    def hints(key: str) -> Hints:
        own = None if turns is None else turns.get(key, [])
        count = options.num_speakers or counts.get(key)
        return Hints(channel, True, count, regions.get(key), own, recorded=recorded.get(key, ()))

    return [Source(key, key, places[key], hints(key)) for key in sorted(data.keys("recording"))]


def share_of(sources: list[Source], job: int, num_jobs: int) -> Iterator[Source]:
    """Deal out whole recordings in turn, so that new calls, which often sort together, reach every job."""
    if not 1 <= job <= num_jobs:
        raise InputError("--job must lie between 1 and --num-jobs")
    own = set(sorted({source.recording for source in sources})[job - 1 :: num_jobs])
    return (source for source in sorted(sources, key=lambda source: source.recording) if source.recording in own)


def useful_rate(wanted: int, own: int) -> int:
    """Return the `wanted` sample rate, or 8 kHz if the audio's `own` rate is no higher than that."""
    return min(wanted, TELEPHONE_RATE) if own <= TELEPHONE_RATE else wanted


def source_reader(rate: int) -> Callable[[Source], Audio]:
    """Return a function from a call to its audio at a useful rate."""
    decode = lru_cache(maxsize=1)(read_recording)  # neighbouring segments share a recording
    rate_for = partial(useful_rate, rate)

    def read(source: Source) -> Audio:
        if source.blocks:
            return source.read(rate_for)
        start, end = source.hints.start, source.hints.end
        audio = decode(source.place, rate_for, source.hints.channel)
        if end > (duration := len(audio.samples) / audio.rate) + MAX_OVERSHOOT:
            raise InputError(f"it ends at {end:g} s, but {source.recording} lasts {duration:g} s")
        stop = None if end == TO_THE_END else round(end * audio.rate)
        return audio._replace(samples=audio.samples[round(start * audio.rate) : stop])

    return read


def read_speaker_counts(place: Place) -> dict[str, int]:
    """Read reco2num_spk."""
    counts = {}
    for number, key, count in read_keyed_lines(place):
        if count not in map(str, range(1, SPEAKER_LIMIT + 1)):
            raise InputError(f"{place}, line {number}: expected 1 to {SPEAKER_LIMIT} speakers, found '{count}'")
        counts[key] = int(count)
    return counts


def read_regions(place: Place, only: Only | None = None) -> dict[str, Array]:
    """Read lines of `recording start end start end...` as seconds (regions, 2). An end may be TO_THE_END."""
    regions = {}
    for number, key, rest in read_keyed_lines(place, only=only):
        times = np.array([parse_number(word, place, number) for word in rest.split()])
        times[1::2][times[1::2] == TO_THE_END] = np.inf
        if len(times) % 2 or not np.all((times[::2] >= 0) & (times[::2] <= times[1::2])):
            raise InputError(f"{place}, line {number}: expected pairs of a start and a later end, in seconds")
        regions[key] = times.reshape(-1, 2)
    return regions


def read_stretches(place: Place, only: Only | None = None) -> dict[str, Stretches]:
    return {key: tuple(map(tuple, regions.tolist())) for key, regions in read_regions(place, only).items()}


def format_regions(regions: Iterable[tuple[float, float]]) -> str:
    return " ".join(f"{start:.2f} {end:.2f}" for start, end in regions)
