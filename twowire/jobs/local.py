"""Running jobs on this machine, as many at a time as its cores and its free memory allow."""

import subprocess
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from queue import SimpleQueue

from twowire import threads
from twowire.jobs.request import Request

Process = subprocess.Popen[bytes]


def run_jobs(request: Request, jobs: Sequence[int], start: Callable[[int, int], Process]) -> Iterator[tuple[int, int]]:
    """Call `start` with each job's number and its threads, and yield the number and exit status as each job ends.

    If the caller stops early, or is interrupted, the running jobs are stopped too.
    """
    at_once, own_threads = _plan(request, len(jobs))
    waiting, running, ended = list(reversed(jobs)), dict[int, Process](), SimpleQueue[tuple[int, int]]()

    def wait_for(job: int, process: Process) -> None:
        ended.put((job, process.wait()))

    try:
        while waiting or running:
            while waiting and len(running) < at_once:
                job = waiting.pop()
                running[job] = start(job, own_threads)
                threading.Thread(target=wait_for, args=(job, running[job]), daemon=True).start()
            job, status = ended.get()
            del running[job]
            yield job, status
    finally:
        if running:
            _stop(running.values())


def _plan(request: Request, jobs: int) -> tuple[int, int]:
    """Return how many jobs run at once, and the threads of each."""
    cores = threads.cores()
    at_once = min(jobs, request.max_running, cores // request.threads)
    if request.memory and at_once > 1:
        import psutil

        at_once = min(at_once, psutil.virtual_memory().available // request.memory)
    at_once = max(at_once, 1)
    return at_once, min(cores // at_once, max(threads.allowed(), request.threads))


def _stop(jobs: Iterable[Process]) -> None:
    """Ask the jobs and all their descendants to stop, and kill those that are left after three seconds."""
    import psutil

    family = []
    for job in jobs:
        with suppress(psutil.NoSuchProcess):
            family += [head := psutil.Process(job.pid), *head.children(recursive=True)]
    for stop in psutil.Process.terminate, psutil.Process.kill:
        for process in family:
            with suppress(psutil.NoSuchProcess):
                stop(process)
        family = psutil.wait_procs(family, timeout=3)[1]
