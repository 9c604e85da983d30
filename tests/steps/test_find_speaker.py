"""find_speaker.sh, its report and the Python API, with the starter system on calls simulated from real speech."""

import csv
import re
import shutil

import numpy as np
import pytest
import soundfile

from twowire.api import InputError, System
from twowire.io import audio, lists, tables
from twowire.io.librispeech import list_utterances
from twowire.simulation.calls import cut_phrases, simulate_call
from twowire.simulation.voices import random_voice, speak

HOSTILE = '=1+1 <img src=x onerror=alert(1)> "é", $(touch x).wav'


def synthetic_speech(rng):
    voices = [random_voice("fm"[number % 2], rng) for number in range(8)]
    return lambda speaker: cut_phrases(speak(voices[speaker], 25, 8000, rng))


def real_speech(corpus):
    files = {}
    for utterance in list_utterances(corpus, "dev-clean"):
        files.setdefault(utterance.speaker, []).append(utterance.path)
    sources = [iter(paths) for _, paths in sorted(files.items())]

    def phrases(speaker):
        found = []
        while sum(map(len, found)) < 25 * 8000:
            found += cut_phrases(audio.read_audio(next(sources[speaker]), 8000))
        return found

    return phrases


def write_calls(folder, speech, rng):
    """Speaker 0 is the target. Returns that speaker's turns in each file."""
    cast = {
        "known/1.wav": (0, 1),
        "known/2.wav": (2, 0),
        "known/3.wav": (0, 3),
        "pair/1.wav": (0, 1),
        "pair/2.wav": (1, 0),
    }
    cast |= {
        f"all/{HOSTILE}": (0, 4),
        "all/deep/with.wav": (5, 0),
        "all/partner.wav": (1, 6),
        "all/without.wav": (6, 7),
    }
    turns = {}
    for name, speakers in (cast | {"agent.wav": (1,)}).items():
        call = simulate_call({str(speaker): speech(speaker) for speaker in speakers}, rng)
        audio.write_wav(folder / name, call.summed, 8000)
        turns[name] = [turn for turn in call.turns if turn.speaker == "0"]
    (folder / "all/broken.wav").write_text("not audio")
    return turns


def read_matches(path):
    with open(path, encoding="utf-8", newline="") as file:
        return {row["file"]: row for row in csv.DictReader(file)}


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
    assert [matches[name]["decision"] for name in (f"./{HOSTILE}", "partner.wav", "without.wav")] == ["yes", "no", "no"]
    starts = [float(time) for time in matches[f"./{HOSTILE}"]["start_times"].split()]
    assert np.mean([any(a - 1 < time < b for a, b, _ in turns[f"all/{HOSTILE}"]) for time in starts]) > 0.7


def test_every_file_has_a_row_best_first_and_no_name_is_a_formula(out):
    assert (out / "matches.csv").read_text("utf-8").startswith("file,score,decision,start_times\n")
    *scored, broken = read_matches(out / "matches.csv").values()
    assert {row["file"] for row in scored[:2]} == {f"./{HOSTILE}", "deep/with.wav"}
    assert sorted(scored, key=lambda row: -float(row["score"])) == scored and len(scored) == 4
    assert list(broken.values()) == ["broken.wav", "", "unscored", ""]
    assert "broken.wav: cannot be decoded" in (out / "skipped").read_text("utf-8")


def test_the_report_shows_names_as_text_and_its_clips_play(out, page):
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto((out / "report.html").as_uri())
    assert page.locator("#enrolled article").count() == 3 and "broken.wav" in page.inner_text("#unscored")
    assert HOSTILE in page.locator("article h3").all_inner_texts() and not page.locator("img").count()
    assert all(box.bounding_box()["width"] > 0 for box in page.locator("#enrolled rect.own").all())
    page.click("h1")  # a page may only play sound after a gesture
    lengths = page.evaluate(
        "Promise.all([...document.querySelectorAll('audio')].map(async a => (await a.play(), a.duration)))"
    )
    assert len(lengths) == 7 and all(3 < seconds < 10 for seconds in lengths)
    assert not [url for url in requests if not url.startswith(("file:", "data:"))]


def test_a_second_run_does_only_the_new_work_and_forgets_removed_files(find, folder, out):
    shutil.copytree(folder / "all", folder / "moved")
    shutil.copytree(out, folder / "again")
    (folder / "moved/without.wav").unlink()
    samples, rate = soundfile.read(folder / "all/deep/with.wav")
    soundfile.write(folder / "moved/new.flac", samples / 4, rate)
    before = set(tables.read_map(folder / "again/work/sides/reco2key").values())
    find("known", "moved", "again")
    after = set(tables.read_map(folder / "again/work/sides/reco2key").values())
    assert len(after - before) == len(before - after) == 1
    assert "Analysed 1 new calls" in (folder / "again/work/sides/log/extract.1.log").read_text()
    matches = read_matches(folder / "again/matches.csv")
    assert float(matches["new.flac"]["score"]) == pytest.approx(float(matches["deep/with.wav"]["score"]), abs=1.5)


def test_a_constant_partner_is_never_passed_over_silently_and_a_sample_settles_it(find, folder):
    assert "ambiguous" in find("pair", "all", "two").stderr
    assert "yes" not in decisions(folder / "two/matches.csv").values()
    best = {next(iter(read_matches(folder / f"two/matches_voice{voice}.csv"))) for voice in (1, 2)}
    assert "partner.wav" in best and best & {f"./{HOSTILE}", "deep/with.wav"}
    assert "Voice 2" in (folder / "two/report.html").read_text("utf-8")

    assert "ambiguous" not in find("--exclude-sample", "agent.wav", "pair", "all", "two").stderr
    assert decisions(folder / "two/matches.csv")["partner.wav"] == "no" and not list(folder.glob("two/matches_*"))


def test_two_copies_of_one_call_are_one_call(find, folder):
    (folder / "copies").mkdir()
    for name in "ab":
        shutil.copy(folder / "known/1.wav", folder / f"copies/{name}.wav")
    assert "one call (a) cannot show" in find("copies", "all", "none", ok=False).stderr


def test_the_documented_api_gives_the_step_s_score(run, root, tiny_system, folder, out, tmp_path, monkeypatch):
    for source, name in [*((f"known/{n}.wav", f"call{n}.wav") for n in "123"), ("all/deep/with.wav", "unknown.wav")]:
        shutil.copy(folder / source, tmp_path / name)
    monkeypatch.chdir(tmp_path)
    example = re.search(r"```python\n(.*?)```", (root / "docs/python.md").read_text("utf-8"), re.DOTALL)[1]
    names = {}
    exec(example.replace('"starter"', repr(str(tiny_system))), names)
    score = names["match"].score
    assert score == pytest.approx(float(read_matches(out / "matches.csv")["deep/with.wav"]["score"]), abs=0.01)
    assert names["system"].score(names["enrollment"], "unknown.wav").score == pytest.approx(score)

    searched = {call: value for _, call, value in lists.read_scores(out / "work/voice1/scores")}
    assert searched["deep-with"] == pytest.approx(score, abs=1e-4)

    (tmp_path / "wav.scp").write_text("unknown unknown.wav\n")
    (tmp_path / "trials").write_text("customer unknown\n")
    run("steps/verify.sh", "--nj", 1, tiny_system, "enrolled", ".", "trials", "verify")
    assert next(lists.read_scores("verify/scores"))[2] == pytest.approx(score, abs=1e-4)
    with pytest.raises(InputError, match="another system"):
        System("starter").score(names["enrollment"], "unknown.wav")


def test_the_api_keeps_apart_different_calls_of_one_name(tiny_system, folder):
    system = System(tiny_system)
    calls = [system.analyse_samples(audio.read_audio(folder / f"known/{n}.wav", 8000), "call") for n in "123"]
    assert len({side.name for side in system.enroll([*calls, calls[0]]).target.sides}) == 3


def test_a_user_s_own_files_are_neither_overwritten_nor_deleted(find, folder):
    mine = [folder / "mine" / name for name in ("matches.csv", "matches_voice1.csv", "work/data/target_sample/notes")]
    for path in mine:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("mine")
    assert "matches.csv: would be overwritten" in find("known", "all", "mine", ok=False).stderr
    assert all(path.read_text() == "mine" for path in mine)
    mine.pop(0).unlink()
    find("known", "all", "mine")
    assert all(path.read_text() == "mine" for path in mine)
