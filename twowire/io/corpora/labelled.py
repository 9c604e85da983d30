"""Recordings of known speakers, on their way from a corpus to a data directory."""

from collections import defaultdict
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from twowire.io import tables


class Labelled(NamedTuple):
    """One speaker's audio. `place` is a wav.scp entry."""

    key: str
    place: str
    speaker: str
    gender: str
    session: str


def write_data_dir(folder: Path, recordings: Collection[Labelled]) -> None:
    """Write wav.scp, utt2spk, spk2utt, spk2gender and utt2session."""
    spk2utt = defaultdict(list)
    for recording in sorted(recordings):
        spk2utt[recording.speaker].append(recording.key)
    tables.write_tokens(folder / "utt2spk", {r.key: r.speaker for r in recordings})
    tables.write_tokens(folder / "spk2utt", spk2utt)
    tables.write_tokens(folder / "spk2gender", {r.speaker: r.gender for r in recordings})
    tables.write_tokens(folder / "utt2session", {r.key: r.session for r in recordings})
    tables.write_tokens(folder / "wav.scp", {r.key: r.place for r in recordings})
