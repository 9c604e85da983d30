"""NIST's RTTM: who spoke when."""

import re
from collections import Counter, defaultdict
from collections.abc import Container, Iterable

from twowire.errors import InputError
from twowire.io.places import Place
from twowire.io.text import Only, parse_number, read_rows
from twowire.turns import Turn

_OTHER_TYPES = {
    *("SPKR-INFO", "SEGMENT", "NOSCORE", "NO_RT_METADATA", "LEXEME", "NON-LEX", "NON-SPEECH"),
    *("FILLER", "EDIT", "IP", "END-OF-SU", "SU", "CB", "A/P"),
}
_LETTERS = {"A": 1, "B": 2}
_CONFIDENCE = re.compile(r"<NA>|NA|[01]|-?\d*\.\d*(E[-+]?\d+)?|\dE-\d+")

Channels = dict[int, list[Turn]]  # by the number that the file gives each channel


def read_rttm(place: Place, channel: int = -1, only: Container[str] | None = None) -> dict[str, list[Turn]]:
    """Return each recording's turns in time order, with a speaker's nested or overlapping turns merged.

    Where a recording has turns on several channels, `channel`, counted from 0, picks one; a negative one takes all.
    With `only`, other recordings are passed over.
    """
    return {
        recording: join_channels(own) if channel < 0 or len(own) == 1 else own.get(channel + first_channel(own), [])
        for recording, own in read_channels(place, only).items()
    }


def first_channel(channels: Channels) -> int:
    """NIST counts channels from 1, and some other tools from 0."""
    return 0 if 0 in channels else 1


def join_channels(channels: Channels) -> list[Turn]:
    return sorted(turn for own in channels.values() for turn in own)


def read_channels(place: Place, only: Container[str] | None = None) -> dict[str, Channels]:
    """As `read_rttm`, with the channels apart. One name on two channels is two people, `name-1` and `name-2`."""
    turns: dict[str, Channels] = defaultdict(lambda: defaultdict(list))
    for number, fields in read_rows(place, only=None if only is None else Only(only, 1)):
        kind = fields[0].upper()
        if kind.startswith((";", "#")) or kind in _OTHER_TYPES:
            continue
        if kind != "SPEAKER":
            raise InputError(f"{place}, line {number}: '{fields[0][:40]}' is not an RTTM record type")
        if ";;" in fields:
            fields = fields[: fields.index(";;")]
        if not 8 <= len(fields) <= 10:
            raise InputError(f"{place}, line {number}: expected 8 to 10 fields, found {len(fields)}")
        if len(fields) > 8 and not _CONFIDENCE.fullmatch(fields[8].upper()):
            raise InputError(f"{place}, line {number}: '{fields[8]}' is not a confidence; names hold no blanks")
        start, duration = (parse_number(field, place, number) for field in fields[3:5])
        if start < 0 or duration < 0:
            raise InputError(f"{place}, line {number}: negative start or duration")
        if duration:
            turns[fields[1]][_channel(fields[2])].append(Turn(start, round(start + duration, 6), fields[7]))
    return {recording: _tell_apart(own) for recording, own in turns.items()}


def read_uem(place: Place) -> dict[str, dict[int, list[tuple[float, float]]]]:
    """Read NIST's lines of `recording channel start end`: the regions to score."""
    regions: dict[str, dict[int, list[tuple[float, float]]]] = {}
    for number, fields in read_rows(place):
        if fields[0].startswith((";", "#")):
            continue
        if len(fields) != 4:
            raise InputError(f"{place}, line {number}: expected `recording channel start end`")
        start, end = (parse_number(field, place, number) for field in fields[2:])
        if not 0 <= start <= end:
            raise InputError(f"{place}, line {number}: a region cannot run from {start:g} to {end:g}")
        regions.setdefault(fields[0], {}).setdefault(_channel(fields[1]), []).append((start, end))
    return regions


def _channel(field: str) -> int:
    return int(field) if field.isdecimal() else _LETTERS.get(field.upper(), 1)


def _tell_apart(channels: Channels) -> Channels:
    uses = Counter(name for own in channels.values() for name in {turn.speaker for turn in own})
    return {
        number: _merge(t._replace(speaker=f"{t.speaker}-{number}") if uses[t.speaker] > 1 else t for t in own)
        for number, own in channels.items()
    }


def _merge(turns: Iterable[Turn]) -> list[Turn]:
    merged: list[Turn] = []
    latest: dict[str, int] = {}
    for turn in sorted(turns):
        index = latest.get(turn.speaker)
        if index is not None and turn.start < merged[index].end:
            merged[index] = merged[index]._replace(end=max(merged[index].end, turn.end))
        else:
            latest[turn.speaker] = len(merged)
            merged.append(turn)
    return merged


def format_rttm(recording: str, turns: Iterable[Turn]) -> str:
    return "".join(
        f"SPEAKER {recording} 1 {start:.3f} {end - start:.3f} <NA> <NA> {speaker} <NA> <NA>\n"
        for start, end, speaker in sorted(turns)
    )


def side_name(recording: str, speaker: str) -> str:
    """Return a name for a speaker that no other recording has."""
    return speaker if speaker.startswith(f"{recording}-") else f"{recording}-{speaker}"
