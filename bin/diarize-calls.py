#!/usr/bin/env python3
"""Find who speaks when in each recording of a data directory, and write RTTM.

Speakers are named <recording>-1, <recording>-2, ... as they first appear. Turns overlap where people talk at once.

Example:
  diarize-calls.py starter data/test exp/rttm
"""

from pathlib import Path
from typing import Annotated

from twowire.analysis.call import Playing, find_turns
from twowire.analysis.crashes import restart_after_crashes
from twowire.analysis.driver import Driver
from twowire.cli import Progress, run, warn
from twowire.errors import InputError
from twowire.io.kaldi.rttm import format_rttm
from twowire.io.kaldi.sources import CHANNEL_HELP, RECORDED_HELP, Source, SourceOptions, list_sources
from twowire.io.places import open_text_output
from twowire.system import System
from twowire.threads import one_blas_thread
from twowire.turns import Turn


def main(
    system_dir: str,
    data_dir: Path,
    rttm_out: str,
    *,
    num_speakers: Annotated[int, "speakers in every recording; 0 takes them from reco2num_spk, or counts them"] = 0,
    channel: Annotated[str, CHANNEL_HELP] = SourceOptions.channel,
    recorded: Annotated[str, RECORDED_HELP] = "",
    job: Annotated[int, "number of this job, from 1; it takes its share of the recordings"] = 1,
    num_jobs: Annotated[int, "number of jobs that share the work"] = 1,
) -> None:
    if not 1 <= job <= num_jobs:
        raise InputError("--job must lie between 1 and --num-jobs")
    restart_after_crashes()
    diarizer = System(system_dir).diarizer
    sources = list_sources(data_dir, SourceOptions(num_speakers=num_speakers, channel=channel, recorded=recorded))
    own = sources[len(sources) * (job - 1) // num_jobs : len(sources) * job // num_jobs]

    def diarize(source: Source, audio: Playing) -> list[Turn]:
        return find_turns(diarizer, audio, source.hints)

    with one_blas_thread(), Progress("recordings", len(own)) as progress, open_text_output(rttm_out) as out:
        for source, turns in Driver(diarizer.rate).each(diarize, progress.over(own)):
            if isinstance(turns, InputError):
                progress.skip(source.name, turns)
                continue
            if not turns:
                warn(f"{source.name}: no speech was found")
            out.write(format_rttm(source.name, (t._replace(speaker=f"{source.name}-{t.speaker}") for t in turns)))


if __name__ == "__main__":
    run(main)
