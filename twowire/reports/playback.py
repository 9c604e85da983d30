"""The sound that a report plays: short clips inside the page, and copies of whole calls beside it.

A copy is an 8 kHz µ-law WAV file, which browsers play and seek exactly, whatever the recorder wrote.
"""

import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from twowire.analysis.sections import cut
from twowire.diarization.channels import mix
from twowire.enrollment.sides import Call
from twowire.errors import InputError
from twowire.io import audio, journal, ownership
from twowire.io.audio.spool import take
from twowire.io.places import open_output
from twowire.reports.stretches import alone
from twowire.types import Array

CLIP_SECONDS, PAUSE_SECONDS, RATE = 6.0, 0.2, 8000
FOLDER = "report_audio"


class Recording(NamedTuple):
    """An analysed file. `described` has its digest and state when it was analysed. The call is named by its key."""

    name: str
    path: Path
    described: str
    channel: int
    call: Call
    coding: str = ""  # if it has no header
    metadata: Mapping[str, str] = {}

    @property
    def digest(self) -> str:
        return self.described.partition(" ")[0]

    def read(self) -> Array:
        """Return samples to `take` from, in the coding that the user gave when it was indexed."""
        return audio.read_recording(self.path, RATE, self.channel, self.coding).samples

    def is_unchanged(self) -> bool:
        """Other audio under the same name must not be passed off as the call."""
        return journal.is_unchanged(str(self.path), self.described)


def clip_spans(call: Call, side: int, seconds: float = CLIP_SECONDS) -> list[tuple[float, float]]:
    """Return the longest stretches in which a side speaks alone, up to so many `seconds`, in order of time."""
    chosen = []
    for start, end in alone(call, side):
        if seconds > 0:
            chosen.append((start, min(end, start + seconds)))
            seconds -= end - start
    return sorted(chosen)


def is_copy(path: Path) -> bool:
    return path.parent.name == FOLDER and bool(re.fullmatch(r"[0-9a-f]{32}\.wav", path.name))


class Playback:
    """Makes the sound of one report in `folder`, copying calls in the order asked for until `hours` are used up."""

    def __init__(self, folder: Path, hours: float) -> None:
        self._folder, self._seconds_left = folder / FOLDER, 3600 * hours
        self._copies: set[Path] = set()
        self._last: tuple[str, Array | None] = "", None

    def address(self, recording: Recording, copy: bool) -> str:
        """Return where a browser finds the whole call: a copy, or else the file itself; "" if that has changed."""
        path = self._folder / f"{recording.call.name}.wav"
        wanted = copy and path not in self._copies and recording.call.seconds <= self._seconds_left
        if wanted and (path.exists() or self._copy(recording, path)):
            self._seconds_left -= recording.call.seconds
            self._copies.add(path)
        if path in self._copies:
            return f"{FOLDER}/{path.name}"
        return recording.path.as_uri() if recording.is_unchanged() else ""

    def clip(self, recording: Recording, side: int, seconds: float = CLIP_SECONDS) -> bytes:
        """Return an MP3 file of a side alone, or nothing if the recording cannot be read."""
        if (samples := self._samples(recording)) is None:
            return b""
        spans, pause = clip_spans(recording.call, side, seconds), round(PAUSE_SECONDS * RATE)
        pieces = [np.pad(mix(take(samples, round(a * RATE), round(b * RATE))), (0, pause)) for a, b in spans]
        return audio.encode_audio(_loud(np.concatenate(pieces)), RATE, "MPEG_LAYER_III", "MP3") if pieces else b""

    def drop_others(self) -> None:
        """Delete the copies that an earlier report left."""
        for path in filter(is_copy, set(self._folder.glob("*")) - self._copies):
            path.unlink()
            ownership.remove(path)  # removes the record that twowire wrote it

    def _copy(self, recording: Recording, copy: Path) -> bool:
        if (samples := self._samples(recording)) is None:
            return False
        self._folder.mkdir(0o700, parents=True, exist_ok=True)
        with suppress(MemoryError), open_output(copy) as out:
            gain = _gain(max(float(np.abs(mix(part)).max()) for _, part in cut(samples, RATE)))
            audio.write_blocks(out, (gain * mix(part) for _, part in cut(samples, RATE)), RATE, "ULAW")
        return copy.exists()

    def _samples(self, recording: Recording) -> Array | None:
        if self._last[0] != recording.call.name:
            try:
                samples = recording.read() if recording.is_unchanged() else None
            except (InputError, MemoryError):
                samples = None
            self._last = recording.call.name, samples
        return self._last[1]


def _loud(samples: Array) -> Array:
    return samples * _gain(float(np.abs(samples).max()))


def _gain(peak: float) -> float:
    return 0.7 * audio.FULL_SCALE / max(peak, 1.0)
