#!/usr/bin/env python3
"""Join data directories. A key that means two different things in them is refused.

Example:
  combine_data_dirs.py data/train data/fisher data/switchboard
"""

from pathlib import Path

from twowire.cli import Progress, run, warn
from twowire.errors import InputError
from twowire.io.kaldi import datadir
from twowire.io.kaldi.segments import TO_THE_END, Segment, format_segment


def main(data_out: str, *data_dirs: str) -> None:
    parts = [datadir.read(Path(folder)) for folder in data_dirs]
    segmented = any("segments" in part.tables for part in parts)
    for part in parts:
        part.tables["utt2spk"] = part.speakers
        if segmented and "segments" not in part.tables:
            whole = {key: Segment(key, 0, TO_THE_END) for key in part.utterances}
            part.tables["segments"] = {key: format_segment(segment) for key, segment in whole.items()}

    combined: dict[str, datadir.Table] = {}
    for name in sorted({name for part in parts for name in part.tables}):
        if name in datadir.FEATURE_TABLES and not all(name in part.tables for part in parts):
            warn(f"{name} is left out: the directories do not all have it")
            continue
        table = combined[name] = {}
        for folder, part in zip(data_dirs, parts, strict=True):
            for key, rest in part.tables.get(name, {}).items():
                if table.setdefault(key, rest) != rest:
                    raise InputError(f"{folder}/{name}: {key} differs from the {key} of an earlier directory")
    with Progress("utterances") as progress:
        data = datadir.DataDir(combined)
        data.write(Path(data_out))
        progress.add(len(data.utterances))


if __name__ == "__main__":
    run(main)
