import signal
import subprocess
import sys

import pytest

TOOL = """
import os, signal, time
__file__ = None
from twowire.cli import run, skip
from twowire.analysis.crashes import attempt, restart_after_crashes
from twowire.errors import InputError

def main(*items: str):
    restart_after_crashes()
    done = []
    for item in items:
        try:
            with attempt(item):
                exec(item)
            done.append(item)
        except InputError as error:
            skip(item, error)
    print(*done)

run(main)
"""


@pytest.mark.parametrize(
    ("item", "cause"),
    [
        ("signal.raise_signal(9)", "its job was killed, probably for lack of memory"),
        ("os._exit(1)", "its job crashed (status 1)"),
        ("bytes(1<<60)", "there is not enough memory for it"),
    ],
)
def test_an_item_that_kills_its_job_is_named_and_costs_only_itself(item, cause):
    result = subprocess.run([sys.executable, "-c", TOOL, "1", item, "2"], capture_output=True, text=True, check=True)
    assert result.stdout == "1 2\n" and f"Skipped {item}: {cause}" in result.stderr


@pytest.mark.parametrize(("number", "status"), [(signal.SIGTERM, 143), (signal.SIGINT, -signal.SIGINT)])
def test_a_request_to_stop_is_no_crash(number, status):
    command = [sys.executable, "-c", TOOL, "print(flush=True); time.sleep(60)"]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, preexec_fn=lambda: signal.signal(number, signal.SIG_DFL)
    ) as tool:
        tool.stdout.readline()
        tool.send_signal(number)
        assert tool.stdout.read() == b"" and tool.wait() == status
