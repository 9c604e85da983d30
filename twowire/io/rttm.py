"""NIST's RTTM: who spoke when."""

from collections import defaultdict
from collections.abc import Iterable

from twowire.errors import InputError
from twowire.io.places import Place
from twowire.io.text import parse_number, read_rows
from twowire.turns import Turn

_OTHER_TYPES = {
    *("SPKR-INFO", "SEGMENT", "NOSCORE", "NO_RT_METADATA", "LEXEME", "NON-LEX", "NON-SPEECH"),
    *("FILLER", "EDIT", "IP", "END-OF-SU", "SU", "CB", "A/P"),
}


def read_rttm(place: Place) -> dict[str, list[Turn]]:
    """Return each recording's turns in time order, with a speaker's nested or overlapping turns merged."""
    turns: dict[str, list[Turn]] = defaultdict(list)
    for number, fields in read_rows(place):
        kind = fields[0].upper()
        if kind.startswith((";", "#")) or kind in _OTHER_TYPES:
            continue
        if kind != "SPEAKER":
            raise InputError(f"{place}, line {number}: '{fields[0][:40]}' is not an RTTM record type")
        if ";;" in fields:
            fields = fields[: fields.index(";;")]
        if not 8 <= len(fields) <= 10:
            raise InputError(f"{place}, line {number}: expected 8 to 10 fields, found {len(fields)}")
        if len(fields) > 8 and fields[8].upper() not in ("<NA>", "NA") and "." not in fields[8] and fields[8] != "1":
            raise InputError(f"{place}, line {number}: '{fields[8]}' is not a confidence; names hold no blanks")
        start, duration = (parse_number(field, place, number) for field in fields[3:5])
        if start < 0 or duration < 0:
            raise InputError(f"{place}, line {number}: negative start or duration")
        if duration:
            turns[fields[1]].append(Turn(start, round(start + duration, 6), fields[7]))
    return {recording: _merge(own) for recording, own in turns.items()}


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
