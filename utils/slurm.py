#!/usr/bin/env python3
"""Usage: slurm.py [--mem 4G] [--num-threads N] [--max-jobs-run N] [--OPTION VALUE]... [JOB=1:n] <log> <command>...

Run jobs as one Slurm job array and wait for them. Other options go to sbatch. It fails if any job fails, and
cancels the array if it is interrupted. The nodes must see the same files as this machine.

Example:
  slurm.py --partition speech --mem 4G JOB=1:40 exp/log/copy.JOB.log copy-feats.py scp:JOB.scp ark:JOB.ark
"""

import math
import shlex
import subprocess
import tempfile
import time
from pathlib import Path

from twowire.errors import InputError
from twowire.jobs.launcher import Request, launch

DEFAULT_MEMORY = 2 << 30
FILE_SERVER_DELAY = 10  # seconds for which a finished job's status may stay invisible


def submit(request: Request, folder: Path, name: str) -> str:
    for job in request.jobs:
        (folder / f"{job}.sh").write_text(request.script(job, request.threads), encoding="utf-8")
    own = f"{shlex.quote(str(folder))}/$SLURM_ARRAY_TASK_ID"
    script = (
        f"#!/bin/bash\nbash {own}.sh\nstatus=$?\necho $status >{own}.new\nmv {own}.new {own}.status\nexit $status\n"
    )
    options = {
        "--array": f"{request.jobs[0]}-{request.jobs[-1]}%{request.max_running}",
        "--cpus-per-task": request.threads,
        "--mem": f"{math.ceil((request.memory or DEFAULT_MEMORY) / 2**20)}M",
        "--output": str(folder).replace("%", "%%") + "/%a.out",
    } | request.options
    words = [f"{name}={value}" if name.startswith("--") else f"{name}{value}" for name, value in options.items()]
    result = subprocess.run(
        ["sbatch", "--parsable", *words, f"--job-name={name}"], input=script, capture_output=True, text=True
    )
    if result.returncode:
        raise InputError(" ".join(result.stderr.split()))
    return result.stdout.strip().partition(";")[0]


def is_queued(array: str) -> bool:
    """A controller that does not answer counts as yes."""
    result = subprocess.run(["squeue", "--noheader", f"--jobs={array}"], capture_output=True, text=True)
    return bool(result.stdout.strip()) if not result.returncode else "Invalid job id" not in result.stderr


def wait(array: str, folder: Path, count: int) -> None:
    """Watch the status files, which is quicker than `sbatch --wait`. The queue reveals jobs that Slurm killed."""
    started = last_seen = last_asked = time.monotonic()
    while len(list(folder.glob("*.status"))) < count and last_asked - last_seen < FILE_SERVER_DELAY:
        time.sleep(min(0.1 + (time.monotonic() - started) / 50, 2))
        if time.monotonic() - last_asked > 5:
            last_asked = time.monotonic()
            last_seen = last_asked if is_queued(array) else last_seen


def outcome(folder: Path, job: int) -> str:
    """Say how a job failed, or nothing if it did not."""
    status, output = folder / f"{job}.status", folder / f"{job}.out"
    code = int(status.read_text()) if status.exists() else None
    said = " ".join(output.read_text(errors="replace").split()) if output.exists() else ""
    return "" if code == 0 else f"{'was stopped by Slurm' if code is None else f'ended with status {code}'} {said}"


def execute(request: Request) -> dict[int, str]:
    logs = request.log(request.jobs[0]).parent
    with tempfile.TemporaryDirectory(prefix="slurm.", dir=logs, ignore_cleanup_errors=True) as scratch:
        folder = Path(scratch)
        name = f"{request.log(request.jobs[0]).name.partition('.')[0]}{folder.suffix}"
        try:
            wait(submit(request, folder, name), folder, len(request.jobs))
        except SystemExit:
            # By name, because a signal may arrive after the array is accepted but before its id is read.
            subprocess.run(["scancel", "--me", f"--name={name}"], start_new_session=True)
            raise
        return {job: how for job in request.jobs if (how := outcome(folder, job))}


if __name__ == "__main__":
    launch(execute)
