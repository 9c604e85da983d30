"""How results put times, counts and probabilities into words."""

import os
from collections.abc import Sequence
from pathlib import Path

from twowire import __version__
from twowire.collection.decisions import UNSURE_FROM, YES_FROM
from twowire.enrollment.sides import Call

SKIPPED = "recorded greeting or music skipped,"
IMPLIED = {True: "confirmed by other marks", False: "rejected by other marks"}
_CHANCES = (
    (0.99, "Almost certain"),
    (0.9, "Very likely"),
    (YES_FROM, "Likely"),
    (1 - YES_FROM, "Possible"),
    (UNSURE_FROM, "Unlikely"),
    (0, "Very unlikely"),
)


def clock(seconds: float) -> str:
    return f"{seconds // 60:.0f}:{int(seconds % 60):02}"


def percent(probability: float) -> str:
    return "over 99%" if probability > 0.99 else "under 1%" if probability < 0.01 else f"{probability:.0%}"


def chance_in_words(probability: float) -> str:
    return next(words for least, words in _CHANCES if probability >= least)


def call_note(call: Call) -> str:
    """Say what is wrong with a file, and what of it was not searched."""
    spans = " ".join(f"{clock(start)}-{clock(end)}" for start, end in call.recorded)
    return joined(call_problem(call), spans and f"{SKIPPED} {spans}")


def call_problem(call: Call) -> str:
    faults = ", ".join(dict.fromkeys(fault for side in call.sides if side.quality for fault in side.quality.faults()))
    return joined(faults and f"poor audio, in which a voice may be missed: {faults}", call.note)


def replay_note(original: str, start: float, end: float) -> str:
    return f"replay of {original}, {clock(start)}-{clock(end)}"


def voice_at(second: float) -> str:
    """Return the name that a member of a linked voice has in the history."""
    return f"the linked voice at {second:g} s"


def made_by(system_name: str, system_id: str) -> str:
    """Return what every result says of its origin."""
    return f"twowire {__version__} with the system {os.path.basename(system_name)} ({system_id})"


def joined(*notes: str) -> str:
    return ". ".join(filter(None, notes))


def printable(path: Path) -> str:
    return os.fsencode(path).decode(errors="backslashreplace")


def some_of(names: Sequence[str], most: int = 3) -> str:
    return ", ".join(names[:most]) + f" and {len(names) - most:,} more" * (len(names) > most)


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"
