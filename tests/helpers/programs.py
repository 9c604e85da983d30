"""Running twowire's programs. A Python tool runs in a fork of the tests' process, which has its imports already."""

import os
import runpy
import shutil
import signal
import subprocess
import sys
import tempfile
import traceback

from twowire.io import log


def run_program(command, **options):
    """As `subprocess.run`, with the output captured. Any option but `cwd` gets a process of its own."""
    if command[0].endswith(".py") and options.keys() <= {"cwd"}:
        return _run_in_a_fork(command, options.get("cwd", "."))
    return subprocess.run(command, capture_output=True, **{"text": True, "timeout": 900} | options)


def _run_in_a_fork(command, folder):
    with tempfile.TemporaryFile("w+", encoding="utf-8") as out, tempfile.TemporaryFile("w+", encoding="utf-8") as said:
        if not (child := os.fork()):
            status = 1
            try:
                status = _be_the_tool(command, folder, out, said)
            finally:
                os._exit(status)
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        out.seek(0), said.seek(0)
        return subprocess.CompletedProcess(command, status, out.read(), said.read())


def _be_the_tool(command, folder, out, said):
    for number, descriptor in enumerate([os.open(os.devnull, os.O_RDONLY), out.fileno(), said.fileno()]):
        os.dup2(descriptor, number)
    sys.stdin, sys.stdout, sys.stderr = (
        os.fdopen(number, mode, encoding="utf-8", errors=errors)
        for number, mode, errors in [(0, "r", "strict"), (1, "w", "surrogateescape"), (2, "w", "backslashreplace")]
    )
    os.chdir(folder)
    signal.alarm(900)
    log._skipped, sys.argv = 0, [shutil.which(command[0]), *command[1:]]
    try:
        runpy.run_path(sys.argv[0], run_name="__main__")
        status = 0
    except SystemExit as ending:
        status = ending.code or 0
    except BaseException:
        status = traceback.format_exc()
    if isinstance(status, str):
        print(status, file=sys.stderr)
    sys.stdout.flush(), sys.stderr.flush()
    return 1 if isinstance(status, str) else status
