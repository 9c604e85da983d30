"""The index's steps, as an analyst runs them, on calls simulated from synthetic voices."""

import fcntl
import os
import re
import shutil
import signal
import stat
import subprocess
from contextlib import contextmanager

import numpy as np
import pytest
from helpers.archive import HOSTILE, everything_in, read_csv, synthetic_speech, write_calls
from helpers.waiting import wait_until

from twowire.api import DecisionOptions, Index
from twowire.index.catalogue.records import AudioOptions
from twowire.io import audio
from twowire.io.content import file_digest

NAME = "=Zoë </script> 'x'"


@pytest.fixture(scope="module")
def folder(run, tiny_system, tmp_path_factory):
    folder, rng = tmp_path_factory.mktemp("archive"), np.random.default_rng(0)
    write_calls(folder, synthetic_speech(rng), rng)
    (folder / "meta.csv").write_text("file;account\nwith.wav;=cmd|' /C calc'!A0\npartner.wav;7\n")
    options = "--nj", 1, "--system", tiny_system, "--metadata", "meta.csv"
    assert "4 newly analysed, 1 not" in run("steps/index_calls.sh", *options, "all", "index", cwd=folder).stderr
    run("steps/add_person.sh", "index", NAME, "known", cwd=folder)
    return folder


@pytest.fixture
def own(folder, tmp_path):
    """A copy of the index, to change."""
    return shutil.copytree(folder / "index", tmp_path / "index")


def scores(index):
    with Index(index) as opened:
        return {row.file: row.score for row in opened.search() if row.decision != "unscored"}


@contextmanager
def started(root, *words):
    command = [root / "steps/index_calls.sh", "--nj", "1", *words]
    with subprocess.Popen(command, start_new_session=True, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield process
        finally:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)


def test_search_mark_link_list_and_forget(run, folder, own, tmp_path):
    assert not [
        path for path in (folder / "index", *folder.glob("index/**/*")) if stat.S_IMODE(path.stat().st_mode) & 0o77
    ]
    run("steps/add_person.sh", "--ignore", "--summed", "false", own, "agent", folder / "agent.wav")
    (tmp_path / "marks.csv").write_text(f"person,file,mark\n{NAME},{folder}/all/deep/with.wav,confirmed\n", "utf-8")
    run("steps/mark.sh", own, tmp_path / "marks.csv")
    assert "1 file could not be analysed" in run("steps/search_index.sh", "--nj", 2, own, tmp_path / "out").stderr
    rows = read_csv(tmp_path / "out/matches.csv")
    assert list(rows[0]) == [
        "person",
        "file",
        "score",
        "decision",
        "start_times",
        "note",
        "probability",
        "alert",
        "account",
    ]
    assert {row["person"] for row in rows} == {f"'{NAME}"} and len(rows) == 5 and rows[1]["file"] == f"./{HOSTILE}"
    assert [rows[0][name] for name in ("decision", "note", "account")] == ["yes", "confirmed", "'=cmd|' /C calc'!A0"]

    assert "in 5 files" in run("steps/link_voices.sh", own, tmp_path / "links").stderr
    assert (
        (tmp_path / "links/voices.csv")
        .read_text("utf-8")
        .startswith("voice,file,start_times,calls,accounts,listed,account\n")
    )
    assert "agent: known from 1 call, never a hit" in run("list-index.py", own).stdout
    assert "once each" in run("steps/forget.sh", "--call=a", "--call", "b", own, ok=False).stderr
    key = AudioOptions().key(file_digest(folder / "all/deep/with.wav"))
    assert key.encode() in (own / "repeats").read_bytes()
    run("steps/forget.sh", own, "--person", NAME, "deep/with.wav")
    assert not [text for text in (key, "with.wav", "calc", "Zoë") if text.encode() in everything_in(own)]
    assert len(run("list-index.py", "--what=files", own).stdout.splitlines()) == 5


def test_compare_says_where_a_shared_voice_speaks_in_either_order(run, folder):
    pair = folder / "known/1.wav", folder / "all" / HOSTILE
    said = dict(
        line.split(": ", 1)
        for line in run("steps/compare.sh", "--p-target", 0.2, "--index", folder / "index", *pair).stdout.splitlines()
    )
    with Index(folder / "index") as index:
        same, other = (
            index.compare(*two, DecisionOptions(0.2)) for two in (pair[::-1], (pair[0], folder / "all/without.wav"))
        )
    assert said["decision"] == same.decision != "no" == other.decision and said["score"] == f"{same.score:.2f}"
    assert said["first_start_times"] == same.second_start_times != said["second_start_times"]


@pytest.mark.slow
def test_indexing_through_slurm_gives_the_scores_of_one_process(run, slurm, folder, own, tmp_path):
    with Index(shutil.copytree(own, tmp_path / "api")) as index:
        index.add_calls(folder / "pair")
    run("steps/index_calls.sh", "--nj", 2, "--cmd", "slurm.py", folder / "pair", own)
    assert len(scores(own)) == 6 and scores(own) == pytest.approx(scores(tmp_path / "api"), abs=1e-4)


def test_a_second_writer_waits_a_search_does_not_and_a_kill_loses_nothing(run, root, folder, own):
    before = scores(own)
    with open(own / "log/lock") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        with started(root, folder / "pair", own) as process:
            assert "Waiting for another run" in process.stderr.readline() and scores(own) == before
            fcntl.flock(lock, fcntl.LOCK_UN)
            wait_until(
                lambda: list(own.glob("batch/sides/parts/*/reco2key")) or (own / "batch/sides/reco2key").exists()
            )
    assert before.keys() <= scores(own).keys()
    run("steps/index_calls.sh", "--nj", 1, folder / "pair", own)
    assert scores(own).keys() == {*before, "1.wav", "2.wav"} and not (own / "batch").exists()


def test_the_api_and_the_steps_agree_across_batches(run, tiny_system, folder, tmp_path):
    """The greeting is first repeated in the second batch, so where batches end decides which calls keep it."""
    greeting = audio.read_audio(folder / "agent.wav", 8000)[: 8 * 8000]
    for number, name in enumerate(("pair/1.wav", "all/partner.wav", "pair/2.wav", "all/without.wav", "known/3.wav")):
        call = np.r_[greeting[: (number != 1) * len(greeting)], audio.read_audio(folder / name, 8000)]
        audio.write_wav(tmp_path / f"calls/{number}.wav", call, 8000)
    run("steps/index_calls.sh", "--nj", 2, "--system", tiny_system, "--batch-size", 2, "calls", "steps", cwd=tmp_path)
    run("steps/add_person.sh", "steps", "A", folder / "known", cwd=tmp_path)
    with Index(tmp_path / "api", tiny_system) as index:
        index.add_calls(tmp_path / "calls", batch_size=2)
        index.add_person("A", folder / "known")
        assert [bool(each.note) for each in index.files()] == [False, False, True, True, True]
    assert scores(tmp_path / "api") == pytest.approx(scores(tmp_path / "steps"), abs=1e-4)


def test_a_call_that_kills_the_analysis_costs_the_api_only_itself(folder, own, tmp_path, monkeypatch):
    (tmp_path / "sitecustomize.py").write_text(
        "import os, sys\n"
        "def kill(event, arguments):\n"
        "    if event == 'open' and str(arguments[0]).endswith('pair/1.wav'):\n"
        "        sys._getframe(1).f_code.co_name != 'open_file' or os.kill(os.getpid(), 9)\n"
        "sys.addaudithook(kill)\n"
    )
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    with Index(own) as index:
        added = index.add_calls(folder / "pair")
    assert added.analysed == 1 and added.problems == {"1.wav": "its job was killed, probably for lack of memory"}


def test_a_missing_shard_stops_a_step_with_the_name_of_the_one_that_repairs_it(run, own):
    before = scores(own)
    shutil.rmtree(max(own.glob("sides/*"), key=lambda shard: (shard / "reco2key").stat().st_size))
    assert "steps/repair_index.sh" in run("steps/forget.sh", own, "partner.wav", ok=False).stderr
    assert "4 newly analysed" in run("steps/repair_index.sh", "--nj", 1, own).stderr
    assert scores(own) == pytest.approx(before, abs=1e-4)
    assert run("steps/forget.sh", own, "partner.wav").stdout == "Forgot partner.wav: asked for\n"


def test_a_greeting_is_found_among_calls_that_are_added_one_at_a_time(folder, own, tmp_path):
    greeting = audio.read_audio(folder / "agent.wav", 8000)[: 8 * 8000]
    with Index(own) as index:
        for number, name in enumerate(("pair/1.wav", "pair/2.wav")):
            call = np.r_[greeting, audio.read_audio(folder / name, 8000)]
            audio.write_wav(tmp_path / f"day{number}.wav", call, 8000)
            index.add_calls(tmp_path / f"day{number}.wav")
        assert "recorded greeting or music skipped, 0:0" in next(
            row.note for row in index.search() if row.file == "day1.wav"
        )


def test_the_documented_api_runs(root, folder, tiny_system, tmp_path, monkeypatch):
    for source, name in ("all", "calls"), ("known", "known_calls"):
        shutil.copytree(folder / source, tmp_path / name)
    monkeypatch.chdir(tmp_path)
    example = re.search(r"```python\n(.*?)```", (root / "docs/index.md").read_text("utf-8"), re.DOTALL)[1]
    names = {}
    monkeypatch.setenv("TWOWIRE_SYSTEM", str(tiny_system))
    exec(example, names)
    assert {row.file: row.score for row in names["rows"][:4]} == pytest.approx(scores(folder / "index"), abs=1e-4)


@pytest.mark.slow
def test_the_benchmark_runs_and_leaves_only_its_figures(run, tiny_system, tmp_path):
    run("local/measure_index.sh", "--nj", 1, "--system", tiny_system, "--calls", 60, "--linked", 40, tmp_path)
    assert "Searching 60 calls" in (tmp_path / "times").read_text() and not list(tmp_path.glob("tmp*"))
