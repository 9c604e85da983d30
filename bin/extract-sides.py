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
from twowire.analysis.driver import Driver
from twowire.cli import run
from twowire.io.kaldi.sources import SourceOptions, list_sources, share_of
from twowire.jobs.extraction import write_parts
from twowire.storage.system_dir import SystemDir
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
    system, sources = SystemDir(system_dir), list(share_of(list_sources(data_dir, options), job, num_jobs))
    with one_blas_thread():
        write_parts(system, Driver(system.rate), sources, sides_dir, keys_out)


if __name__ == "__main__":
    run(main)
