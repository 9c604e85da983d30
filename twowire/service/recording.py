"""Keeping live calls' audio, and adding it to the index.

Beside each call that is yet to be added lies a hidden file with its details, so that a later run finishes the work.
"""

import json
import secrets
import time
from contextlib import closing
from pathlib import Path

import numpy as np
import soundfile

from twowire.errors import InputError
from twowire.index.checks.adding import add_checked
from twowire.index.checks.checker import About
from twowire.index.directory import IndexDir
from twowire.io.audio import FULL_SCALE
from twowire.io.audio.decoders import Block
from twowire.io.places import write_text

_WAITING, _UNFINISHED = ".waiting", ".unfinished"


class Recording:
    """A WAV file in a `folder`, named by the time and the call's id. It is hidden until it is kept."""

    def __init__(self, folder: Path, call: str) -> None:
        self._path = folder / f"{time.strftime('%Y%m%d-%H%M%S')}-{call}-{secrets.token_hex(2)}.wav"
        self._file: soundfile.SoundFile | None = None

    def write(self, block: Block) -> None:
        samples, rate = block
        try:
            if not self._file:
                own = _beside(self._path, _UNFINISHED)
                self._file = soundfile.SoundFile(own, "x", rate, samples.shape[1], "PCM_16", format="WAV")
            if rate != self._file.samplerate:
                raise InputError("its sample rate changed, so it cannot be kept")
            self._file.write((samples * FULL_SCALE).astype(np.int16))
        except (soundfile.LibsndfileError, AssertionError) as error:  # the second is how it tells of a full disk
            raise InputError(f"its audio cannot be written in {self._path.parent}") from error

    def close(self, about: About | None) -> None:
        """Without what is known `about` the call, it is deleted."""
        if self._file:
            self._file.close()
            if about:
                write_text(_beside(self._path, _WAITING), json.dumps(about))
                _beside(self._path, _UNFINISHED).rename(self._path)
            else:
                _beside(self._path, _UNFINISHED).unlink()


def drop_unfinished(folder: Path) -> None:
    """Delete what a server that was killed had recorded so far. Nothing says whose calls those were."""
    for path in folder.glob(f".*.wav{_UNFINISHED}"):
        path.unlink()


def add_recordings(index: Path, folder: Path) -> int:
    """Add the calls that wait, and return how many. Those of customers who have opted out since are deleted."""
    notes = {folder / each.stem[1:]: each for each in sorted(folder.glob(f".*.wav{_WAITING}"))}
    files = {path: About(*json.loads(note.read_bytes())) for path, note in notes.items() if path.exists()}
    if files:
        with closing(IndexDir(index)) as opened:
            for path in add_checked(opened, files):
                path.unlink()
    for path, note in notes.items():
        if path in files or not (path.exists() or _beside(path, _UNFINISHED).exists()):
            note.unlink()
    return len(files)


def _beside(path: Path, ending: str) -> Path:
    return path.with_name(f".{path.name}{ending}")
