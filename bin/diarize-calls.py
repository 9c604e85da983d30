#!/usr/bin/env python3
"""Find who speaks when in each recording of a data directory, and write RTTM.

Speakers are named <recording>-1, <recording>-2, ... as they first appear. Turns overlap where people talk at once.

Example:
  diarize-calls.py starter data/test exp/rttm
"""

from pathlib import Path
from typing import Annotated

from twowire.analysis.crashes import restart_after_crashes
from twowire.analysis.driver import Driver
from twowire.cli import run
from twowire.io.kaldi.sources import CHANNEL_HELP, RECORDED_HELP, SourceOptions, list_sources
from twowire.jobs.extraction import run_of, write_turns
from twowire.storage.system_dir import SystemDir
from twowire.threads import one_blas_thread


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
    restart_after_crashes()
    system, options = (
        SystemDir(system_dir),
        SourceOptions(num_speakers=num_speakers, channel=channel, recorded=recorded),
    )
    sources = run_of(list_sources(data_dir, options), job, num_jobs)
    with one_blas_thread():
        write_turns(system, Driver(system.diarizer.rate), sources, rttm_out)


if __name__ == "__main__":
    run(main)
