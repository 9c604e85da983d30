"""Kaldi's `segments` file."""

from typing import NamedTuple

from twowire.errors import InputError
from twowire.io.places import Place
from twowire.io.text import parse_number, read_keyed_lines

TO_THE_END = -1.0


class Segment(NamedTuple):
    """A stretch of a recording in seconds. `end` may be TO_THE_END."""

    recording: str
    start: float
    end: float
    channel: int | None = None


def read_segments(place: Place) -> dict[str, Segment]:
    """Read lines of `utterance recording start end [channel]`."""
    segments = {}
    for number, key, rest in read_keyed_lines(place, columns=("utt", "reco", "start", "end", "channel")):
        recording, *fields = rest.split()
        if len(fields) not in (2, 3) or not all(channel.isdecimal() and len(channel) < 5 for channel in fields[2:]):
            raise InputError(f"{place}, line {number}: expected `utterance recording start end [channel]`")
        start, end = (parse_number(field, place, number) for field in fields[:2])
        if start < 0 or (end < start and end != TO_THE_END):
            raise InputError(f"{place}, line {number}: a segment cannot run from {start:g} to {end:g}")
        segments[key] = Segment(recording, start, end, *map(int, fields[2:]))
    return segments


def format_segment(segment: Segment) -> str:
    """Return what follows the key on a line of a segments file."""
    channel = "" if segment.channel is None else f" {segment.channel}"
    return f"{segment.recording} {segment.start:.10g} {segment.end:.10g}{channel}"
