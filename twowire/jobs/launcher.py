"""Running a bash script as numbered jobs, here or through Kaldi's $cmd, and skipping those that are already done."""

import os
import re
import shlex
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import twowire
from twowire import threads
from twowire.errors import InputError, JobError
from twowire.io import journal
from twowire.jobs import bar, local
from twowire.jobs.request import parse
from twowire.jobs.stamps import Job

FILE_SERVER_DELAY = 75  # seconds for which what another machine wrote may stay invisible, as in Kaldi's slurm.pl
_THREAD_VARIABLES = "TWOWIRE_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"
# Kaldi's launchers pass on no variable but PATH.
_PASSED_ON = "PATH", "PYTHONPATH", "PYTHONUTF8", "LC_ALL", "TWOWIRE_ROOT", "TWOWIRE_LOCKS", "OPENBLAS_THREAD_TIMEOUT"


@dataclass(frozen=True)
class Launcher:
    """A `command` as in cmd.sh, such as "slurm.py --partition speech", and how many `jobs` share a piece of work."""

    command: str = "run.py"
    jobs: int = 1

    def __post_init__(self) -> None:
        if self.jobs < 1:
            raise InputError(f"--nj: expected a whole number above 0, found '{self.jobs}'")

    @property
    def is_local(self) -> bool:
        """Whether the command is run.py, whose work this process does itself."""
        return Path(self.command.split()[0]).name == "run.py"

    def run(self, base: Path, script: str, memory: str = "", doing: str = "", is_share: bool = True) -> list[Job]:
        """Run a script once for each job, with the job's number as its argument. Logs are named `base`.NUMBER.log.

        If each job `is_share` of the work, it may find nothing to do. What the jobs read, wrote and skipped is added
        to this process's journal.
        """
        base.parent.mkdir(parents=True, exist_ok=True)
        Path(f"{(base := base.absolute())}.job").write_bytes(os.fsencode(script))
        jobs = [Job(base, number) for number in range(1, self.jobs + 1)]
        if pending := [job for job in jobs if not job.is_done()]:
            for job in pending:
                job.stamp.unlink(missing_ok=True)
                job.log.unlink(missing_ok=True)
            words = self.command.split()
            if memory and not any(re.match("--mem(-per-[cg]pu)?(=|$)", word) for word in words):  # the user's wins
                words += ["--mem", memory]
            variables = {"TWOWIRE_LOG": "", "TWOWIRE_CMD": os.environ.get("TWOWIRE_CMD", "")}
            if is_share and "TWOWIRE_JOB_DEVICE" in os.environ:
                variables["TWOWIRE_DEVICE"] = os.environ["TWOWIRE_JOB_DEVICE"]
            with bar.showing(self.jobs, doing or os.environ.get("TWOWIRE_DOING") or "Starting"):
                if self.is_local:
                    failure = _run_here(words[1:], pending, variables, is_share)
                else:
                    failure = _submit(words, base, jobs, variables)
            if failure:
                raise JobError(next(filter(None, map(_cause, pending)), f"{base.name} failed: {failure}"))
        for job in jobs if journal.active() else ():
            for entry in journal.entries(job.stamp):
                journal.record(*entry)
        return jobs


def launcher_of_step(command: str, jobs: int | None) -> Launcher:
    """Return the launcher of --cmd and --nj. If jobs run on a cluster, only they are asked for TWOWIRE_DEVICE."""
    os.environ["TWOWIRE_JOB_DEVICE"] = os.environ.get("TWOWIRE_DEVICE") or os.environ.get("TWOWIRE_JOB_DEVICE", "")
    if not re.search(r"(^|/)run\.p[ly]$", command.split()[0]):
        os.environ.pop("TWOWIRE_DEVICE", None)
    return Launcher(command, threads.cores() if jobs is None else jobs)


def _run_here(options: Sequence[str], jobs: Sequence[Job], variables: Mapping[str, str], is_share: bool) -> str:
    """Return how a job failed, or "" if none did."""

    def start(place: int, own_threads: int) -> local.Process:
        own = dict.fromkeys(_THREAD_VARIABLES, str(own_threads))
        own |= {"TWOWIRE_JOB": str(jobs[place].number)} if is_share else {}
        with open(jobs[place].log, "wb") as log:
            return jobs[place].start({**variables, **own}, log)

    failure, request = "", parse([*options, f"JOB=1:{len(jobs)}", "JOB.log", "bash"])
    for place, status in local.run_jobs(request, range(len(jobs)), start):
        if status:
            failure = f"{jobs[place].log} ended with status {status}"
        else:
            jobs[place].complete()
    return failure


def _submit(command: Sequence[str], base: Path, jobs: Sequence[Job], variables: Mapping[str, str]) -> str:
    """Hand the jobs to a launcher that follows Kaldi's convention. Return what it said if it failed, or else ""."""
    if not command[0].endswith(".py") and re.search(r"[^\w./+=:,@%\x80-\U0010ffff-]", str(base)):
        raise InputError(f"{base.parent}: {command[0]} cannot quote this path; rename it, or use run.py or slurm.py")
    passed = {name: os.environ[name] for name in _PASSED_ON if name in os.environ} | dict(variables)
    lines = [f"export {name}={shlex.quote(value)}" for name, value in passed.items()]
    lines += [f"export {name}=${{TWOWIRE_THREADS:-1}}" for name in _THREAD_VARIABLES[1:]]
    lines += ["export TWOWIRE_JOB=$1", f'{python_command("twowire.jobs.stamps", base)} "$1"\n']
    Path(f"{base}.sh").write_bytes(os.fsencode("\n".join(lines)))
    variable = "JOB"
    while variable in str(base):
        variable += "X"
    words = [*command, f"{variable}=1:{len(jobs)}", f"{base}.{variable}.log", "bash", f"{base}.sh", variable]
    with subprocess.Popen(words, stdin=subprocess.DEVNULL, stderr=subprocess.PIPE, close_fds=False) as launcher:
        try:
            said = launcher.communicate()[1].decode(errors="replace")
        finally:
            launcher.terminate()
    deadline = time.monotonic() + FILE_SERVER_DELAY
    while not (launcher.returncode or all(job.stamp.exists() for job in jobs) or time.monotonic() > deadline):
        time.sleep(1)
    if all(job.stamp.exists() for job in jobs):
        return ""
    return " ".join(said.splitlines()[-5:]) or f"{command[0]} ended with status {launcher.returncode}"


def python_command(module: str, *arguments: object) -> str:
    """Return the shell command that runs a module of this very library, with this Python."""
    path = shlex.quote(str(Path(twowire.__file__).parents[1]))
    words = shlex.join([sys.executable, "-P", "-X", "utf8", "-m", module, *map(str, arguments)])
    return f"PYTHONPATH={path}${{PYTHONPATH:+:$PYTHONPATH}} exec {words}"


def _cause(job: Job) -> str:
    """Return the error in the log of a job that failed, or else the log's last lines."""
    if job.stamp.exists() or not job.log.exists():
        return ""
    lines = [line for line in job.log.read_text("utf-8", "replace").splitlines() if not line.startswith("#")]
    cause = next((line for line in lines if line.startswith("ERROR")), "\n".join(lines[-5:]))
    return f"{cause} (from {job.log})" if cause and not cause.endswith(".log)") else cause
