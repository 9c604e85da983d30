"""A cache of analysed recordings, named by their contents, so that a search does each file once.

An analysed folder is the output of make_data_dir.py, plus an analyses.scp that gives each key's file in the cache.
"""

import hashlib
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

import numpy as np

from twowire.api import Call, System
from twowire.enrollment.sides import Side, vectors_of
from twowire.errors import InputError
from twowire.features.resample import resample
from twowire.io import audio, journal
from twowire.io.places import open_input
from twowire.io.specifiers import read_script
from twowire.storage import store
from twowire.turns import FRAMES_PER_SECOND, Turn, runs, to_masks
from twowire.types import Array

KIND, SUFFIX = "analysed call", ".call"
CLIP_SECONDS = 6.0
_CLIP_RATE = 8000


class Analysis(NamedTuple):
    """A call with an MP3 clip of each side, by side name; or the reason why it has no sides."""

    call: Call
    clips: dict[str, bytes]
    problem: str


class Listed(NamedTuple):
    """A recording's full path, the part of that below its folder, and its file in the cache."""

    path: str
    name: str
    entry: Path

    def load(self) -> Analysis:
        stored = store.load(self.entry, KIND)
        key, meta = quote(self.name, safe="/"), stored.meta
        sides = [
            Side(
                f"{key}-{number + 1}", key, stored.arrays["vectors"][number].copy(), seconds, [Turn(*t) for t in turns]
            )
            for number, (seconds, turns) in enumerate(meta["sides"])
        ]
        clips = {side.name: stored.arrays[f"clip{number}"].tobytes() for number, side in enumerate(sides)}
        return Analysis(Call(self.name, meta["seconds"], sides, meta["system"]), clips, meta["problem"])


class Cache:
    def __init__(self, folder: Path, system: System, channel: int, summed: bool) -> None:
        self._folder, self._system, self._channel, self._summed = folder.absolute(), system, channel, summed
        diarizer = [_digest(path) for path in sorted((system.folder.path / "diarizer").glob("final.*"))]
        self._settings = f"{system.folder.id} {system.gender} {diarizer} {channel} {summed}"

    def analyse(self, path: Path) -> tuple[Path, bool]:
        """Return a recording's file in the cache, and whether it had to be made."""
        try:
            contents = _digest(path)
        except InputError as error:
            contents = str(error)
        entry = self._folder / (hashlib.sha256(f"{self._settings} {contents}".encode()).hexdigest()[:32] + SUFFIX)
        if journal.exists(entry):
            return entry, False
        try:
            samples = audio.read_audio(path, self._system.rate, self._channel)
            call = self._system.analyse_samples(samples, "", summed=self._summed)
        except InputError as error:
            store.save(entry, KIND, {}, problem=str(error).removeprefix(f"{path}: "), sides=[], seconds=0, system="")
            return entry, True
        clips = {f"clip{n}": _clip(samples, self._system.rate, side, call) for n, side in enumerate(call.sides)}
        sides = [(side.seconds, list(side.turns)) for side in call.sides]
        arrays = {"vectors": vectors_of(call.sides)} | clips
        store.save(entry, KIND, arrays, problem="", sides=sides, seconds=call.seconds, system=call.system)
        return entry, True


def read_listing(analysed_dir: Path) -> Iterator[Listed]:
    folder = audio_folder(analysed_dir)
    paths = {entry.key: Path(entry.place) for entry in read_script(analysed_dir / "wav.scp")}
    for key, entry, _ in read_script(analysed_dir / "analyses.scp"):
        yield Listed(str(paths[key]), str(paths[key].relative_to(folder)), Path(entry))


def audio_folder(analysed_dir: Path) -> Path:
    """Return the folder from which make_data_dir.py listed the files."""
    with open_input(analysed_dir / "folder") as stream:
        return Path(os.fsdecode(stream.read().removesuffix(b"\n")))


def prune(cache_dir: Path, scripts: Iterable[Path]) -> int:
    """Delete, with their clips, the analyses that no script lists. Returns how many."""
    wanted = {Path(entry.place).name for script in scripts for entry in read_script(script)}
    unwanted = [path for path in cache_dir.glob(f"*{SUFFIX}") if path.name not in wanted]
    for path in unwanted:
        path.unlink()
    return len(unwanted)


def _digest(path: Path) -> str:
    with open_input(path) as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()  # type: ignore[call-overload]


def _clip(samples: Array, rate: int, side: Side, call: Call) -> Array:
    """Join the longest stretches in which the side speaks alone, in order of time, as the bytes of an MP3 file."""
    masks = to_masks([turn for each in call.sides for turn in each.turns], round(call.seconds * FRAMES_PER_SECOND))
    stretches = runs(masks[side.turns[0].speaker] & (sum(masks.values()) == 1)) * rate // FRAMES_PER_SECOND
    chosen, left = [], int(CLIP_SECONDS * rate)
    for start, stop in sorted(stretches.tolist(), key=lambda span: span[0] - span[1]):
        if left > 0:
            chosen.append((start, min(stop, start + left)))
            left -= stop - start
    clip = np.concatenate([np.pad(samples[start:stop], (0, rate // 5)) for start, stop in sorted(chosen)])
    clip = np.concatenate([*resample([clip], rate, _CLIP_RATE)])
    loud = clip * (0.7 * audio.FULL_SCALE / max(float(np.abs(clip).max()), 1.0))
    return np.frombuffer(audio.encode_audio(loud, _CLIP_RATE, "MPEG_LAYER_III", "MP3"), np.uint8)
