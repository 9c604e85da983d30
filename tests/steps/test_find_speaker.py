"""find_speaker.sh, its report and the Python API, with the starter system on calls simulated from real speech."""

import csv
import fcntl
import os
import re
import shutil

import numpy as np
import pytest
from helpers.archive import HOSTILE, everything_in, read_csv, real_speech, synthetic_speech, write_calls
from helpers.waiting import wait_until

from twowire.api import Index, InputError, System
from twowire.io import audio
from twowire.io.kaldi import tables
from twowire.io.kaldi.trial_lists import read_scores


def read_matches(path):
    return {row["file"]: row for row in read_csv(path)}


def decisions(path):
    return {name: row["decision"] for name, row in read_matches(path).items()}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder, rng = tmp_path_factory.mktemp("calls"), np.random.default_rng(0)
    write_calls(folder, synthetic_speech(rng), rng)
    return folder


@pytest.fixture(scope="module")
def find(run, tiny_system, folder):
    return lambda *words, **options: run(
        "steps/find_speaker.sh", "--nj", 1, "--system", tiny_system, *words, cwd=folder, **options
    )


@pytest.fixture(scope="module")
def out(find, folder):
    find("known", "all", "out")
    return folder / "out"


def test_the_starter_finds_a_real_voice(run, librispeech, tmp_path):
    turns = write_calls(tmp_path, real_speech(librispeech), np.random.default_rng(0))
    run("steps/find_speaker.sh", "--nj", 1, "known", "all", "out", cwd=tmp_path)
    matches = read_matches(tmp_path / "out/matches.csv")
    assert list(matches)[:2] == [f"./{HOSTILE}", "deep/with.wav"]  # in the second, the target is 5 dB above the noise
    assert matches[f"./{HOSTILE}"]["decision"] in ("yes", "unsure")  # four calls barely show what strangers score
    assert [matches[name]["decision"] for name in ("partner.wav", "without.wav")] == ["no", "no"]
    starts = [float(time) for time in matches[f"./{HOSTILE}"]["start_times"].split()]
    assert np.mean([any(a - 1 < time < b for a, b, _ in turns[f"all/{HOSTILE}"]) for time in starts]) > 0.7


def test_every_file_has_a_row_best_first_and_no_name_is_a_formula(out):
    assert (
        (out / "matches.csv").read_text("utf-8").startswith("file,score,decision,start_times,note,probability,alert\n")
    )
    *scored, broken = read_matches(out / "matches.csv").values()
    assert {row["file"] for row in scored[:2]} == {f"./{HOSTILE}", "deep/with.wav"}
    assert sorted(scored, key=lambda row: -float(row["score"])) == scored and len(scored) == 4
    assert list(broken.values())[:4] == ["broken.wav", "", "unscored", ""] and "cannot be decoded" in broken["note"]
    assert "broken.wav: cannot be decoded" in (out / "skipped").read_text("utf-8")


def test_the_page_alone_shows_who_was_enrolled_and_plays_its_clips(out, page, tmp_path):
    page.goto(shutil.copy(out / "report.html", tmp_path / "alone.html").as_uri())
    assert page.locator("#known article").count() == 3 and "broken.wav" in page.inner_text("#unscored")
    assert page.inner_text("h1").endswith("1 file could not be analysed.")
    for button in page.locator(".voice").all():
        button.click()
        wait_until(lambda button=button: "Stop" in button.inner_text())
        assert 3 < page.evaluate("player.audio.duration") < 10


def test_a_second_run_does_only_the_new_work_forgets_removed_files_and_accounts_for_all(find, folder, out):
    def keys():
        return {key for path in folder.glob("again/work/index/sides/*/reco2key") for key in tables.read_map(path)}

    moved = shutil.copytree(folder / "all", folder / "moved")
    shutil.copytree(out, folder / "again")
    (moved / "without.wav").unlink()
    (moved / "partner.wav").rename(moved / "a;=1+1;.wav")
    whole = (moved / "deep/with.wav").read_bytes()
    (moved / os.fsdecode(b"caf\xe9\nshort")).write_bytes(whole[: len(whole) * 3 // 4])
    (moved / "notes.txt").write_text("no sound")
    before = keys()
    closing = find("known", "moved", "again").stderr.splitlines()[-1]
    [gone], [_] = before - keys(), keys() - before
    left = everything_in(folder / "again")
    assert gone.encode() not in left and not re.search(rb"without\b(?! )", left)  # the report's prose has the word
    assert " in 6 files" in closing and "2 files could not be analysed" in closing
    matches = read_matches(folder / "again/matches.csv")
    assert "cut short" in matches["caf\\xe9\\nshort"]["note"] and matches["a;=1+1;.wav"]["decision"] == "no"
    with open(folder / "again/matches.csv", encoding="utf-8") as file:
        assert not [cell for row in csv.reader(file, delimiter=";") for cell in row if cell.startswith("=")]


def test_when_every_file_fails_the_cause_is_on_the_screen(find, folder, out):
    (folder / "bad").mkdir()
    (folder / "bad/call.raw").write_bytes(bytes(range(256)) * 99)
    shutil.copytree(out, folder / "failed")
    assert "--raw-format" in find("--stage", 2, "known", "bad", "failed", ok=False).stderr.splitlines()[-1]
    assert decisions(folder / "failed/matches.csv") == {"call.raw": "unscored"}
    assert "no channel 3" in find("--channel", 3, "known", "all", "failed", ok=False).stderr.splitlines()[-1]


def test_a_second_run_in_one_folder_is_refused(find, out):
    with open(out / "log/lock") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        assert "another run is writing there" in find("known", "all", "out", ok=False).stderr


def test_a_constant_partner_is_never_passed_over_silently_and_a_sample_settles_it(find, folder):
    assert "ambiguous" in find("pair", "all", "two").stderr
    assert "yes" not in decisions(folder / "two/matches.csv").values()
    best = {next(iter(read_matches(folder / f"two/matches_voice{voice}.csv"))) for voice in (1, 2)}
    assert "partner.wav" in best and best & {f"./{HOSTILE}", "deep/with.wav"}
    assert "2 voices recur" in (folder / "two/report.html").read_text("utf-8")

    assert "ambiguous" not in find("--exclude-sample", "agent.wav", "pair", "all", "two").stderr
    assert decisions(folder / "two/matches.csv")["partner.wav"] == "no" and not list(folder.glob("two/matches_*"))


def test_only_its_owner_can_read_the_output(out):
    assert (out / "collection").exists() and not [path for path in (out, *out.rglob("*")) if path.stat().st_mode & 0o77]


def test_marks_stay_with_the_voice_that_they_were_made_for(run, find, folder, out, page):
    def notes():
        return {name: row["note"] for name, row in read_matches(folder / "marked/matches.csv").items()}

    shutil.copytree(out, folder / "marked")
    page.goto((out / "report.html").as_uri())
    page.click("td[title='deep/with.wav']")
    page.keyboard.press("c")
    with page.expect_download() as download:
        page.keyboard.press("s")
    download.value.save_as(folder / "marks.csv")
    run("steps/mark.sh", "marked", "marks.csv", cwd=folder)

    assert "Set aside 1 mark" in find("--target-sample", "agent.wav", "pair", "all", "marked").stderr
    assert "confirmed" not in notes().values() and decisions(folder / "marked/matches.csv")["deep/with.wav"] == "no"
    assert "for another voice" in run("steps/mark.sh", "marked", "marks.csv", cwd=folder, ok=False).stderr

    shutil.copy(folder / "pair/1.wav", shutil.copytree(folder / "known", folder / "more_known") / "4.wav")
    find("more_known", "all", "marked")
    assert notes()["deep/with.wav"] == "confirmed"


def test_forgotten_calls_stay_forgotten_with_other_code_and_another_system(run, root, folder, out, tmp_path):
    shutil.copytree(out, tmp_path / "out")
    run("steps/forget.sh", tmp_path / "out", "partner.wav", folder / "known/3.wav")
    for name in "twowire", "steps", "utils", "bin":
        shutil.copytree(root / name, tmp_path / name)
    for name in "path.sh", "cmd.sh":
        shutil.copy(root / name, tmp_path)
    with open(tmp_path / "twowire/errors.py", "a") as code:
        code.write("# changed\n")
    run(
        tmp_path / "steps/find_speaker.sh",
        "--nj",
        1,
        "--system",
        "starter",
        "known",
        "all",
        tmp_path / "out",
        cwd=folder,
    )
    assert "partner.wav" not in read_matches(tmp_path / "out/matches.csv")
    with Index(tmp_path / "out", create=False) as index:
        assert index.people()[0].calls == 2 and len(index.files()) == 4


def test_two_copies_of_one_call_are_one_call(find, folder):
    (folder / "copies").mkdir()
    for name in "ab":
        shutil.copy(folder / "known/1.wav", folder / f"copies/{name}.wav")
    assert "one call (a) cannot show" in find("copies", "all", "none", ok=False).stderr


def test_the_folder_search_the_steps_and_the_api_give_one_score(run, tiny_system, folder, out, tmp_path):
    with Index(out / "work/index") as index:
        searched = {row.file: row.score for row in index.search() if row.decision != "unscored"}
    assert float(read_matches(out / "matches.csv")["deep/with.wav"]["score"]) == round(searched["deep/with.wav"], 2)
    system, paths = System(tiny_system), [folder / "all" / name for name in searched]
    enrollment = system.enroll(sorted(folder.glob("known/*")))
    assert [own[0].score for own in system.score_all(enrollment, paths)] == pytest.approx(
        [*searched.values()], abs=1e-4
    )

    system.save({"customer": enrollment}, tmp_path / "enrolled")
    (tmp_path / "wav.scp").write_text("".join(f"c{n} {path}\n" for n, path in enumerate(paths)), "utf-8")
    (tmp_path / "trials").write_text("".join(f"customer c{n}\n" for n in range(len(paths))))
    run("steps/verify.sh", "--nj", 1, tiny_system, "enrolled", ".", "trials", "verify", cwd=tmp_path)
    verified = [score for _, _, score in read_scores(tmp_path / "verify/scores")]
    assert verified == pytest.approx([*searched.values()], abs=1e-4)


def test_the_documented_api_runs(root, tiny_system, folder, tmp_path, monkeypatch):
    for source, name in [*((f"known/{n}.wav", f"call{n}.wav") for n in "123"), ("all/deep/with.wav", "unknown.wav")]:
        shutil.copy(folder / source, tmp_path / name)
    shutil.copytree(folder / "all", tmp_path / "calls", ignore=shutil.ignore_patterns("broken*", "deep"))
    monkeypatch.chdir(tmp_path)
    example = re.search(r"```python\n(.*?)```", (root / "docs/python.md").read_text("utf-8"), re.DOTALL)[1]
    names = {}
    exec(example.replace('"starter"', repr(str(tiny_system))), names)
    assert names["match"].score > 0
    with pytest.raises(InputError, match="another system"):
        System("starter").score(names["enrollment"], "unknown.wav")


def test_the_api_keeps_apart_different_calls_of_one_name(tiny_system, folder):
    system = System(tiny_system)
    calls = [system.analyse_samples(audio.read_audio(folder / f"known/{n}.wav", 8000), "call") for n in "123"]
    assert len({side.name for side in system.enroll([*calls, calls[0]]).target.sides}) == 3


def test_a_user_s_own_files_are_neither_overwritten_nor_deleted(find, folder):
    mine = [folder / "mine" / name for name in ("matches.csv", "matches_voice1.csv", "report_audio/notes.wav")]
    for path in mine:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("mine")
    assert "matches.csv: would be overwritten" in find("known", "all", "mine", ok=False).stderr
    assert all(path.read_text() == "mine" for path in mine)
    mine.pop(0).unlink()
    find("known", "all", "mine")
    assert all(path.read_text() == "mine" for path in mine)
