"""steps/train_system.sh, its augmentation, and the embedder that must repeat what training did."""

import re
import shutil

import numpy as np
import pytest
from helpers.archive import synthetic_speech, write_calls

from twowire.api import Index
from twowire.embedding.extractor import Speech
from twowire.io.kaldi import tables
from twowire.system import System

PLAIN = (
    *("--config", "conf/paper.conf", "--nj", 1, "--num-gauss", 4, "--ubm-frames", 2000, "--ubm-iters", 0),
    *("--ivector-dim", 5, "--extractor-iters", 1),
)


@pytest.fixture
def few(run, synthetic, tmp_path):
    run("subset_data_dir.py", "--num-utts=90", synthetic / "train", tmp_path / "few")
    return tmp_path / "few"


@pytest.mark.slow
def test_the_extractor_gives_the_vectors_that_the_back_end_was_trained_on(trained_system):
    work = trained_system / "work/any"
    trained = dict(tables.read_vectors(f"scp:{work}/vectors/ivector.scp"))
    mfccs = tables.lookup_matrices(f"scp:{work}/features/feats.scp")
    speech = tables.lookup_vectors(f"scp:{work}/features/vad.scp")
    extractor = System(trained_system).extractors["any"]
    stats = ([stream.stats(mfccs[key], speech[key] > 0) for stream in extractor.streams] for key in trained)
    vectors = extractor.embed([Speech([], 0, summary) for summary in stats])
    assert len(vectors[0]) == sum(stream.model.rank for stream in extractor.streams)
    np.testing.assert_allclose(vectors, list(trained.values()), atol=1e-3)


def test_augmentation_needs_two_lists_and_does_not_depend_on_the_jobs(run, synthetic, tmp_path):
    data = tmp_path / "it's $data"
    run("subset_data_dir.py", "--num-utts=20", synthetic / "train", data)
    for file in data.iterdir():
        if file.name not in ("wav.scp", "utt2spk"):
            file.unlink()
    made = []
    for nj in (1, 2):
        out = tmp_path / f"out {nj}"
        run("steps/make_augmented_features.sh", "--nj", nj, "--speeds", "1,1.1", data, out)
        made.append({key: feats.tobytes() for key, feats in tables.read_matrices(f"scp:{out}/feats.scp")})
    assert made[0] == made[1]
    assert tables.read_map(out / "utt2spk").keys() == made[0].keys()
    assert set(tables.read_map(out / "utt2spk").values()) == set(tables.read_map(data / "utt2spk").values())
    assert set(tables.read_map(out / "utt2speed").values()) == {"1", "1.1"}


def test_the_papers_method_by_gender(run, few, tiny_system, tmp_path):
    system = tmp_path / "a system"
    options = "--gender-dependent", "true", "--diarizer", tiny_system / "diarizer"
    run("steps/train_system.sh", *PLAIN, *options, few, system)
    genders = tables.read_map(few / "spk2gender")
    for gender in "fm":
        trained = tables.read_map(system / "work" / gender / "vectors/utt2spk")
        assert trained == {key: who for key, who in tables.read_map(few / "utt2spk").items() if genders[who] == gender}
    shutil.rmtree(system / "work")
    assert System(system).genders == ("f", "m")
    assert [stream.ubm.dim for stream in System(system).extractors["f"].streams] == [60]

    rng = np.random.default_rng(0)
    write_calls(tmp_path, synthetic_speech(rng), rng)
    run("steps/index_calls.sh", "--nj", 1, "--system", system, "all", "index", cwd=tmp_path)
    assert "gender" in run("steps/add_person.sh", "index", "A", "known", cwd=tmp_path, ok=False).stderr
    with Index(tmp_path / "index") as index:
        for gender in "fm":
            index.add_person(gender, tmp_path / "known", gender=gender)
        scores = {(row.person, row.file): row.score for row in index.search() if row.decision != "unscored"}
    assert len(scores) == 8 and all(scores["f", file] != scores["m", file] for _, file in scores)


def test_an_earlier_system_survives_a_failure_and_is_replaced_whole(run, few, tiny_system, tmp_path):
    system = shutil.copytree(tiny_system, tmp_path / "system", ignore=shutil.ignore_patterns("work"))
    options = *PLAIN, "--diarizer", tiny_system / "diarizer"
    assert (
        "i-vector dimension"
        in run("steps/train_system.sh", *options, "--ivector-dim", 999, few, system, ok=False).stderr
    )
    assert System(system).id == System(tiny_system).id
    run("steps/train_system.sh", *options, few, system)
    assert System(system).id != System(tiny_system).id
    assert len(System(system).extractors["any"].streams) == 1


def test_a_data_directory_is_not_taken_for_the_output(run, few, synthetic):
    before = sorted(few.iterdir())
    assert "is a data directory" in run("steps/train_system.sh", synthetic / "train", few, ok=False).stderr
    assert sorted(few.iterdir()) == before


@pytest.mark.parametrize("option", ["lda-dim", "plda-dim", "ridge"])
def test_the_starter_s_back_ends_are_trained_with_the_defaults(run, option):
    default = re.search(rf"--{option} .*\(default (\S+)\)", run("steps/train_system.sh", "--help").stdout)[1]
    assert re.search(rf"--{option} .*\(default {default}\)", run("steps/add_backend.sh", "--help").stdout)
