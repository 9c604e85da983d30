"""The files of a folder, each with its sides or the reason why it has none, and clips by which to check them."""

import os
from pathlib import Path
from typing import NamedTuple

import numpy as np

from twowire.enrollment.sides import Call, Side
from twowire.io import audio, tables
from twowire.io.places import open_input
from twowire.io.specifiers import read_script
from twowire.storage.sides import SidesDir
from twowire.turns import FRAMES_PER_SECOND, ONE_VOICE, count_voices, runs
from twowire.types import Array

CLIP_SECONDS = 6.0
_CLIP_RATE = 8000


class Listed(NamedTuple):
    """`name` is the path below the folder, and files that hold the same audio have the same `key`."""

    path: Path
    name: str
    channel: int
    key: str
    call: Call | None
    problem: str

    def clip(self, side: Side) -> bytes:
        """Join the longest stretches in which a side speaks alone, in order of time, as an MP3 file."""
        assert self.call
        samples = audio.read_audio(self.path, _CLIP_RATE, self.channel)
        chosen, left = [], int(CLIP_SECONDS * _CLIP_RATE)
        for start, stop in sorted(_alone(self.call, side).tolist(), key=lambda span: span[0] - span[1]):
            if left > 0:
                chosen.append((start, min(stop, start + left)))
                left -= stop - start
        clip = np.concatenate([np.pad(samples[start:stop], (0, _CLIP_RATE // 5)) for start, stop in sorted(chosen)])
        loud = clip * (0.7 * audio.FULL_SCALE / max(float(np.abs(clip).max()), 1.0))
        return audio.encode_audio(loud, _CLIP_RATE, "MPEG_LAYER_III", "MP3")


def _alone(call: Call, side: Side) -> Array:
    """Return the first and last samples (n, 2) of each stretch in which a side speaks alone."""
    num_frames = round(call.seconds * FRAMES_PER_SECOND)
    everyone = count_voices([turn for each in call.sides for turn in each.turns], num_frames)
    return runs((everyone == ONE_VOICE) & (count_voices(side.turns, num_frames) > 0)) * _CLIP_RATE // FRAMES_PER_SECOND


def read_listing(data_dir: Path, sides: SidesDir, channel: int) -> dict[str, Listed]:
    """Return each file of a data directory that make_data_dir.py wrote, by its name there."""
    folder, usable = audio_folder(data_dir), set(sides.recordings)
    keys = tables.read_map(sides.folder / "reco2key")
    files = {}
    for name, place, _ in read_script(data_dir / "wav.scp"):
        call = next(iter(sides.call(name).values())) if name in usable else None
        problem = "" if call else sides.explain(name).removeprefix(" ".join(f"{place}:".split())).strip()
        files[name] = Listed(
            Path(place), str(Path(place).relative_to(folder)), channel, keys.get(name, ""), call, problem
        )
    return files


def audio_folder(data_dir: Path) -> Path:
    """Return the folder from which make_data_dir.py listed the files."""
    with open_input(data_dir / "folder") as stream:
        return Path(os.fsdecode(stream.read().removesuffix(b"\n")))
