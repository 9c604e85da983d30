"""Segments, trials and scores, a line at a time."""

from collections.abc import Iterator
from typing import NamedTuple

from twowire.errors import InputError
from twowire.io.places import Place
from twowire.io.text import parse_number, read_keyed_lines, read_rows

TO_THE_END = -1.0
LABELS = {"target": True, "nontarget": False, "non-target": False}


class Segment(NamedTuple):
    """A stretch of a recording in seconds. `end` may be TO_THE_END."""

    recording: str
    start: float
    end: float
    channel: int | None = None


class Trial(NamedTuple):
    line: int
    model: str
    test: str
    is_target: bool | None


def read_segments(place: Place) -> dict[str, Segment]:
    """Read lines of `utterance recording start end [channel]`."""
    segments = {}
    for number, key, rest in read_keyed_lines(place):
        recording, *fields = rest.split()
        if len(fields) not in (2, 3) or not all(channel.isdecimal() for channel in fields[2:]):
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


def read_trials(place: Place) -> Iterator[Trial]:
    """Read lines of `model test [target|nontarget]`."""
    return (parse_trial(fields, place, number) for number, fields in read_rows(place))


def parse_trial(fields: list[str], place: Place, number: int) -> Trial:
    if len(fields) not in (2, 3):
        raise InputError(f"{place}, line {number}: expected `model test [target|nontarget]`, separated by spaces")
    label = LABELS.get(fields[2].lower()) if fields[2:] else None
    if fields[2:] and label is None:
        raise InputError(f"{place}, line {number}: '{fields[2]}' is neither target nor nontarget")
    return Trial(number, fields[0], fields[1], label)


def read_scores(place: Place) -> Iterator[tuple[str, str, float]]:
    """Read lines of `model test score`; further fields are ignored."""
    for number, fields in read_rows(place):
        if len(fields) < 3:
            raise InputError(f"{place}, line {number}: expected `model test score`, separated by spaces")
        yield fields[0], fields[1], parse_number(fields[2], place, number)
