"""Sides directories read as arrays, for an `Archive`. This suits millions of calls in many directories.

A folder may stand for only some calls of another: it has its own `reco2side`, and a file `sides_dir` that names the
folder with the rest. Either kind may have `reco2agent`, which gives calls the names of their agents, or the ids of the
agents' sides.
"""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from twowire.collection.archive import Batch, Clues
from twowire.embedding.quality import Quality
from twowire.enrollment.sides import Block
from twowire.errors import InputError
from twowire.io import journal
from twowire.io.content import number_of
from twowire.io.kaldi import vectors
from twowire.io.log import skip
from twowire.io.text import Only, read_lines
from twowire.storage import sides
from twowire.types import Array

SOURCE, AGENTS = "sides_dir", "reco2agent"


class Selection(NamedTuple):
    """The names of the sides of some calls, whose vectors are in a `folder`. A call may have any name."""

    folder: Path
    reco2side: Mapping[str, Sequence[str]]
    reco2agent: Mapping[str, Sequence[str]] = {}

    @classmethod
    def open(cls, folder: Path) -> "Selection":
        if not folder.is_dir():
            raise InputError(f"{folder}: no such directory")
        named = [line for _, line in read_lines(folder / SOURCE)] if journal.exists(folder / SOURCE) else [""]
        if len(named) != 1 or not (source := folder / named[0]).is_dir():
            raise InputError(f"{folder / SOURCE}: expected one line, with the path of a sides directory")
        agents = {call: words.split() for call, words in sides.read_optional(folder / AGENTS).items()}
        return cls(source, sides.read_reco2side(folder), agents)

    def batches(self, subfolder: str, dim: int | None, first: int = 0) -> Iterator[Batch]:
        """Yield the calls, numbered from `first` in the order of reco2side."""
        usable, block = self.read(subfolder, dim)
        places = {call: number for number, call in enumerate(self.reco2side, first)}
        copies, names, known, originals = sides.read_optional(self.folder / "reco2copy"), [], [], []
        for call in usable:
            own, words = self.reco2side[call], self.reco2agent.get(call, ())
            names.append([word for word in words if word not in own])
            known += [side in words for side in own]
            original = copies.get(call) or copies.get(own[0].rpartition("-")[0]) or f"{self.folder} {own[0]}"
            originals.append(number_of(original))
        numbers = np.array([places[call] for call in usable], int)
        clues = Clues(names, np.where(known, np.inf, 0), np.zeros(len(known), bool))
        return Batch(numbers, block, clues, np.array(originals)).split()

    def read(self, subfolder: str, dim: int | None) -> tuple[list[str], Block]:
        """Return the calls that have all their vectors, and report the others."""
        wanted = {name for own in self.reco2side.values() for name in own}
        keys, matrix = vectors.read_stacked(sides.vector_table(self.folder, subfolder), dim, wanted)
        calls, lacking = dict(self.reco2side), wanted.difference(keys)
        for call in [call for call, own in calls.items() if not own or not lacking.isdisjoint(own)]:
            skip(call, "one of its sides has no vector" if calls.pop(call) else "it has no sides")
        names, sizes = [name for own in calls.values() for name in own], np.array([*map(len, calls.values())], int)
        if keys != names:
            rows = {key: row for row, key in enumerate(keys)}
            matrix = matrix[[rows[name] for name in names]]
        return list(calls), Block(sizes, matrix, self._seconds(names, wanted), self._poor(names, wanted))

    def _seconds(self, names: Sequence[str], wanted: set[str]) -> Array:
        if not journal.exists(path := self.folder / "side2dur"):
            return np.full(len(names), np.inf)
        seconds = vectors.read_seconds(path, only=Only(wanted))
        if missing := [name for name in names if name not in seconds]:
            raise InputError(f"{path}: no line for {missing[0]}")
        return np.array([seconds[name] for name in names])

    def _poor(self, names: Sequence[str], wanted: set[str]) -> Array:
        measured, measures = sides.read_quality(self.folder, wanted)
        poor = {measured[row] for row in np.flatnonzero(Quality(*measures.T).is_poor())}
        return np.array([name in poor for name in names], bool)
