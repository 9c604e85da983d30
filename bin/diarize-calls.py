#!/usr/bin/env python3
"""Find who speaks when in each recording of a data directory, and write RTTM.

Speakers are named <recording>-1, <recording>-2, ... as they first appear. Turns overlap where people talk at once.

Example:
  diarize-calls.py starter data/test exp/rttm
"""

from pathlib import Path
from typing import Annotated

from twowire.analysis import find_turns
from twowire.cli import Progress, run, warn
from twowire.cli.crashes import attempt, restart_after_crashes
from twowire.errors import InputError
from twowire.io.places import open_text_output
from twowire.io.rttm import format_rttm
from twowire.io.sources import CHANNEL_HELP, RECORDED_HELP, SourceOptions, list_sources, source_reader
from twowire.system import System


def main(
    system_dir: str,
    data_dir: Path,
    rttm_out: str,
    *,
    num_speakers: Annotated[int, "speakers in every recording; 0 takes them from reco2num_spk, or counts them"] = 0,
    channel: Annotated[str, CHANNEL_HELP] = SourceOptions.channel,
    recorded: Annotated[str, RECORDED_HELP] = "",
    job: Annotated[int, "which share of the recordings to take, from 1"] = 1,
    num_jobs: Annotated[int, "number of shares"] = 1,
) -> None:
    if not 1 <= job <= num_jobs:
        raise InputError("--job must lie between 1 and --num-jobs")
    restart_after_crashes()
    diarizer = System(system_dir).diarizer
    read = source_reader(diarizer.rate)
    sources = list_sources(data_dir, SourceOptions(num_speakers=num_speakers, channel=channel, recorded=recorded))
    own = sources[len(sources) * (job - 1) // num_jobs : len(sources) * job // num_jobs]
    with Progress("recordings", len(own)) as progress, open_text_output(rttm_out) as out:
        for source in progress.over(own):
            try:
                with attempt(source.name):
                    turns = find_turns(diarizer, read(source).samples, diarizer.rate, source.hints)
            except InputError as error:
                progress.skip(source.name, error)
                continue
            if not turns:
                warn(f"{source.name}: no speech was found")
            out.write(format_rttm(source.name, (t._replace(speaker=f"{source.name}-{t.speaker}") for t in turns)))


if __name__ == "__main__":
    run(main)
