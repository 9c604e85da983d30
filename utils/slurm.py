#!/usr/bin/env python3
"""Usage: slurm.py [--mem 4G] [--num-threads N] [--max-jobs-run N] [--gpu N] [--config FILE] [sbatch options]
                [JOB=1:n] <log> <command>...

Run jobs as a Slurm job array and wait for them. It fails if any job fails, and cancels the array if it is
interrupted or gives up. --config is a file as Kaldi's conf/slurm.conf. The nodes must see the same files as this
machine.

Example:
  slurm.py --partition speech --mem 4G JOB=1:40 exp/log/copy.JOB.log copy-feats.py scp:JOB.scp ark:JOB.ark
"""

import math
import os
import re
import shlex
import subprocess
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from twowire.errors import InputError
from twowire.jobs.launcher import FILE_SERVER_DELAY
from twowire.jobs.launcher_options import Option, QueueConfig
from twowire.jobs.request import Request, launch

DEFAULT_MEMORY = "2G"
MEMORY_OPTIONS = ("--mem", "--mem-per-cpu", "--mem-per-gpu")  # sbatch refuses any two together
MEMORY_VARIABLES = ("SBATCH_MEM_PER_NODE", "SBATCH_MEM_PER_CPU", "SBATCH_MEM_PER_GPU")
KILLED = {"BOOT_FAIL", "CANCELLED", "DEADLINE", "NODE_FAIL", "OUT_OF_MEMORY", "TIMEOUT"}
ENDED = KILLED | {"COMPLETED", "FAILED", "PREEMPTED"}


class Array(NamedTuple):
    """A job array's number, and its cluster if sbatch named one."""

    number: str
    cluster: str = ""


def ask(program: str, cluster: str, *words: str) -> subprocess.CompletedProcess[str]:
    """Run squeue or scancel without the filters that the user's environment may set for them."""
    plain = {name: value for name, value in os.environ.items() if not name.startswith(("SQUEUE_", "SCANCEL_"))}
    command = [program, *[f"--clusters={cluster}"] * bool(cluster), *words]
    return subprocess.run(command, capture_output=True, text=True, env=plain, start_new_session=True)


def sbatch_command(request: Request) -> list[str]:
    """Turn Kaldi's options into Slurm's. Where two disagree, the command line wins over the configuration file."""
    given = dict(request.options)
    config = QueueConfig(Path(given["--config"] or "") if "--config" in given else None)
    asked = [option for option in request.options if option.name not in ("--config", "-V")]
    memory = config.defaults.get("--mem", DEFAULT_MEMORY)
    if request.memory is not None:
        memory = f"{math.ceil(request.memory / 2**20)}M" if request.memory else "0"
    threads = str(request.threads if request.threads > 1 else config.defaults.get("--num-threads", 1))
    implied = config.defaults | {"--mem": memory, "--num-threads": threads}
    if any(name in os.environ for name in MEMORY_VARIABLES) or any(o.name in MEMORY_OPTIONS for o in config.options):
        del implied["--mem"]
    options = [Option("--cpus-per-task", threads), *config.options]
    for option in [*(Option(*item) for item in implied.items() if item[0] not in given), *asked]:
        options += [own for own in config.translate(option) if own.name != "--num-threads"]
    for option in [option for option in options if option.name in MEMORY_OPTIONS][:-1]:
        options.remove(option)
    return [config.program, "--parsable", *(word for option in options for word in option.words())]


def array_limits() -> tuple[int, int]:
    """Return the cluster's bound on an array's indices, and the most tasks in one."""
    settings = subprocess.run(["scontrol", "show", "config"], capture_output=True, text=True).stdout
    size, tasks = (re.search(rf"\b{name}\s*=\s*(\d+)", settings) for name in ("MaxArraySize", "max_array_tasks"))
    bound = int(size[1]) if size else 1001
    return bound, max(min(bound, int(tasks[1]) if tasks else bound), 1)


def submit(command: list[str], request: Request, jobs: range, tasks: range, folder: Path) -> Array:
    """Start the jobs as the tasks of an array. Each task leaves TASK.ok or TASK.failed."""
    folder.mkdir()
    for job, task in zip(jobs, tasks, strict=True):
        (folder / f"{task}.sh").write_text(request.script(job, request.threads), encoding="utf-8")
    script = (
        f"#!/bin/bash\nown={shlex.quote(str(folder))}/$SLURM_ARRAY_TASK_ID\n"
        'rm -f "$own.failed"\nbash "$own.sh" && exec touch "$own.ok"\n'
        'status=$?\necho $status >"$own.new"\nmv "$own.new" "$own.failed"\nexit $status\n'
    )
    array = f"--array={tasks[0]}-{tasks[-1]}%{request.max_running}"
    output = f"--output={str(folder).replace('%', '%%')}/%a.out"
    result = subprocess.run([*command, array, output], input=script, capture_output=True, text=True)
    if result.returncode or not result.stdout.strip():
        raise InputError(" ".join(result.stderr.split()) or "sbatch gave no job id")
    return Array(*result.stdout.split()[-1].split(";", 1))


def task_states(array: Array) -> list[str]:
    """A controller that does not answer leaves them unknown. It forgets a task some minutes after its end."""
    words = "--noheader", "--all", "--array", "--states=all", "--format=%T", f"--jobs={array.number}"
    result = ask("squeue", array.cluster, *words)
    states = [line.strip() for line in result.stdout.splitlines() if line.strip() and not line.startswith("CLUSTER:")]
    return states if not result.returncode or "Invalid job id" in result.stderr else ["UNKNOWN"]


def is_explained(failed: int, silent: int, states: list[str]) -> bool:
    """Whether Slurm's record explains every task that left no .ok file, including those that left no status at all."""
    killed = sum(state in KILLED for state in states)
    return silent <= killed and (not states or failed <= killed + states.count("FAILED"))


def wait(array: Array, folder: Path, tasks: range) -> None:
    """Watch the status files, which is quicker than `sbatch --wait`.

    A failure counts only once the queue agrees, because a pre-empted job fails and is then run again.
    """
    started = last_seen = last_asked = time.monotonic()
    while True:
        pause = min(0.1 + (time.monotonic() - started) / 50, 2)
        time.sleep(pause)
        files = set(os.listdir(folder))
        failed = [task for task in tasks if f"{task}.ok" not in files]
        silent = [task for task in failed if f"{task}.failed" not in files]
        if not failed:
            return
        if time.monotonic() - last_asked < (5 if silent else 5 * pause):
            continue
        states, last_asked = task_states(array), time.monotonic()
        if not ENDED.issuperset(states):
            last_seen = last_asked
        elif last_asked - last_seen > FILE_SERVER_DELAY or is_explained(len(failed), len(silent), states):
            return
        tempfile.NamedTemporaryFile(dir=folder).close()  # a change makes NFS read the folder afresh


def outcome(folder: Path, task: int) -> str:
    """Say how a task failed, or nothing if it did not."""
    if (folder / f"{task}.ok").exists():
        return ""
    status, output = folder / f"{task}.failed", folder / f"{task}.out"
    how = f"ended with status {int(status.read_text())}" if status.exists() else "was stopped by Slurm"
    return " ".join([how, *(output.read_text(errors="replace").split() if output.exists() else [])])


def execute(request: Request) -> dict[int, str]:
    """More jobs than an array may hold are run as one array after another."""
    command, (bound, most) = sbatch_command(request), array_limits()
    first_log = request.log(request.jobs[0])
    failures: dict[int, str] = {}
    with tempfile.TemporaryDirectory(prefix="slurm.", dir=first_log.parent, ignore_cleanup_errors=True) as scratch:
        name = f"{first_log.name.partition('.')[0]}{Path(scratch).suffix}"
        array, is_done = Array(""), False
        try:
            for start in range(0, len(request.jobs), most):
                jobs = request.jobs[start : start + most]
                tasks, folder = jobs if jobs[-1] < bound else range(len(jobs)), Path(scratch, str(start))
                array = submit([*command, f"--job-name={name}"], request, jobs, tasks, folder)
                wait(array, folder, tasks)
                failures |= {job: how for job, task in zip(jobs, tasks, strict=True) if (how := outcome(folder, task))}
            is_done = not failures
        finally:
            # No job may outlive its script. By name, because a signal may come before an array's number is read.
            if not is_done:
                ask("scancel", array.cluster, "--me", f"--name={name}")
    return failures


if __name__ == "__main__":
    launch(execute)
