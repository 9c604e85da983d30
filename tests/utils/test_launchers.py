import os
import signal
import subprocess

import psutil
import pytest
from helpers.waiting import is_alive, wait_until


@pytest.fixture(params=["run.py", "slurm.py"])
def launcher(request, root):
    if request.param == "slurm.py":
        request.getfixturevalue("slurm")
    return root / "utils" / request.param


def test_jobs_get_their_number_a_log_and_literal_words(tmp_path, run, launcher):
    word = f"$(touch {tmp_path}/ran);*"
    run(launcher, "--mem", "100M", "JOB=1:2", tmp_path / "a b/x.JOB.log", "echo", "JOB", word, "|", "cat")
    assert f"\n2 {word}\n" in (tmp_path / "a b/x.2.log").read_text()
    assert not (tmp_path / "ran").exists()


def test_one_failed_part_of_one_pipe_fails_the_run_and_shows_why(tmp_path, run, launcher):
    job = "[ JOB = 1 ] || { echo ERROR no luck >&2; exit 3; }"
    message = run(launcher, "JOB=1:2", tmp_path / "JOB.log", "sh", "-c", job, "|", "cat", ok=False).stderr
    assert "1 of 2 jobs failed" in message and "2.log ended with status 3" in message and "ERROR no luck" in message


def test_an_interrupt_stops_the_jobs(tmp_path, launcher):
    pid = tmp_path / "pid"
    process = subprocess.Popen(
        [launcher, tmp_path / "log", "sh", "-c", f"echo $$ > {pid}; exec sleep 100"],
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    wait_until(lambda: pid.exists() and pid.read_text())
    job = psutil.Process(int(pid.read_text()))
    process.send_signal(signal.SIGINT)
    assert process.wait() == 130
    wait_until(lambda: not is_alive(job))


def test_jobs_times_threads_never_exceed_the_cores(tmp_path, run):
    cores = len(os.sched_getaffinity(0))
    environment = {name: value for name, value in os.environ.items() if name != "OMP_NUM_THREADS"}
    for options, threads in [([], 1), (["--mem", "999T"], cores)]:  # too big to share the machine, so one at a time
        words = [f"JOB=1:{cores + 1}", tmp_path / "JOB.log", "printenv", "OPENBLAS_NUM_THREADS"]
        run("utils/run.py", *options, *words, env=environment)
        assert f"\n{threads}\n" in (tmp_path / "1.log").read_text()


def test_slurm_receives_the_requests_and_reports_refusals(tmp_path, run, slurm):
    names = ["SLURM_MEM_PER_NODE", "SLURM_CPUS_PER_TASK", "SLURM_ARRAY_TASK_ID"]
    run("utils/slurm.py", "--mem", "1G", "--num-threads", "2", "JOB=3:3", tmp_path / "log", "printenv", *names)
    assert "\n1024\n2\n3\n" in (tmp_path / "log").read_text()
    assert "partition" in run("utils/slurm.py", "--partition", "none", tmp_path / "log", "true", ok=False).stderr
