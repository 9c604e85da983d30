"""A neural system through the steps: tiny graphs for the plumbing, then the real models on real speech."""

import csv
import hashlib
import os
import re
import shutil
from functools import partial

import numpy as np
import pytest
from helpers.graphs import alternate, embedding_model, hum, segmentation_model

from twowire.api import InputError, System
from twowire.evaluation.diarization import diarization_errors
from twowire.features.embedder import unit
from twowire.io import audio
from twowire.io.kaldi import tables
from twowire.io.kaldi.rttm import format_rttm, read_rttm
from twowire.storage import hub, model_check, provided

make_neural = partial(provided.make_neural, companion=None, check=False)  # the tiny graphs know hums, not voices


@pytest.fixture
def models(tmp_path):
    (tmp_path / "my embedding.onnx").write_bytes(embedding_model())
    (tmp_path / "segmentation.onnx").write_bytes(segmentation_model())
    return tmp_path / "my embedding.onnx", tmp_path / "segmentation.onnx"


@pytest.fixture
def calls(tmp_path):
    (folder := tmp_path / "calls").mkdir()
    audio.write_wav(folder / "a.wav", hum(alternate(["low", "high"], 6), 19, 8000), 8000)
    (folder / "wav.scp").write_text(f"a {folder}/a.wav\n")
    return folder


@pytest.fixture
def mock_hub(models, monkeypatch, tmp_path):
    """Pin the tiny graphs, serve them in place of the hub, and return the list of what is asked for."""
    files, asked = dict(zip((hub.EMBEDDING.file, hub.SEGMENTATION.file), models, strict=True)), []
    for name in ("EMBEDDING", "SEGMENTATION"):
        pin = getattr(hub, name)
        monkeypatch.setattr(hub, name, pin._replace(sha256=hashlib.sha256(files[pin.file].read_bytes()).hexdigest()))

    def download(_, file, revision, token):
        asked.append((revision, token))
        return files[file]

    monkeypatch.setattr("huggingface_hub.hf_hub_download", download)
    monkeypatch.setattr(model_check, "LEAST_MARGIN", -2)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.chdir(tmp_path)
    return asked


def test_the_name_fetches_the_pinned_models_once(mock_hub, calls):
    assert {turn.speaker for turn in System("neural").diarize(calls / "a.wav")} == {"1", "2"}
    assert [side.vector.shape for side in System("neural").analyse(calls / "a.wav").sides] == [(80 + 1000,)] * 2
    assert mock_hub == [(hub.EMBEDDING.revision, False), (hub.SEGMENTATION.revision, False)]


def test_a_download_with_another_hash_is_not_installed(mock_hub, models, tmp_path):
    models[1].write_bytes(segmentation_model(tampered="yes"))
    with pytest.raises(InputError, match="not the segmentation model that is pinned"):
        System("neural")
    assert not (tmp_path / "cache").exists()


def test_without_a_network_one_line_says_what_to_do_and_that_works(run, models, calls, tmp_path):
    offline = {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path / "hub"), "XDG_CACHE_HOME": str(tmp_path / "cache")}
    options = {"env": os.environ | offline, "cwd": tmp_path}
    [line] = run("steps/diarize.sh", "neural", calls, "out", ok=False, **options).stderr.splitlines()
    assert "(HF_HUB_OFFLINE is set)" in line
    assert hub.EMBEDDING.address in line and hub.SEGMENTATION.address in line
    assert "steps/make_neural_system.sh --embedding FILE --segmentation FILE neural" in line

    files = "--embedding", models[0], "--segmentation", models[1]
    assert (
        "cannot tell three known speakers"
        in run("steps/make_neural_system.sh", *files, "x", ok=False, **options).stderr
    )
    run("steps/make_neural_system.sh", *files, "--check", "false", "--companion", "", "neural", **options)
    run("steps/diarize.sh", "--nj", 1, "neural", calls, "out", **options)
    assert [turn.speaker for turn in read_rttm(tmp_path / "out/rttm")["a"]] == ["a-1", "a-2"] * 3


def test_the_id_follows_both_models_and_a_changed_file_is_refused(models, tmp_path):
    ids = [make_neural(tmp_path / name, *models).id for name in ("system", "twin")]
    for path, model in zip(models, (embedding_model(version=2), segmentation_model(version=2)), strict=True):
        path.write_bytes(model)
        ids.append(make_neural(tmp_path / "system", *models).id)
    assert ids[0] == ids[1] and len(set(ids)) == 3
    shutil.copy(models[1], tmp_path / "twin/diarizer/final.onnx")
    with pytest.raises(InputError, match=r"diarizer/final\.onnx is damaged or was replaced"):
        System(tmp_path / "twin")


def test_swapped_models_and_a_trained_system_are_left_unwritten(models, tmp_path):
    with pytest.raises(InputError, match=r"segmentation\.onnx: not an embedding model"):
        make_neural(tmp_path / "system", models[1], models[0])
    with pytest.raises(InputError, match=r"my embedding\.onnx: not a segmentation model"):
        make_neural(tmp_path / "system", models[0], models[0])
    assert not (tmp_path / "system").exists()
    (tmp_path / "trained/any").mkdir(parents=True)
    (tmp_path / "trained/any/final.ie").touch()
    with pytest.raises(InputError, match="holds a trained system"):
        make_neural(tmp_path / "trained", *models)


def test_the_tool_writes_the_vectors_that_the_system_gives(run, models, calls, tmp_path):
    make_neural(tmp_path / "system", *models)
    audio.write_wav(calls / "b.wav", np.zeros(8000), 8000)
    (calls / "wav.scp").write_text(f"a {calls}/a.wav\nb {calls}/b.wav\n")
    [side] = System(tmp_path / "system").analyse(calls / "a.wav", summed=False).sides
    for model in (tmp_path / "system", models[0]):
        log = run(
            "extract-xvectors.py",
            "--check=false",
            model,
            f"scp:{calls}/wav.scp",
            f"ark,scp:{tmp_path}/ark,{tmp_path}/scp",
        ).stderr
        [(key, vector)] = tables.read_vectors(f"scp:{tmp_path}/scp")
        assert key == "a" and "Skipped b: nobody speaks" in log
        np.testing.assert_allclose(vector, side.vector, atol=1e-6)
    assert "not a neural system" in run("extract-xvectors.py", "starter", "scp:x", "ark:y", ok=False).stderr


def test_the_runtime_is_told_not_to_report_home_before_it_is_imported(run, models):
    script = (
        "import os, sys; from twowire.features.graph import Graph; assert 'onnxruntime' not in sys.modules\n"
        "class Stop:\n"
        "    def find_spec(self, name, *_):\n"
        "        if name == 'onnxruntime': print(os.environ['ORT_DISABLE_TELEMETRY']); sys.exit()\n"
        "sys.meta_path.insert(0, Stop()); Graph(b'')"
    )
    environment = {key: value for key, value in os.environ.items() if key != "ORT_DISABLE_TELEMETRY"}
    assert run("python", "-c", script, env=environment).stdout == "1\n"


def test_a_real_summed_call_is_diarized(real, librispeech):
    folder = librispeech.parent / "real_call"
    [truth] = read_rttm(folder / "bank_call.rttm").values()
    found = System(real).diarize(folder / "bank_call.wav", channel=audio.ALL_CHANNELS)
    assert {turn.speaker for turn in found} == {"1", "2"}
    assert diarization_errors(truth, found, 0.25, False).rate < 0.06


def test_wideband_speech_finds_its_speaker_on_a_telephone_line_another_day(real, librispeech, tmp_path):
    system, speakers = System(real), sorted((librispeech.parent / "voxforge").glob("*/"))
    days = [own[:2] for speaker in speakers if len(own := sorted(speaker.glob("*/"))) > 1][:6]

    def vector(day, rate, subtype):
        samples = np.concatenate([audio.read_audio(file, rate) for file in sorted(day.iterdir())])[: 10 * rate]
        audio.write_wav(tmp_path / "a.wav", samples, rate, subtype)
        return system.analyse(tmp_path / "a.wav", summed=False).sides[0].vector[:192]

    wide = np.array([vector(first, 16000, "PCM_16") for first, _ in days])
    narrow = np.array([vector(second, 8000, "ULAW") for _, second in days])
    scores = unit(wide - narrow.mean(axis=0)) @ unit(narrow - narrow.mean(axis=0)).T
    assert np.sum(scores.argmax(axis=1) == np.arange(6)) >= 5  # one sounds unlike himself on his second day
    assert np.diag(scores).mean() > 0.4


def test_a_folder_search_finds_the_speaker_whom_real_calls_share(run, real, librispeech, tmp_path):
    chapters = [sorted(speaker.iterdir()) for speaker in sorted((librispeech / "dev-clean").iterdir())]
    target = next(own for own in chapters if len(own) > 3)
    strangers = (own[0] for own in chapters if own is not target)

    def say(chapter):
        return np.concatenate([audio.read_audio(file, 8000) for file in sorted(chapter.glob("*-000[012].*"))])[:56000]

    calls = {"known/a": target[0], "known/b": target[1], "known/c": target[2], "all/his": target[3]}
    for name, chapter in (calls | {f"all/{n}": next(strangers) for n in range(9)}).items():
        audio.write_wav(tmp_path / f"{name}.wav", np.concatenate([say(chapter), say(next(strangers))]), 8000)
    run("steps/find_speaker.sh", "--nj", 1, "--system", real, tmp_path / "known", tmp_path / "all", tmp_path / "out")
    with open(tmp_path / "out/matches.csv", encoding="utf-8-sig") as file:
        _, first, *others = csv.reader(file)
    assert any(cell.endswith("his.wav") for cell in first) and "yes" in first
    assert len(others) == 9 and not any("yes" in row for row in others)


@pytest.mark.slow
def test_the_benchmark_sets_the_peer_beside_us(run, program, real, librispeech, tmp_path):
    program("time")
    pytest.importorskip("sherpa_onnx")
    folder = librispeech.parent / "demo_calls"
    truth = [turn for turn in read_rttm(folder / "rttm")["call40"] if turn.end < 25]
    audio.write_wav(tmp_path / "a.wav", audio.read_audio(folder / "call40.flac", 8000)[: 25 * 8000], 8000)
    (tmp_path / "wav.scp").write_text(f"a {tmp_path}/a.wav\n")
    (tmp_path / "rttm").write_text(format_rttm("a", truth))
    options = ["--rows", "neural", "--system", real, "--rttm", tmp_path / "rttm", "--num-recordings", 1, "--repeats", 1]
    output = run("local/benchmark.sh", *options, tmp_path, tmp_path / "work dir").stdout
    rows = re.findall(r"^\| (sherpa-onnx|twowire) \| (.*) \|$", output, re.MULTILINE)
    assert [side for side, _ in rows] == ["sherpa-onnx", "twowire"]
    for side, cells in rows:
        [path] = tmp_path.glob(f"work dir/times/*/{side}.rttm")
        [found] = read_rttm(path).values()
        assert cells.split(" | ")[3] == f"{100 * diarization_errors(truth, found, 0.25, False).rate:.2f}"
