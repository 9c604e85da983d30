#!/usr/bin/env python3
"""Usage: run.py [--mem 4G] [--num-threads N] [--max-jobs-run N] [JOB=1:n] <log> <command>...

Run jobs on this machine, as many at a time as its cores and free memory allow; spare cores become BLAS threads.
It fails if any job, or any part of a pipe, fails. Options meant for a cluster are ignored.

Example:
  run.py JOB=1:4 exp/log/deltas.JOB.log copy-feats.py scp:feats.JOB.scp ark:- '|' add-deltas.py ark:- ark:JOB.ark
"""

import subprocess

from twowire.jobs.local import Process, run_jobs
from twowire.jobs.request import Request, launch


def execute(request: Request) -> dict[int, str]:
    def start(job: int, threads: int) -> Process:
        return subprocess.Popen(["bash", "-c", request.script(job, threads)])

    return {job: f"ended with status {status}" for job, status in run_jobs(request, request.jobs, start) if status}


if __name__ == "__main__":
    launch(execute)
