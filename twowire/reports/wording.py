"""How results put times and counts into words."""

import os
from collections.abc import Sequence
from pathlib import Path

from twowire.enrollment.sides import Call


def clock(seconds: float) -> str:
    return f"{seconds // 60:.0f}:{int(seconds % 60):02}"


def call_note(call: Call) -> str:
    """Say what of a file was not searched, and what is wrong with its sound."""
    spans = " ".join(f"{clock(start)}-{clock(end)}" for start, end in call.recorded)
    faults = ", ".join(dict.fromkeys(fault for side in call.sides if side.quality for fault in side.quality.faults()))
    poor = faults and f"poor audio, in which a voice may be missed: {faults}"
    return joined(poor, call.note, spans and f"recordings left out at {spans}")


def joined(*notes: str) -> str:
    return ". ".join(filter(None, notes))


def printable(path: Path) -> str:
    return os.fsencode(path).decode(errors="backslashreplace")


def some_of(names: Sequence[str], most: int = 3) -> str:
    return ", ".join(names[:most]) + f" and {len(names) - most:,} more" * (len(names) > most)


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"
