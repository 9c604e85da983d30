#!/usr/bin/env python3
"""Copy a data directory's lists to <work>/all, and share the utterances that lack features among <work>/1, 2, ...

Features that the directory already has are kept if its utt2origin shows that they came from the same audio with the
same options. Any others are set aside, never used.

Example:
  plan_features.py --config=conf/mfcc.conf data/test 4 exp/test/work
"""

import hashlib
from pathlib import Path
from typing import Annotated

from twowire.cli import Progress, run, warn
from twowire.errors import InputError
from twowire.features.mfcc import MfccOptions
from twowire.io import audio, datadir, journal, lists
from twowire.io.places import is_command, split_offset
from twowire.io.specifiers import split_selection
from twowire.turns import FRAMES_PER_SECOND


def join_segments(data: datadir.DataDir) -> datadir.DataDir:
    """Make each recording one utterance, and keep its segments as `start end start end...` in reco2regions."""
    spans = {key: rest.split()[1:3] for key, rest in data.tables["segments"].items()}
    regions = {
        reco: " ".join(time for key in keys for time in spans[key])
        for reco, keys in datadir.group(data.utterances).items()
    }
    kept = {name: table for name, table in data.tables.items() if datadir.LEVELS[name] in ("recording", "model")}
    return datadir.DataDir(kept | {"reco2regions": regions}).subset(regions)


def describe_audio(location: str) -> str:
    place, _ = split_selection(location)
    files = journal.files_named_in(place) if is_command(place) else [split_offset(place)[0]]
    for path in files:
        journal.note_file("read", path)
    return " ".join([location, *map(journal.state, files)])


def main(
    data_dir: str,
    num_jobs: int,
    work_dir: str,
    *,
    options: MfccOptions = MfccOptions(),
    channel: Annotated[int, "Channel to analyse, from 0; -1 sums them all"] = audio.ALL_CHANNELS,
    whole_recordings: Annotated[bool, "Analyse recordings, not their segments"] = False,
) -> None:
    if options.frame_shift * FRAMES_PER_SECOND != 1000:
        raise InputError(f"--frame-shift={options.frame_shift:g}: the steps need frames 10 ms apart")
    data = datadir.read(Path(data_dir))
    if "segments" in data.tables:
        if unknown := set(data.utterances.values()) - data.tables["wav.scp"].keys():
            raise InputError(f"{data_dir}/segments: the recording {min(unknown)} is not in wav.scp")
        if whole_recordings and any(
            s.channel is not None for s in lists.read_segments(Path(data_dir, "segments")).values()
        ):
            raise InputError(
                f"{data_dir}/segments: segments that name a channel are single speakers; use --summed false"
            )
        data = join_segments(data) if whole_recordings else data
    sources = {key: describe_audio(location) for key, location in data.tables["wav.scp"].items()}
    settings, segments = f"{options} {channel}", data.tables.get("segments", {})
    origins = {
        key: hashlib.sha256(f"{settings} {sources[recording]} {segments.get(key)}".encode()).hexdigest()[:16]
        for key, recording in data.utterances.items()
    }
    old = {name: data.tables.pop(name, {}) for name in datadir.FEATURE_TABLES}
    same = {key for key, origin in origins.items() if old["utt2origin"].get(key) == origin}
    usable = same & old["feats.scp"].keys() & old["vad.scp"].keys()
    if foreign := (old["feats.scp"].keys() & origins.keys()) - usable:
        warn(f"{data_dir}/feats.scp: refused {len(foreign)} made from other audio or options; computing anew")
    with Progress("utterances") as progress:
        for job, part in enumerate(data.subset(origins.keys() - usable).split(num_jobs), 1):
            part.write(Path(work_dir, str(job)))
        data.tables |= {name: {key: old[name][key] for key in usable} for name in ("feats.scp", "vad.scp")}
        data.tables["utt2origin"] = origins
        data.write(Path(work_dir, "all"))
        progress.add(len(origins))


if __name__ == "__main__":
    run(main)
