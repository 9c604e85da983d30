"""Copies of LDC discs, in which files are found by name: the folders differ from one site to the next."""

import csv
import fnmatch
import os
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from twowire.errors import InputError, blame
from twowire.io import places
from twowire.io.audio import sphere
from twowire.io.text import read_lines

CHANNELS = {"a": 0, "b": 1}
GENDERS = {"f": "female", "m": "male"}


class Sphere(NamedTuple):
    """An audio file whose header has been checked."""

    path: Path
    channels: int
    seconds: float

    def place(self, channel: int | None) -> str:
        """Return the wav.scp entry of one channel or, with None, of their sum."""
        if channel is not None and channel >= self.channels:
            raise InputError(f"{self.path}: it has no channel {'AB'[channel]}")
        return str(self.path) if channel is None else f"{self.path}[{channel}]"


class Discs:
    """The files under the folders that one option names, separated by colons. Letter case is ignored."""

    def __init__(self, roots: str, option: str) -> None:
        self.origin = f"{roots} ({option})"
        self._files: dict[str, list[Path]] = defaultdict(list)
        visited: set[str] = set()
        for root in [roots] if os.path.isdir(roots) else roots.split(":"):
            if not os.path.isdir(root):
                raise InputError(f"{option}: '{root}' is not a folder")
            for parent, folders, names in os.walk(os.path.abspath(root), followlinks=True):
                real = os.path.realpath(parent)
                folders[:] = [] if real in visited else sorted(folders)
                for name in () if real in visited else names:
                    self._files[name.lower()].append(Path(parent, name))
                visited.add(real)

    def matching(self, pattern: str) -> list[Path]:
        """Return the files whose lower-case names match a shell pattern."""
        return sorted(path for name in fnmatch.filter(self._files, pattern) for path in self._files[name])

    def two_channel_files(self) -> Iterator[Path]:
        for path in self.matching("*.sph"):
            with suppress(InputError):  # a damaged file is reported if a list names it
                if _inspect(path).channels == 2:
                    yield path

    def has_audio(self, segment: str) -> bool:
        return f"{segment}.sph" in self._files

    def audio(self, segment: str, folder: str = "") -> Sphere:
        """Return a segment's file. Of several with its name, one inside a folder called `folder` is preferred."""
        paths = self._files.get(f"{segment}.sph", [])
        if not paths:
            raise InputError(f"no {segment}.sph under {self.origin}")
        paths = inside(paths, folder) or paths
        if len({path.stat().st_size for path in paths}) > 1:
            raise InputError(f"{paths[0]} and {paths[-1]} are different files with one name; narrow {self.origin}")
        return _inspect(paths[0])


def inside(paths: list[Path], folder: str) -> list[Path]:
    """Keep the paths that pass through a folder of this lower-case name."""
    return [path for path in paths if folder in map(str.lower, path.parent.parts)]


def parse_segment(text: str) -> tuple[str, int | None]:
    """Split `name`, `name.sph`, `name:a` or `folder/NAME.SPH:B` into the lower-case name and the channel, if any."""
    name, _, channel = text.strip().lower().partition(":")
    return name.rpartition("/")[2].removesuffix(".sph"), CHANNELS.get(channel)


def read_csv(path: Path) -> Iterator[tuple[int, list[str]]]:
    """Yield the number and lower-case fields of each line. One without commas is split at blanks."""
    for number, line in read_lines(path):
        fields = next(csv.reader([line])) if "," in line else line.split()
        yield number, [field.strip().lower() for field in fields]


def _inspect(path: Path) -> Sphere:
    with blame(path), places.open_file(path) as file:
        header = sphere.read_header(file)
        if header.is_cut_short:
            raise InputError("truncated: it is shorter than its header promises")
    return Sphere(path, header.channels, header.seconds)
