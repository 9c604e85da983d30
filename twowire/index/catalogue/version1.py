"""Conversions from format version 1 of the catalogue, which `IndexDir` applies when it opens one.

Version 1 kept a second copy of each call's turns, its timeline, and named a person's side only by its number.
"""

import json
import os
from collections.abc import Callable
from pathlib import Path

import numpy as np

from twowire.enrollment.sides import Call, Side
from twowire.index.catalogue.records import Choice, Chosen
from twowire.io.content import file_digest
from twowire.reports.stretches import moment_of
from twowire.storage.sides import TABLES
from twowire.turns import Turn


def moment(timeline: str, side: int) -> float:
    """Return a second at which a side speaks alone."""
    stored = json.loads(timeline)
    turns = [[Turn(start / 1000, end / 1000, "") for start, end in own] for _, own in stored["sides"]]
    return moment_of(Call("", stored["seconds"], [Side("", "", np.empty(0), turns=own) for own in turns]), side)


def choice(enrollment: str, timeline_of: Callable[[int], str]) -> Choice:
    stored = json.loads(enrollment)
    voices = [
        (chance, [Chosen(call, side, moment(timeline_of(call), side)) for call, side in sides])
        for chance, sides in stored["voices"]
    ]
    return Choice(stored["status"], stored["left_out"], voices)


def modified(state: str) -> float:
    """Return when a file was last written, given what `content.state` said of it."""
    return int(state.split()[1]) / 1e9 if " " in state else 0.0


def checksums(folder: Path, stored: str) -> str:
    """Only the files that scoring reads had one.

    A file that is missing or has lost its end gets a checksum that cannot match.
    """

    def whole(path: Path) -> bool:
        return os.path.isfile(path) and path.read_bytes()[-1:] in (b"", b"\n")

    others = {name: file_digest(folder / name) if whole(folder / name) else "damaged" for name in (*TABLES, "reco2key")}
    return json.dumps(others | json.loads(stored))
