"""Back ends for a system of a network and a companion, which comes with none."""

import shutil
from dataclasses import replace

import numpy as np
import pytest
from helpers.embeddings import DIM, World, write_labelled, write_sides
from helpers.graphs import embedding_model, segmentation_model

from twowire.evaluation.detection import cllr
from twowire.io.kaldi import tables
from twowire.io.kaldi.keys import read_labelled_scores
from twowire.storage.labels import write_label
from twowire.storage.system_dir import SystemDir

COMPANION_DIM = 40


@pytest.fixture(scope="module")
def top(run, tiny_system, tmp_path_factory):
    """Sampled vectors stand for the network's. The companion's part is loud noise, which a back end must not see."""
    top, world = tmp_path_factory.mktemp("add_backend"), World(2)
    (top / "embedding").write_bytes(embedding_model())
    (top / "segmentation").write_bytes(segmentation_model())
    models = "--embedding", "embedding", "--segmentation", "segmentation", "--companion", tiny_system
    run("steps/make_neural_system.sh", *models, "--check", "false", "bare", cwd=top)

    def whole(vectors):
        return np.concatenate([vectors, 30 * world.rng.normal(size=(*vectors.shape[:-1], COMPANION_DIM))], axis=-1)

    voices = {f"m{n}": world.speaker() for n in range(12)}
    for name in "sides", "test":
        calls = {f"{m}c{n}": world.call(f"{m}c{n}", voice, None) for m, voice in voices.items() for n in range(3)}
        write_sides(
            top / name, {call: [replace(x, vector=whole(x.vector)) for x in own] for call, own in calls.items()}
        )
        write_label(top / name, SystemDir(top / "bare").id)
    tables.write_tokens(top / "model2reco", {m: [f"{m}c{n}" for n in range(3)] for m in voices})
    (top / "trials").write_text("".join(f"{m} {call} {int(call[:-2] == m)}\n" for m in voices for call in calls))
    labelled = World(1).labelled()
    write_labelled(top / "train", replace(labelled, vectors=whole(labelled.vectors)))
    run("steps/train_backend.sh", top / "train", shutil.copytree(top / "bare", top / "trained") / "any")
    run("steps/select_targets.sh", "--plain", "true", "trained", "sides", "model2reco", "enrolled", cwd=top)
    return top


def test_a_back_end_that_is_trained_into_it_serves_every_step(run, top):
    assert len(SystemDir(top / "trained").verifiers["any"].backends["plda"].preprocessing.mean) == DIM
    assert all(side[-1] == "0" for sides in tables.read_tokens(top / "enrolled/model2side").values() for side in sides)
    run("steps/adapt_backend.sh", "trained", "test", "adapted", cwd=top)
    run("steps/recalibrate.sh", "adapted", "enrolled", "test", "trials", "recalibrated", cwd=top)
    costs = []
    for system in "trained", "adapted", "recalibrated":
        run("steps/score.sh", "--independent", "true", system, "enrolled", "test", "trials", "out", cwd=top)
        costs.append(cllr(*read_labelled_scores(top / "trials", top / "out/scores")))
    assert max(costs) < 0.3 and len(set(costs)) == 3


@pytest.mark.parametrize(
    "command",
    [
        "steps/score.sh --independent true bare enrolled test trials no",
        "steps/select_targets.sh --objective like bare sides model2reco no",
        "steps/adapt_backend.sh bare test no",
        "steps/recalibrate.sh bare enrolled test trials no",
    ],
)
def test_without_one_the_refusal_says_how_to_get_one(run, top, command):
    assert "steps/add_backend.sh" in run(*command.split(), cwd=top, ok=False).stderr


def test_the_experiment_refuses_before_it_analyses_anything(run, top, synthetic, tmp_path):
    assert "--train-data" in run("local/run_experiment.sh", top / "bare", synthetic / "task", tmp_path, ok=False).stderr
    assert not (tmp_path / "sides").exists()


@pytest.mark.slow
def test_the_real_network_gets_back_ends_that_tell_new_speakers_apart(run, real, librispeech, tmp_path):
    for name, subset in ("train", "dev-other"), ("test", "dev-clean"):
        run("prepare-librispeech.py", librispeech, tmp_path / name, subset)
    run(
        "steps/add_backend.sh",
        "--augment",
        "false",
        "--speeds",
        1,
        "--clip-seconds",
        10,
        real,
        "train",
        "system",
        cwd=tmp_path,
    )
    spk2utt = dict(list(tables.read_tokens(tmp_path / "test/spk2utt").items())[:10])
    tables.write_tokens(tmp_path / "keys", {key: "" for keys in spk2utt.values() for key in (keys[0], keys[-1])})
    run("utils/subset_data_dir.sh", "--utt-list=keys", "test", "few", cwd=tmp_path)
    trials = [f"{int(a is b)} {a[0]} {b[-1]}\n" for a in spk2utt.values() for b in spk2utt.values()]
    (tmp_path / "trials").write_text("".join(trials))
    run("steps/enroll.sh", "--summed", "false", real, "few", "enrolled", cwd=tmp_path)
    options = "--summed", "false", "--independent", "true"
    run("steps/verify.sh", *options, "system", "enrolled", "few", "trials", "out", cwd=tmp_path)
    assert cllr(*read_labelled_scores(tmp_path / "trials", tmp_path / "out/scores")) < 0.4
