#!/usr/bin/env python3
"""Split each call of a data directory into its speakers, the sides, and give each side a vector.

Calls that <sides-dir> already holds, under any name, are not analysed again. The new ones go into <sides-dir>/parts,
and <keys-out> lists them all for join-sides.py, which finishes the directory.

Example:
  extract-sides.py starter data/test exp/sides exp/keys && join-sides.py starter exp/sides exp/keys
"""

from pathlib import Path
from typing import Annotated

from twowire.analysis.crashes import restart_after_crashes
from twowire.cli import Progress, log, run
from twowire.io.kaldi import tables
from twowire.io.kaldi.sources import SourceOptions, list_sources, share_of
from twowire.jobs.parts import analyse_into_parts
from twowire.system import System
from twowire.threads import one_blas_thread


def main(
    system_dir: str,
    data_dir: Path,
    sides_dir: Path,
    keys_out: Path,
    *,
    options: SourceOptions = SourceOptions(),
    job: Annotated[int, "number of this job, from 1; it takes its share of the calls"] = 1,
    num_jobs: Annotated[int, "number of jobs that share the work"] = 1,
) -> None:
    restart_after_crashes()
    system, sources = System(system_dir), list(share_of(list_sources(data_dir, options), job, num_jobs))
    with one_blas_thread(), Progress("calls", len(sources)) as progress:
        wanted, count = analyse_into_parts(system, progress.over(sources), sides_dir, progress.skip)
        tables.write_tokens(keys_out, wanted)
        log(f"Analysed {count} new calls")


if __name__ == "__main__":
    run(main)
