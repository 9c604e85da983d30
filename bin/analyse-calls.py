#!/usr/bin/env python3
"""Diarize each file of a wav.scp and extract its speakers' vectors, unless the cache already holds the result.

<analyses-out> gets each key's file in the cache.

Example:
  analyse-calls.py starter calls/wav.scp exp/cache calls/analyses.scp
"""

from pathlib import Path
from typing import Annotated, Literal

from twowire.api import System
from twowire.cli import Progress, log, run
from twowire.io import audio, tables
from twowire.io.specifiers import read_script
from twowire.reports import analyses


def main(
    system_dir: str,
    wav_scp: str,
    cache_dir: str,
    analyses_out: str,
    *,
    gender: Annotated[Literal["any", "f", "m"], "The target's gender, for a gender-dependent system"] = "any",
    channel: Annotated[int, "Channel to hear, from 0; -1 sums them all"] = audio.ALL_CHANNELS,
    summed: Annotated[bool, "If false, each file is one speaker"] = True,
) -> None:
    cache = analyses.Cache(Path(cache_dir), System(system_dir, gender), channel, summed)
    entries, new = {}, 0
    with Progress("files") as progress:
        for key, path, _ in progress.over(read_script(Path(wav_scp))):
            entry, is_new = cache.analyse(Path(path))
            entries[key], new = str(entry), new + is_new
        tables.write_tokens(Path(analyses_out), entries)
        log(f"Analysed {new} new files and found {len(entries) - new} in the cache")


if __name__ == "__main__":
    run(main)
