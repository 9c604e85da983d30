#!/usr/bin/env python3
"""Usage: run.py [--mem 4G] [--num-threads N] [--max-jobs-run N] [JOB=1:n] <log> <command>...

Run jobs on this machine, as many at a time as its cores and free memory allow; spare cores become BLAS threads.
It fails if any job, or any part of a pipe, fails. Options meant for a cluster are ignored.

Example:
  run.py JOB=1:4 exp/log/deltas.JOB.log copy-feats.py scp:feats.JOB.scp ark:- '|' add-deltas.py ark:- ark:JOB.ark
"""

import os
import subprocess
from contextlib import suppress

from twowire.jobs.launcher import Request, launch


def plan(request: Request) -> tuple[int, int]:
    """Return how many jobs run at once, and the threads of each."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    at_once = min(len(request.jobs), request.max_running, cores // request.threads)
    if request.memory:
        import psutil

        at_once = min(at_once, psutil.virtual_memory().available // request.memory)
    at_once = max(at_once, 1)
    ceiling = os.environ.get("OMP_NUM_THREADS", "")
    return at_once, min(cores // at_once, max(int(ceiling), request.threads) if ceiling.isdecimal() else cores)


def stop_descendants() -> None:
    import psutil

    for stop in (psutil.Process.terminate, psutil.Process.kill):
        processes = psutil.Process().children(recursive=True)
        for process in processes:
            with suppress(psutil.NoSuchProcess):
                stop(process)
        psutil.wait_procs(processes, timeout=3)


def execute(request: Request) -> dict[int, str]:
    at_once, threads = plan(request)
    waiting = list(reversed(request.jobs))
    running: dict[int, tuple[int, subprocess.Popen[bytes]]] = {}
    failures = {}
    try:
        while waiting or running:
            while waiting and len(running) < at_once:
                job = waiting.pop()
                process = subprocess.Popen(["bash", "-c", request.script(job, threads)])
                running[process.pid] = job, process
            pid, status = os.wait()
            job, process = running.pop(pid)
            process.returncode = os.waitstatus_to_exitcode(status)
            if process.returncode:
                failures[job] = f"ended with status {process.returncode}"
    except BaseException:
        stop_descendants()
        raise
    return failures


if __name__ == "__main__":
    launch(execute)
