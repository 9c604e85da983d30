"""Kaldi's convention for job launchers: `[options] [JOB=1:n] log command...`."""

import re
import shlex
import signal
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

from twowire.errors import InputError
from twowire.jobs.launcher_options import Option, take_option

_OPERATORS = {"|", "||", "&&", ";", "(", ")"}
_REDIRECTION = re.compile(r"(&>|\d?(?:>>|>&|>|<))(\S*)")
_JOBS = re.compile(r"(\w+)=(\d+)(?::(\d+))?")
_UNITS = {"K": 1 << 10, "M": 1 << 20, "": 1 << 20, "G": 1 << 30, "T": 1 << 40}


@dataclass(frozen=True)
class Request:
    """What a launcher was asked to run. `options` holds those that are not Kaldi's common ones."""

    variable: str
    jobs: range
    log_pattern: str
    words: list[str]
    memory: int | None
    threads: int
    max_running: int
    options: list[Option]

    def _fill(self, text: str, job: int) -> str:
        return text.replace(self.variable, str(job)) if self.variable else text

    def log(self, job: int) -> Path:
        return Path(self._fill(self.log_pattern, job)).absolute()

    def _quote(self, word: str, job: int) -> str:
        if redirection := _REDIRECTION.fullmatch(word):
            return redirection[1] + (redirection[2] and shlex.quote(self._fill(redirection[2], job)))
        return word if word in _OPERATORS else shlex.quote(self._fill(word, job))

    def script(self, job: int, threads: int) -> str:
        """Return a bash script that runs one job into its log. Only operators and redirections are not literal."""
        command = " ".join(self._quote(word, job) for word in self.words)
        return (
            f"exec >{shlex.quote(str(self.log(job)))} 2>&1 </dev/null\n"
            f"export TWOWIRE_THREADS={threads} {{OMP,OPENBLAS,MKL}}_NUM_THREADS={threads}\n"
            f"printf '# %s\\n' {shlex.quote(command)} \"Started on $HOSTNAME at $(date)\"\n"
            f"(set -o pipefail; {command} )\n"
            'status=$?; echo "# Ended with status $status after $SECONDS s"; exit $status\n'
        )


def _size(text: str) -> int:
    match = re.fullmatch(r"(\d+(?:\.\d+)?)([KMGT]?)B?", text.upper())
    if not match:
        raise InputError(f"--mem: expected a size such as 500M or 4G, found '{text}'")
    return int(float(match[1]) * _UNITS[match[2]])


def _count(name: str, text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise InputError(f"{name}: expected a whole number above 0, found '{text}'")
    return int(text)


def parse(words: list[str]) -> Request:
    options: list[Option] = []
    variable, jobs = "", range(1, 2)
    while words:
        if match := _JOBS.fullmatch(words[0]):
            variable, jobs, words = match[1], range(int(match[2]), int(match[3] or match[2]) + 1), words[1:]
        elif words[0].startswith("-"):
            option, words = take_option(words)
            options.append(option)
        else:
            break
    if len(words) < 2 or not jobs:
        raise InputError("expected [options] [JOB=1:n] <log> <command>...")
    if len(jobs) > 1 and variable not in words[0]:
        raise InputError(f"{words[0]}: the name of the log must contain {variable}")
    # The user's options, from cmd.sh, come before those that a script adds: so the first request for memory wins.
    sizes = [_size(value or "") for name, value in options if name == "--mem"]
    threads = [_count(name, value or "") for name, value in options if name == "--num-threads"]
    limits = [_count(name, value or "") for name, value in options if name in ("--max-jobs-run", "-tc")]
    others = [option for option in options if option.name not in ("--mem", "--num-threads", "--max-jobs-run", "-tc")]
    memory, max_running = sizes[0] if sizes else None, min([len(jobs), *limits])
    return Request(variable, jobs, words[0], words[1:], memory, max([1, *threads]), max_running, others)


def launch(execute: Callable[[Request], Mapping[int, str]]) -> None:
    """Run the command line through `execute`, which returns how each failed job ended and cleans up on any exit."""
    program = Path(sys.argv[0]).name
    if sys.argv[1:] in ([], ["--help"], ["-h"]):
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # `--help | head` ends quietly
        print(sys.modules[execute.__module__].__doc__)
        sys.exit(not sys.argv[1:])
    exit_on_signals()
    try:
        request = parse(sys.argv[1:])
        for job in request.jobs:
            request.log(job).parent.mkdir(parents=True, exist_ok=True)
        failures = execute(request)
    except (InputError, OSError) as error:
        sys.exit(f"ERROR ({program}) {error}")
    if failures:
        log = request.log(min(failures))
        lines = log.read_text(errors="replace").splitlines() if log.exists() else []
        causes = [line for line in lines if line.startswith("ERROR")][:1] or [x for x in lines if x[:1] != "#"][-3:]
        summary = f"{len(failures)} of {len(request.jobs)} jobs failed; {log} {failures[min(failures)]}"
        sys.exit("\n".join([f"ERROR ({program}) {summary}", *causes]))


def exit_on_signals() -> None:
    """Turn a request to stop into SystemExit, so that the jobs are cancelled on the way out."""
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) != signal.SIG_IGN:  # nohup must keep working
            signal.signal(number, _exit_once)


def _exit_once(number: int, _: object) -> None:
    """Ignore further signals, which would interrupt the cancelling of the jobs."""
    for other in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(other, lambda *_: None)
    sys.exit(128 + number)
