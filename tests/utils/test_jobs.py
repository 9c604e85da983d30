"""The step library, through a small step that copies an archive in parallel and notes each job that really ran."""

import os
import pty
import signal
import subprocess
from contextlib import suppress

import psutil
import pytest
from helpers.waiting import is_alive, wait_until

STEP = """#!/usr/bin/env bash
# Copy matrices.
form=ark      # Form of the copy
num_copies=1  # Unused
. {root}/utils/step.sh
(($# == 2)) || usage
table=$1 dir=$2
begin "$dir"
work() {{
  echo "$1" >>"$dir/ran"
  [[ ! -e $dir/fail.$1 ]] || copy-feats.py ark:/no/such ark:- | cat
  [[ ! -e $dir/hang.$1 ]] || copy-feats.py "ark:sleep 100 |" "ark:$dir/$1.ark"
  copy-feats.py "scp,p:$dir/in.$1.scp" "$form,scp:$dir/$1.ark,$dir/$1.scp"
}}
if stage 1 Copying; then
  split_table "$table" "$dir/in.JOB.scp"
  parallel copy work
  merge_tables "$dir/JOB.scp" "$dir/all.scp"
fi
finish "$table"
"""
KALDI_STYLE_LAUNCHER = """#!/bin/bash
# As Kaldi's launchers do: take JOB=1:n, paste the words into a command, and pass on no variables but PATH.
while [[ $1 == --* ]]; do shift 2; done
for job in $(seq "${1#JOB=1:}"); do
  command="(${*:3}) >$2 2>&1"
  env -i PATH="$PATH" bash -c "${command//JOB/$job}" || exit
done
"""


class Step:
    def __init__(self, tmp_path, root, run):
        self.script, self.table, self.run = tmp_path / "step.sh", tmp_path / "in.scp", run
        self.out = tmp_path / "JOB, 'é' $(touch pwned)"
        self.script.write_text(STEP.format(root=root))
        self.script.chmod(0o755)
        for name in "ab":
            (tmp_path / name).write_text("[ 1 2 ]\n")
        self.table.write_text("a a\nb b\n")

    def __call__(self, *options, ok=True):
        """Return the jobs that ran, and keep the messages."""
        (self.out / "ran").unlink(missing_ok=True)
        self.said = self.run(
            self.script, "--nj", 2, *options, self.table, self.out, ok=ok, cwd=self.table.parent
        ).stderr
        return sorted((self.out / "ran").read_text().split()) if (self.out / "ran").exists() else []

    def keys(self):
        return [line.split()[0] for line in (self.out / "all.scp").read_text().splitlines()]


@pytest.fixture
def step(tmp_path, root, run):
    return Step(tmp_path, root, run)


def test_work_is_reused_until_an_input_an_output_or_an_option_changes(step, tmp_path):
    assert step() == ["1", "2"] and step.keys() == ["a", "b"]
    assert step("--num-copies", 2) == []
    (tmp_path / "b").write_text("[ 3 4 ]\n")
    assert step() == ["2"]
    (step.out / "1.ark").unlink()
    assert step() == ["1"]
    assert step("--form", "ark,t") == ["1", "2"]
    assert not (tmp_path / "pwned").exists()


def test_a_failure_shows_its_cause_and_only_the_failed_job_runs_again(step):
    step.out.mkdir()
    (step.out / "fail.2").touch()
    step(ok=False)
    assert "/no/such: No such file" in step.said and not (step.out / "all.scp").exists()
    (step.out / "fail.2").unlink()
    assert step() == ["2"] and step.keys() == ["a", "b"]


@pytest.mark.parametrize(
    ("send", "number"), [(os.killpg, signal.SIGINT), (os.kill, signal.SIGTERM), (os.killpg, signal.SIGKILL)]
)
def test_a_signal_stops_every_job_and_the_same_command_finishes_the_work(step, send, number):
    step.out.mkdir()
    (step.out / "hang.2").touch()
    process = subprocess.Popen(
        [step.script, "--nj", "2", step.table, step.out],
        cwd=step.table.parent,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    wait_until(lambda: (step.out / "log/copy.1.done").exists() and any(step.out.glob(".2.ark.*")))
    family = psutil.Process(process.pid).children(recursive=True)
    send(process.pid, number)
    assert process.wait() != 0
    wait_until(lambda: not any(is_alive(member) for member in family))
    assert not (step.out / "2.ark").exists()
    (step.out / "hang.2").unlink()
    assert step() == ["2"] and step.keys() == ["a", "b"]
    assert not list(step.out.glob(".*.part"))


def test_skips_are_listed_also_when_reused_and_too_many_fail_the_step(step, tmp_path):
    step.table.write_text("a a\nb b\nc missing\n")
    for _ in range(2):
        step("--nj", 4)  # more jobs than entries, and one job with nothing but a bad entry
        assert "Skipped c: " in step.said and (step.out / "skipped").read_text().startswith("c\t")
    step.table.write_text("a a\nb b\nc missing\nd missing\n")
    step(ok=False)
    assert "skipped 2 of 4" in step.said
    step("--max-skipped", 0.5)
    (tmp_path / "missing").write_text("[ 5 6 ]\n")
    step()
    assert step.keys() == list("abcd") and not (step.out / "skipped").read_text()


def test_a_command_that_names_no_file_is_never_reused(step):
    step.table.write_text("a cat a |\nb echo [ 1 ] |\n")
    step()
    assert step() == ["2"]


def test_kaldi_style_launchers_work_and_are_never_given_an_unsafe_path(step, tmp_path):
    launcher = tmp_path / "queue.pl"
    launcher.write_text(KALDI_STYLE_LAUNCHER)
    launcher.chmod(0o755)
    step("--cmd", f"{launcher} --mem 2G", ok=False)
    assert "cannot quote this path" in step.said and not (tmp_path / "pwned").exists()
    step.out = tmp_path / "plain"
    assert step("--cmd", f"{launcher} --mem 2G") == ["1", "2"] and step.keys() == ["a", "b"]


def test_options_come_from_a_file_or_the_command_line_which_wins(step, tmp_path):
    config = tmp_path / "conf"
    config.write_bytes(b"\xef\xbb\xbf# sizes\r\nform='ark,t'  # text\r\n\r\n--stage=9")
    assert step("--stage=0", "--config", config) == ["1", "2"]
    assert (step.out / "1.ark").read_text().startswith("a  [")
    assert step("--config", config, "--form", "ark") == []
    config.write_text("\nfrom=ark\n")
    for options, message in [
        (["--config", config], "line 2: unknown option --from"),
        (["--dir", "x"], "unknown option --dir"),
        (["--num-copies", "many"], "expected a number"),
        (["--nj", "0"], "above 0"),
    ]:
        step(*options, ok=False)
        assert message in step.said


def test_work_is_reused_by_content_not_by_date(step, tmp_path):
    step()
    (tmp_path / "b").write_text("[ 1 2 ]\n")
    assert step() == []


def test_a_folder_s_name_is_never_taken_for_a_command(step, run):
    assert "put ./ before it" in run(step.script, step.table, "|touch ran", ok=False, cwd=step.table.parent).stderr


def test_a_second_run_in_one_folder_is_refused(step):
    step.out.mkdir()
    (step.out / "hang.2").touch()
    with subprocess.Popen([step.script, "--nj", "2", step.table, step.out], cwd=step.table.parent) as first:
        wait_until(lambda: any(step.out.glob(".2.ark.*")))
        step(ok=False)
        first.terminate()
    assert "another run is writing there" in step.said


def test_an_output_that_the_user_changed_is_kept(step, tmp_path):
    step()
    (step.out / "all.scp").write_text("mine\n")
    step(ok=False)
    assert "all.scp: would be overwritten" in step.said and step.keys() == ["mine"]


def test_a_step_prints_its_result_and_logs_its_stages(step):
    step()
    assert step.said.startswith(f"Wrote {step.out} in ") and step.said.count("\n") == 1
    assert "LOG (step.sh) Stage 1: Copying\n" in (step.out / "log/step.sh.log").read_text()


def test_a_terminal_gets_a_bar_that_counts_the_items_of_all_jobs(step):
    step.script.write_text(step.script.read_text().replace("\n}\n", "\n  until [[ -e go ]]; do sleep 0.1; done\n}\n"))
    screen, terminal = pty.openpty()
    words, shown = [step.script, "--nj", "1", step.table, step.out], b""
    with subprocess.Popen(words, cwd=step.table.parent, stderr=terminal) as process, suppress(OSError):
        os.close(terminal)
        while text := os.read(screen, 1000):
            shown += text
            if b"Copying: 2 matrices" in shown or len(shown) > 20000:
                (step.table.parent / "go").touch()
    os.close(screen)
    assert process.returncode == 0 and b"100%|" in shown and b"Copying: 2 matrices" in shown
    assert shown.rpartition(b"\r\033[K")[2].startswith(b"Wrote ")


def test_the_memory_in_cmd_replaces_the_estimate_of_the_step(step, tmp_path):
    step.script.write_text(step.script.read_text().replace("parallel copy", "parallel --mem 9G copy"))
    launcher = tmp_path / "launcher.py"
    launcher.write_text('#!/bin/bash\necho "$*" >asked\nexec run.py "$@"\n')
    launcher.chmod(0o755)
    for form, options, asked in [("ark", "", "--mem 9G"), ("ark,t", "--mem-per-cpu=1G", "--mem-per-cpu=1G")]:
        step("--cmd", f"{launcher} {options}", "--form", form)
        assert (tmp_path / "asked").read_text().startswith(f"{asked} JOB")


def test_steps_run_from_a_folder_that_only_links_to_them(root, run, tmp_path):
    for name in "steps", "utils":
        (tmp_path / name).symlink_to(root / name)
    script = ". steps/../path.sh; . utils/parse_options.sh; command -v copy-feats.py; find_conf conf/mfcc.conf"
    (tmp_path / "script").write_text(script)
    found = run("bash", "script", cwd=tmp_path, env={"PATH": os.defpath}).stdout
    assert found.split() == [f"{root}/bin/copy-feats.py", f"{root}/conf/mfcc.conf"]


def test_the_device_reaches_jobs_on_other_machines_and_is_not_asked_of_this_one(step, tmp_path, monkeypatch):
    note = 'echo "${TWOWIRE_DEVICE:-none}" >"$dir/%s"\n'
    step.script.write_text(step.script.read_text().replace("work() {\n", f"{note % 'here'}work() {{\n{note % 'there'}"))
    (launcher := tmp_path / "queue.pl").write_text(KALDI_STYLE_LAUNCHER)
    launcher.chmod(0o755)
    monkeypatch.setenv("TWOWIRE_DEVICE", "cuda")
    for cmd, here in (launcher, "none\n"), ("run.py", "cuda\n"):
        step.out = tmp_path / here.strip()
        step("--cmd", cmd)
        assert [(step.out / name).read_text() for name in ("here", "there")] == [here, "cuda\n"]
