#!/usr/bin/env python3
"""Copy a data directory's lists to <work>/all, and share its utterances among <work>/1, 2, ...

Example:
  plan_features.py --config=conf/mfcc.conf data/test 4 exp/test/work
"""

from pathlib import Path
from typing import Annotated

from twowire.cli import Progress, run
from twowire.errors import InputError
from twowire.features.mfcc import MfccOptions, check_frame_shift
from twowire.io.kaldi import datadir
from twowire.io.kaldi.segments import read_segments


def join_segments(data: datadir.DataDir) -> datadir.DataDir:
    """Make each recording one utterance, and keep its segments as `start end start end...` in reco2regions."""
    spans = {key: rest.split()[1:3] for key, rest in data.tables["segments"].items()}
    regions = {
        reco: " ".join(time for key in keys for time in spans[key])
        for reco, keys in datadir.group(data.utterances).items()
    }
    kept = {name: table for name, table in data.tables.items() if datadir.LEVELS[name] in ("recording", "model")}
    return datadir.DataDir(kept | {"reco2regions": regions}).subset(regions)


def main(
    data_dir: str,
    num_jobs: int,
    work_dir: str,
    *,
    options: MfccOptions = MfccOptions(),
    whole_recordings: Annotated[bool, "Analyse recordings, not their segments"] = False,
) -> None:
    check_frame_shift(options)
    data = datadir.read(Path(data_dir), leave=datadir.FEATURE_TABLES)
    if "segments" in data.tables:
        if unknown := set(data.utterances.values()) - data.tables["wav.scp"].keys():
            raise InputError(f"{data_dir}/segments: the recording {min(unknown)} is not in wav.scp")
        if whole_recordings and any(s.channel is not None for s in read_segments(Path(data_dir, "segments")).values()):
            raise InputError(
                f"{data_dir}/segments: segments that name a channel are single speakers; use --summed false"
            )
        data = join_segments(data) if whole_recordings else data
    with Progress("utterances") as progress:
        for job, part in enumerate(data.split(num_jobs), 1):
            part.write(Path(work_dir, str(job)))
        data.write(Path(work_dir, "all"))
        progress.add(len(data.utterances))


if __name__ == "__main__":
    run(main)
