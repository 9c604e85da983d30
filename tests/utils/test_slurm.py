"""What slurm.py asks of sbatch, and how long it waits, without a cluster."""

import importlib.util
import itertools
from types import SimpleNamespace

import pytest

from twowire.errors import InputError
from twowire.jobs.request import parse

CONFIG = """\ufeff# A cluster\r
command sbatch --export=PATH  --ntasks-per-node=1\r
option mem=* --mem-per-cpu $0
option mem=0          # adds nothing
option num_threads=* --cpus-per-task $0
default gpu=0
option gpu=0 -p shared
option gpu=* -p gpu --gres=gpu:$0
"""


@pytest.fixture
def launcher(root):
    spec = importlib.util.spec_from_file_location("slurm_launcher", root / "utils/slurm.py")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def sent(launcher, options):
    request = parse([*options.split(), "log.JOB", "true"])
    assert request.log_pattern == "log.JOB"
    return " ".join(launcher.sbatch_command(request)[3:])


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("--exclusive", "--mem=2G --exclusive"),
        ("--exclusive user --nice --requeue -O -pspeech", "--mem=2G --exclusive=user --nice --requeue -O -pspeech"),
        ("--newer-flag JOB=1:4 --nice -5 --export A=1", "--mem=2G --newer-flag --nice=-5 --export=A=1"),
        ("--mem-per-cpu 1G --mem 4G", "--mem-per-cpu=1G"),
        ("--mem 8G --mem 500M", "--mem=8192M"),
        ("--mem=300 --gpu 2", "--mem=300M --gres=gpu:2"),
        ("--mem 0 --gpu 0", ""),
    ],
)
def test_options_reach_sbatch(launcher, options, expected):
    assert sent(launcher, options) == expected


def test_memory_from_the_environment_wins(launcher, monkeypatch):
    monkeypatch.setenv("SBATCH_MEM_PER_CPU", "1G")
    assert sent(launcher, "--mem 4G") == ""


def test_a_kaldi_configuration_file_translates_options(launcher, tmp_path):
    config = tmp_path / "slurm.conf"
    config.write_text(CONFIG)
    common = "--export=PATH --ntasks-per-node=1"
    assert sent(launcher, f"--config {config} --mem 1G") == f"{common} -p shared --mem-per-cpu=1024M --cpus-per-task=1"
    assert (
        sent(launcher, f"--config {config} --gpu 1 --mem 0 --num-threads 3 --qos low")
        == f"{common} --cpus-per-task=3 -p gpu --gres=gpu:1 --qos=low"
    )
    config.write_text("command sbatch\nopt mem=* --mem $0\n")
    with pytest.raises(InputError, match="line 2"):
        sent(launcher, f"--config {config}")


@pytest.mark.parametrize(
    ("state", "stale", "appears", "waited"),
    [
        ("COMPLETED", False, 70, 70),
        ("COMPLETED", True, 40, 40),
        ("COMPLETED", False, 999, 75),
        ("TIMEOUT", False, 999, 5),
    ],
)
def test_a_slow_file_server_is_waited_for_but_a_killed_job_is_not(launcher, tmp_path, state, stale, appears, waited):
    clock = SimpleNamespace(now=0.0)

    def sleep(seconds):
        clock.now += seconds
        if clock.now >= appears:
            (tmp_path / "1.ok").touch()

    if stale:  # left by an attempt that was pre-empted
        (tmp_path / "1.failed").write_text("143\n")
    launcher.time = SimpleNamespace(sleep=sleep, monotonic=lambda: clock.now)
    launcher.task_states = lambda array: [state]
    launcher.wait("7", tmp_path, range(1, 2))
    assert waited <= clock.now < waited + 8


def test_a_job_on_another_cluster_is_watched_there_and_cancelled_when_given_up(launcher, tmp_path, monkeypatch):
    programs = {
        "sbatch": "echo '7;far'",
        "scontrol": "true",
        "squeue": '[[ $1 == --clusters=far && -z $SQUEUE_USERS ]] && printf "CLUSTER: far\\n%s\\n" "$(<state)"',
        "scancel": 'echo "$1 $SCANCEL_STATE" >cancelled',
    }
    for name, body in programs.items():
        (tmp_path / name).write_text(f"#!/bin/bash\n{body}\n")
        (tmp_path / name).chmod(0o755)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=":")
    monkeypatch.setenv("SQUEUE_USERS", "nobody"), monkeypatch.setenv("SCANCEL_STATE", "PENDING")
    (tmp_path / "state").write_text("RUNNING")
    assert launcher.task_states(launcher.Array("7", "far")) == ["RUNNING"]
    (tmp_path / "state").write_text("COMPLETED")  # but its status file never comes
    ticks = itertools.count(step=10)
    launcher.time = SimpleNamespace(sleep=lambda _: None, monotonic=lambda: next(ticks))
    assert launcher.execute(parse(["JOB=1:1", str(tmp_path / "log.JOB"), "true"])) == {1: "was stopped by Slurm"}
    assert (tmp_path / "cancelled").read_text() == "--clusters=far \n"
