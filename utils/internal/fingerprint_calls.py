#!/usr/bin/env python3
"""Write an archive of the calls' fingerprints, each under <key of its audio>:<name>, for find_repeats.py.

Those in <earlier>, an archive of the same kind, are copied. A call that cannot be read is left to the next stage.

Example:
  fingerprint_calls.py starter data/test exp/sides/fingerprints.ark exp/sides/split/fingerprints.1.ark
"""

from pathlib import Path
from typing import Annotated

from twowire.analysis.crashes import restart_after_crashes
from twowire.cli import Progress, run
from twowire.io.kaldi.sources import CHANNEL_HELP, SourceOptions, list_sources, share_of
from twowire.jobs.extraction import write_fingerprints
from twowire.system import System
from twowire.threads import one_blas_thread


def main(
    system_dir: str,
    data_dir: Path,
    earlier: Path,
    archive_out: Path,
    *,
    channel: Annotated[str, CHANNEL_HELP] = SourceOptions.channel,
    job: Annotated[int, "number of this job, from 1; it takes its share of the calls"] = 1,
    num_jobs: Annotated[int, "number of jobs that share the work"] = 1,
) -> None:
    restart_after_crashes()
    rate = System(system_dir).rate
    sources = list(share_of(list_sources(data_dir, SourceOptions(channel=channel)), job, num_jobs))
    with one_blas_thread(), Progress("calls", len(sources)) as progress:
        write_fingerprints(rate, progress.over(sources), earlier, archive_out)


if __name__ == "__main__":
    run(main)
