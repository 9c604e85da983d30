"""diarize.sh, enroll.sh and verify.sh, on calls between synthetic voices that the system has not heard."""

import os
import re
import shutil

import numpy as np
import pytest
import soundfile

from twowire.evaluation.detection import det_curve, equal_error_rate
from twowire.io.kaldi import tables
from twowire.io.kaldi.keys import read_labelled_scores
from twowire.io.kaldi.rttm import read_rttm
from twowire.io.kaldi.trial_lists import read_scores, read_trials
from twowire.storage.manifest import STARTER


def scores_in(folder):
    return {(model, test): score for model, test, score in read_scores(folder / "scores")}


def eer(trials, folder):
    return equal_error_rate(det_curve(*read_labelled_scores(trials, folder / "scores")))


def save(folder, **files):
    folder.mkdir(exist_ok=True)
    for name, lines in files.items():
        (folder / name.replace("_scp", ".scp")).write_text("".join(f"{line}\n" for line in lines), "utf-8")
    return folder


@pytest.fixture(scope="module")
def task(synthetic):
    return synthetic / "task"


@pytest.fixture(scope="module")
def calls(task):
    return tables.read_map(task / "test/wav.scp")


@pytest.fixture(scope="module")
def baseline(run, tiny_system, task, tmp_path_factory):
    return enrol_and_verify(run, tiny_system, task, tmp_path_factory.mktemp("baseline"))


def enrol_and_verify(run, system, task, out):
    run("steps/enroll.sh", "--nj", 1, system, task / "enroll", out / "enroll")
    run("steps/verify.sh", "--nj", 1, system, out / "enroll", task / "test", task / "trials", out / "verify")
    return out


def test_the_chain_finds_the_targets(baseline, task):
    assert list(scores_in(baseline / "verify")) == [trial[1:3] for trial in read_trials(task / "trials")]
    assert eer(task / "trials", baseline / "verify") < 0.2
    chosen = read_rttm(baseline / "enroll/target.rttm")
    assert {turn.speaker for turns in chosen.values() for turn in turns} == set(tables.read_map(task / "key/model2spk"))


def test_reference_turns_and_single_speakers_need_no_diarization(run, tiny_system, task, tmp_path):
    run("steps/enroll.sh", "--nj", 1, "--summed", "false", tiny_system, task / "enroll_sides", tmp_path / "enroll")
    arguments = tiny_system, tmp_path / "enroll", task / "test", task / "trials", tmp_path
    run("steps/verify.sh", "--nj", 1, "--rttm", task / "key/test.rttm", *arguments)
    assert eer(task / "trials", tmp_path) < 0.2


def test_bad_files_cost_only_themselves_and_untidy_lists_nothing(run, tiny_system, baseline, calls, tmp_path):
    data, out = tmp_path / "zoë's $data", tmp_path / "my `out`, JOB"
    good = dict(list(calls.items())[:4])
    save(data)
    samples, rate = soundfile.read(next(iter(good.values())))
    soundfile.write(data / "clipped call.wav", np.clip(30 * samples, -1, 1), rate)
    soundfile.write(data / "silent.wav", np.zeros(40000), 8000)
    soundfile.write(data / "noise.wav", np.random.default_rng(0).normal(0, 0.01, 40000), 8000)
    soundfile.write(data / "blip.wav", np.full(24, 0.1), 8000)
    (data / "cut.wav").write_bytes((data / "clipped call.wav").read_bytes()[:50000])
    bad = {name: f"{name}.wav" for name in ("silent", "noise", "blip", "missing")} | {"pipe": "false |"}
    entries = good | bad | {"clippéd": "clipped call.wav", "cut": "cut.wav"}
    model = min(tables.read_tokens(baseline / "enroll/status"))
    for name, lines in ("wav.scp", entries.items()), ("trials", [(model, call) for call in entries]):
        (data / name).write_bytes("".join(f"{a}\t{b}\r\n\r\n" for a, b in reversed(lines)).encode("utf-8-sig"))

    arguments = tiny_system, baseline / "enroll", data, data / "trials", out
    options = "--max-skipped", 0.6, "--collection", baseline / "verify/collection"
    run("steps/verify.sh", "--nj", 3, *options, *arguments, env=os.environ | {"LC_ALL": "POSIX"})
    scores, clean = scores_in(out), scores_in(baseline / "verify")
    assert {test for _, test in scores} == {*good, "clippéd", "cut"}
    assert scores.keys() & clean.keys()
    assert all(scores[trial] == pytest.approx(clean[trial], abs=0.01) for trial in scores.keys() & clean.keys())
    reasons = dict(line.split("\t") for line in (out / "skipped").read_text("utf-8").splitlines())
    assert reasons.keys() == {*bad, *(f"{model} {name}" for name in bad)}
    assert "cut short" in (out / "sides/reco2note").read_text("utf-8")
    assert "more than --max-skipped" in run("steps/verify.sh", "--nj", 3, *arguments, ok=False).stderr


def test_mistakes_are_refused_before_any_audio_is_read(run, tiny_system, baseline, task, calls, tmp_path):
    first, second, *_ = calls
    data = save(
        tmp_path / "data", wav_scp=[f"{key} {path}" for key, path in calls.items()], rttm=["SPEAKER x 1 0 1 - - a"]
    )
    for model2reco, options, message in [
        (f"m {first}", [], "one call cannot show"),
        (f"m {first} typo", [], "no call typo"),
        (f"m {first} {second}", ["--rttm", data / "rttm"], "no turns for"),
        (f"m {first} {second}", ["--objective", "best"], "expected cos"),
    ]:
        save(data, model2reco=[model2reco])
        assert message in run("steps/enroll.sh", *options, tiny_system, data, tmp_path / "out", ok=False).stderr
    save(data, trials=["", f"nobody {first}"])
    for system, message in (tiny_system, "line 2: no model nobody"), ("starter", "another system"):
        arguments = system, baseline / "enroll", data, data / "trials", tmp_path / "out"
        assert message in run("steps/verify.sh", *arguments, ok=False).stderr
    assert not list(tmp_path.rglob("*.ark"))


def test_a_system_whose_training_was_cut_short_is_refused(run, tiny_system, tmp_path):
    shutil.copytree(tiny_system, tmp_path / "system", ignore=shutil.ignore_patterns("work", "log"))
    run("locate_system.py", tmp_path / "system")
    shutil.copy(tiny_system / "diarizer/final.ubm", tmp_path / "system/any")
    assert "its models changed" in run("locate_system.py", tmp_path / "system", ok=False).stderr


def test_segments_of_one_speaker_keep_their_place_in_the_recording(run, tiny_system, task, tmp_path):
    path = next(iter(tables.read_map(task / "enroll_sides/wav.scp").values()))
    data = save(tmp_path / "data", wav_scp=[f"r {path}"], segments=["u r 8 -1"], utt2spk=["u ann"])
    run("steps/enroll.sh", "--nj", 1, "--summed", "false", tiny_system, data, tmp_path / "out")
    turns = read_rttm(tmp_path / "out/target.rttm")["r"]
    assert turns[0].start >= 8 and {turn.speaker for turn in turns} == {"ann"}


def test_a_call_is_analysed_again_only_if_its_content_options_or_models_change(run, tiny_system, calls, tmp_path):
    system = shutil.copytree(tiny_system, tmp_path / "system", ignore=shutil.ignore_patterns("work"))
    data, out = save(tmp_path / "data", wav_scp=["a a.wav", "b b.wav"]), tmp_path / "out"
    for key, path in zip("ab", calls.values(), strict=False):
        soundfile.write(data / f"{key}.wav", np.tile(soundfile.read(path)[0], (3, 1)), 8000, "PCM_24")

    def analysed(*options):
        run("steps/extract_sides.sh", "--nj", 1, *options, system, data, out)
        return int(re.search(r"Analysed (\d+) new", (out / "log/extract.1.log").read_text())[1])

    assert analysed() == 2
    before = dict(tables.read_vectors(f"scp:{out}/any/ivector.scp"))
    (data / "a.wav").rename(data / "moved.wav")
    save(data, wav_scp=["c moved.wav", "b b.wav"])
    out = out.rename(tmp_path / "elsewhere")
    assert analysed() == 0 and read_rttm(out / "rttm").keys() == {"b", "c"}
    np.testing.assert_array_equal(dict(tables.read_vectors(f"scp:{out}/any/ivector.scp"))["c-1"], before["a-1"])
    with open(data / "b.wav", "r+b") as file:
        assert file.seek(-600, os.SEEK_END) > 1 << 20
        file.write(b"x" * 60)
    assert analysed() == 1
    assert analysed("--num-speakers", 1) == 2
    shutil.copytree(STARTER / "diarizer", system / "diarizer", dirs_exist_ok=True)
    assert analysed("--num-speakers", 1) == 2


def test_only_the_code_that_analyses_a_call_has_it_analysed_again(run, root, tiny_system, calls, tmp_path):
    for name in "twowire", "steps", "utils", "bin":
        shutil.copytree(root / name, tmp_path / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in "path.sh", "cmd.sh":
        shutil.copy(root / name, tmp_path)
    data = save(tmp_path / "data", wav_scp=[f"a {min(calls.values())}"])

    def after_editing(module):
        with open(tmp_path / "twowire" / module, "a") as code:
            code.write("# changed\n")
        (log := tmp_path / "out/log/extract.1.log").unlink(missing_ok=True)
        run(tmp_path / "steps/extract_sides.sh", tiny_system, data, tmp_path / "out")
        return re.search(r"Analysed (\d+) new", log.read_text())[1] if log.exists() else "no job"

    modules = "errors.py", "enrollment/objectives.py", "backend/plda.py", "diarization/counting.py"
    assert [*map(after_editing, modules)] == ["1", "no job", "0", "1"]


def test_many_calls_are_shared_among_jobs_with_the_same_result(run, tiny_system, baseline, task, tmp_path):
    run("steps/extract_sides.sh", "--nj", 2, tiny_system, task / "test", tmp_path)
    assert (tmp_path / "log/analyse.2.log").exists() and not (tmp_path / "parts").exists()
    assert (tmp_path / "rttm").read_text() == (baseline / "verify/sides/rttm").read_text()


def test_a_copy_of_a_call_is_not_a_second_call(run, tiny_system, calls, tmp_path):
    first, second, *_ = calls.values()
    soundfile.write(tmp_path / "copy.flac", *soundfile.read(first))
    data = save(tmp_path / "data", wav_scp=[f"a {first}", f"b {tmp_path}/copy.flac"])
    assert "one call (a) cannot show" in run("steps/enroll.sh", tiny_system, data, tmp_path / "out", ok=False).stderr
    save(data, wav_scp=[f"a {first}", f"b {tmp_path}/copy.flac", f"c {second}"])
    assert "b is a copy of a" in run("steps/enroll.sh", tiny_system, data, tmp_path / "out").stderr
    assert "b-" not in (tmp_path / "out/model2side").read_text()


@pytest.mark.slow
def test_one_line_of_cmd_sh_trains_and_verifies_through_slurm(
    run, root, slurm, synthetic, trained_system, task, tmp_path
):
    baseline = enrol_and_verify(run, trained_system, task, tmp_path / "here")
    assert eer(task / "trials", baseline / "verify") < 0.2
    run("twowire-init.py", tmp_path)
    (tmp_path / "cmd.sh").write_text(
        (root / "cmd.sh").read_text().replace('train_cmd="run.py"', 'train_cmd="slurm.py"')
    )
    for step, *arguments in [
        ("train_system.sh", "--config", "conf/tiny.conf", "--diarizer", trained_system, synthetic / "train", "system"),
        ("enroll.sh", "system", task / "enroll", "enroll"),
        ("verify.sh", "system", "enroll", task / "test", task / "trials", "verify"),
    ]:
        run(tmp_path / "steps" / step, "--nj", 2, *arguments, cwd=tmp_path)
    assert "JobName=score." in run("scontrol", "show", "jobs").stdout
    assert scores_in(tmp_path / "verify") == pytest.approx(scores_in(baseline / "verify"), abs=0.05)
