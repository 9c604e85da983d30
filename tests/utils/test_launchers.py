import os
import signal
import subprocess
import sys
import time

import psutil
import pytest
from helpers.waiting import is_alive, wait_until


@pytest.fixture(params=["run.py", pytest.param("slurm.py", marks=pytest.mark.slow)])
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


@pytest.mark.slow
def test_slurm_receives_the_requests_and_reports_refusals(tmp_path, run, slurm):
    names = ["SLURM_MEM_PER_NODE", "SLURM_CPUS_PER_TASK", "SLURM_ARRAY_TASK_ID"]
    run("utils/slurm.py", "--mem", "1G", "--num-threads", "2", "JOB=3:3", tmp_path / "log", "printenv", *names)
    assert "\n1024\n2\n3\n" in (tmp_path / "log").read_text()
    assert "partition" in run("utils/slurm.py", "--partition", "none", tmp_path / "log", "true", ok=False).stderr


def test_redirections_work_as_in_kaldi(tmp_path, run):
    words = ["(", "echo", "JOB", ";", "echo", "a > b", ")", ">out.JOB", "2>/dev/null", "&&", "cat", "<out.JOB", ">>all"]
    run("utils/run.py", "-V", "-pe", "smp", "2", "-tc", "1", "JOB=1:2", "JOB.log", *words, cwd=tmp_path)
    assert (tmp_path / "out.2").read_text() == "2\na > b\n"
    assert (tmp_path / "all").read_text() == "1\na > b\n2\na > b\n"


def test_run_py_needs_no_call_that_macos_lacks(tmp_path, run, root):
    code = "import os, runpy, sys; del os.sched_getaffinity, os.waitid; runpy.run_path(sys.argv.pop(1), {}, '__main__')"
    run(sys.executable, "-c", code, root / "utils/run.py", "JOB=1:3", "JOB.log", "touch", "JOB", cwd=tmp_path)
    assert sorted(path.name for path in tmp_path.glob("?")) == ["1", "2", "3"]


def test_an_array_above_the_limit_of_the_cluster_is_split(tmp_path, run, slurm):
    job = "echo JOB; [ JOB != 7 ]"
    said = run("utils/slurm.py", "--requeue", "JOB=3:7", tmp_path / "JOB.log", "sh", "-c", job, ok=False).stderr
    assert "1 of 5 jobs failed" in said and "7.log ended with status 1" in said
    assert all(f"\n{number}\n" in (tmp_path / f"{number}.log").read_text() for number in range(3, 8))


def test_a_requeued_job_is_no_failure_and_a_cancelled_one_is(tmp_path, root, slurm):
    """The first attempt fails on the signal, as a pre-empted job does, before Slurm ends the script around it."""
    job = '[ -n "$SLURM_RESTART_COUNT" ] || { echo $SLURM_JOB_ID >id; exec sleep 100; }'
    for action, status in [(["scontrol", "requeue"], 0), (["scancel"], 1)]:
        (tmp_path / "id").write_text("")
        with subprocess.Popen([root / "utils/slurm.py", "log", "sh", "-c", job], cwd=tmp_path) as process:
            wait_until((tmp_path / "id").read_text)
            number = (tmp_path / "id").read_text().strip()
            next(tmp_path.glob("slurm.*/0")).joinpath("1.failed").write_text("143\n")
            subprocess.run([*action, number], check=True)
            time.sleep(2)  # a node refuses a job that starts again in the second in which it was stopped
            restart = ["scontrol", "update", f"JobId={number}", "StartTime=now"]  # Slurm would wait two minutes
            wait_until(lambda words=restart: subprocess.run(words, capture_output=True) and process.poll() is not None)
        assert process.returncode == status
