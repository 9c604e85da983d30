"""Random access to the audio of a data directory's utterances."""

from collections.abc import Callable
from functools import cache, lru_cache, partial
from pathlib import Path

import numpy as np

from twowire.io import audio, journal
from twowire.io.kaldi import datadir
from twowire.io.kaldi.segments import TO_THE_END, Segment, read_segments
from twowire.types import Array


def read_sessions(folder: Path) -> dict[str, list[list[str]]]:
    """Return each speaker's utterances, grouped by utt2session or, without one, all together."""
    data = datadir.read(folder, leave=datadir.FEATURE_TABLES)
    session_of = data.tables.get("utt2session", {})
    return {
        speaker: list(datadir.group({key: session_of.get(key, "") for key in keys}).values())
        for speaker, keys in datadir.group(data.speakers).items()
    }


def utterance_reader(folder: Path, rate: int) -> Callable[[str], Array]:
    """Return a function from an utterance to its samples. Audio that cannot be read is reported, and has none."""
    segments = read_segments(folder / "segments") if journal.exists(folder / "segments") else {}
    recordings = cache(partial(audio.lookup_recordings, f"scp,p:{folder / 'wav.scp'}", rate))

    @lru_cache(maxsize=1)  # neighbouring segments share a recording
    def decode(recording: str, channel: int) -> Array:
        sound = recordings(channel).get(recording)
        return np.zeros(0, np.float32) if sound is None else sound.samples

    def read(key: str) -> Array:
        recording, start, end, channel = segments.get(key, Segment(key, 0, TO_THE_END))
        samples = decode(recording, audio.ALL_CHANNELS if channel is None else channel)
        return samples[round(start * rate) : None if end == TO_THE_END else round(end * rate)]

    return read
