"""Which system serves when none is named, and what becomes of things made with the networks alone."""

import os
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import pytest
import soundfile
from helpers.archive import read_csv, real_speech, write_calls
from helpers.graphs import embedding_model, segmentation_model
from onnx import load_model_from_string

from twowire.api import Index, InputError, System
from twowire.features.sound import Sound
from twowire.io import audio
from twowire.io.kaldi.trial_lists import read_scores
from twowire.storage import provided
from twowire.storage.neural import load_checked_embedder


@pytest.fixture(scope="module")
def calls(librispeech, tmp_path_factory):
    folder = tmp_path_factory.mktemp("calls")
    write_calls(folder, real_speech(librispeech, seconds=6), np.random.default_rng(0))
    (folder / "all/broken.wav").unlink()
    return folder


@pytest.fixture
def refusing_hub(tmp_path):
    """The environment of a machine with no models, whose mirror of the hub refuses everything."""

    class Refuse(BaseHTTPRequestHandler):
        def do_HEAD(self):
            self.send_error(403)

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Refuse) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        own = {"HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}", "NO_PROXY": "127.0.0.1", "TWOWIRE_SYSTEM": ""}
        yield os.environ | own | {"HF_HUB_CACHE": str(tmp_path / "hub"), "XDG_CACHE_HOME": str(tmp_path / "cache")}
        server.shutdown()


def test_the_starter_serves_with_one_line_until_neural_is_there_and_old_folders_keep_it(
    run, real, calls, refusing_hub, tmp_path
):
    def find(out):
        words = "steps/find_speaker.sh", "--nj", 1, calls / "known", calls / "all", out
        return run(*words, cwd=tmp_path, env=refusing_hub).stderr, (tmp_path / out / "report.html").read_text("utf-8")

    said, page = find("first")
    [line] = [line for line in said.splitlines() if "starter" in line]
    for text in line, page:
        assert "the server answered 403 Forbidden" in text and "steps/make_neural_system.sh" in text
        assert f"{refusing_hub['HF_ENDPOINT']}/csukuangfj" in text

    (tmp_path / "neural").symlink_to(real)
    said, page = find("second")
    assert "starter" not in said and "the system neural (" in page and 'id="caveat"' not in page
    assert {row["file"] for row in read_csv(tmp_path / "second/matches.csv")[2:]} == {"partner.wav", "without.wav"}
    assert "the system starter (" in find("first")[1]


@pytest.mark.slow
def test_an_index_and_an_enrolment_of_the_networks_alone_work_once_the_starter_joins_them(
    run, real, embedding, calls, tmp_path
):
    def make(companion):
        provided.make_neural(tmp_path / "system", embedding, real / "diarizer/final.onnx", companion)
        return System(tmp_path / "system")

    old = make(None)
    old.save({"A": old.enroll(sorted(calls.glob("known/*")))}, tmp_path / "enrolled")
    with Index(tmp_path / "index", old.path) as index:
        index.add_calls(calls / "all"), index.add_person("A", calls / "known")
        before = index.search()

    new = make(provided.STARTER)
    assert new.id != old.id
    with Index(tmp_path / "index") as index:
        assert index.search() == before
        index.add_calls(calls / "pair/1.wav")
        assert "1.wav" in [row.file for row in index.search()[:3]]
    paths = [calls / "all/deep/with.wav", calls / "all/without.wav", calls / "all/partner.wav"]
    scores = [own[0].score for own in new.score_all(new.load(tmp_path / "enrolled")["A"], paths)]
    assert scores[0] > max(*scores[1:], 0)
    (tmp_path / "wav.scp").write_text("".join(f"c{n} {path}\n" for n, path in enumerate(paths)))
    (tmp_path / "trials").write_text("A c0\nA c1\nA c2\n")
    run("steps/verify.sh", "--nj", 1, "system", "enrolled", ".", "trials", "out", cwd=tmp_path)
    assert [score for *_, score in read_scores(tmp_path / "out/scores")] == pytest.approx(scores, abs=1e-3)


def test_wespeaker_s_own_export_gets_wespeaker_s_features_and_keeps_them_in_a_system(tmp_path):
    model = load_model_from_string(embedding_model())
    model.graph.input[0].name = model.graph.node[0].input[0] = "feats"
    model.graph.output[0].name = model.graph.node[-1].output[0] = "embs"
    (tmp_path / "embedding").write_bytes(model.SerializeToString())
    (tmp_path / "segmentation").write_bytes(segmentation_model())
    for given, window in ("", "hamming"), ("3d-speaker", "povey"):
        provided.make_neural(tmp_path / "system", tmp_path / "embedding", tmp_path / "segmentation", None, given, False)
        assert System(tmp_path / "system").extractors["any"].embedder.options.window_type == window


def test_only_a_model_that_tells_known_speakers_apart_is_trusted(embedding, tmp_path):
    assert load_checked_embedder(embedding).framework == "3d-speaker"
    (tmp_path / "toy.onnx").write_bytes(embedding_model())
    with pytest.raises(InputError, match=r"toy\.onnx: it cannot tell three known speakers apart"):
        load_checked_embedder(tmp_path / "toy.onnx")


def test_a_side_has_both_vectors_and_long_turns_are_embedded_once(real, librispeech, tmp_path, monkeypatch):
    system, heard, phrases = System(real), [], real_speech(librispeech)
    path = tmp_path / "call.wav"
    soundfile.write(path, np.concatenate([*phrases(0), *phrases(1), *phrases(0), *phrases(1)]) / 32768, 8000)
    for embedder in system.diarizer.embedder, system.extractors["any"].parts[0].embedder:
        monkeypatch.setattr(embedder, "embed", lambda x, embed=embedder.embed: heard.append(len(x)) or embed(x))
    call = system.analyse(path, num_speakers=2)
    assert sum(heard) / 16000 < 1.1 * sum(turn.end - turn.start for side in call.sides for turn in side.turns)
    starter = System("starter").extractors["any"]
    sound = Sound(audio.read_audio(path, 8000), 8000)
    ivectors = starter.embed(starter.listen(sound, [turn for side in call.sides for turn in side.turns]))
    np.testing.assert_allclose([side.vector[192:] for side in call.sides], ivectors, atol=1e-4)
