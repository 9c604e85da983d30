"""Find the turns or the sides of the calls in a data directory. The steps and the index run this.

The launcher is the one in TWOWIRE_CMD, since it changes no result.

Example:
  python -m twowire.cli.extract --nj=4 starter data/test exp/sides
"""

import os
import shlex
import sys
from functools import partial
from pathlib import Path
from typing import Annotated

from twowire.analysis.crashes import restart_after_crashes
from twowire.cli import run
from twowire.io.audio import headerless
from twowire.jobs.extraction import Extraction, ExtractionOptions, Pass
from twowire.jobs.launcher import Launcher, python_command
from twowire.storage.system_dir import SystemDir
from twowire.threads import one_blas_thread


def main(
    system_dir: str,
    data_dir: Path,
    out_dir: Path,
    *,
    options: ExtractionOptions = ExtractionOptions(),
    system_id: Annotated[str, "that of an index, which may have been made without the system's companions"] = "",
    nj: Annotated[int, "jobs that share the work"] = 1,
    only: Annotated[Pass | None, "do just one job's share of this pass"] = None,
    job: Annotated[int, "the number of that job, from 1"] = 1,
) -> None:
    system = SystemDir(system_dir)
    system.adapt_to(system_id)
    extraction = Extraction(system, data_dir, out_dir, options, nj)
    launcher = Launcher(os.environ.get("TWOWIRE_CMD") or Launcher.command, extraction.jobs)

    def launch(work: Pass) -> None:
        script = python_command("twowire.cli.extract", f"--only={work}") + f' --job="$1" {shlex.join(sys.argv[1:])}'
        coding = f"{headerless.VARIABLE}={shlex.quote(os.environ.get(headerless.VARIABLE, ''))}"
        launcher.run(out_dir / "log" / work, f"{coding} {script}", system.memory)

    if not only and not (launcher.is_local and (launcher.jobs == 1 or extraction.is_small)):
        extraction.run(launch)
        return
    os.environ["TWOWIRE_JOB"] = str(job)  # the step or the index judges how many calls may be skipped
    restart_after_crashes()
    with one_blas_thread():
        if only:
            extraction.do_share(only, job)
        else:
            extraction.jobs = 1
            extraction.run(partial(extraction.do_share, job=1))


if __name__ == "__main__":
    run(main)
