"""Files as each released format version wrote them, made from synthetic voices, must still open and score the same."""

import shutil
from pathlib import Path

import pytest

from twowire.api import System
from twowire.io.kaldi.trial_lists import read_scores
from twowire.storage.collections import load_collections

VERSION1, VERSION2, VERSION3 = (Path(__file__).parent / f"version{number}" for number in (1, 2, 3))


def test_a_system_and_its_enrolments():
    system = System(VERSION1 / "system")
    enrollments = system.load(VERSION1 / "enroll")
    call = system.analyse(VERSION1 / "call.flac")
    assert [len(enrollment.target.sides) for enrollment in enrollments.values()] == [3, 3] and len(call.sides) == 2
    scores = {name: system.score(enrollment, call, independent=True).score for name, enrollment in enrollments.items()}
    assert scores == pytest.approx({"model0000": -17.02, "model0001": -12.72}, abs=0.3)


def test_a_cohort_tree(run, tmp_path):
    (tmp_path / "wav.scp").write_text(f"call {VERSION1}/call.flac\n")
    (tmp_path / "trials").write_text("".join(f"s{number} call\n" for number in range(4)))
    options = "--nj", 1, "--level", 1, "--background", "cohort"
    run("steps/verify_gmm.sh", *options, VERSION1 / "tree", tmp_path, tmp_path / "trials", tmp_path / "out")
    scores = [score for _, _, score in read_scores(tmp_path / "out/scores")]
    assert scores == pytest.approx([-0.432, -0.144, 0.432, 0.144], abs=0.01)


def test_version_2_of_a_manifest_an_enrolment_and_a_collection(tmp_path):
    """The models are those of version 1, and so are the first two voices."""
    shutil.copytree(VERSION1 / "system", tmp_path, dirs_exist_ok=True)
    shutil.copy(VERSION2 / "system/system", tmp_path)
    system = System(tmp_path)
    enrollment = system.load(VERSION2 / "enroll")["model"]
    assert [(len(voice.sides), len(voice.partners)) for voice in enrollment.voices] == [(3, 1), (3, 0), (1, 0)]
    [matches] = system.score_all(enrollment, [VERSION1 / "call.flac"], independent=True)
    assert {match.voice: match.score for match in matches[1:]} == pytest.approx({1: -17.02, 2: -12.72}, abs=0.3)
    sample = load_collections(VERSION2 / "collection", system.verifiers, system.id)["any"].sample.vectors
    assert enrollment.target.sides[0].vector.tolist() in sample.tolist() and len(sample) == 6


def test_version_3_of_a_manifest(tmp_path):
    """Its networks are toys, and its companion is the system of version 1. The call is the one that was enrolled."""
    shutil.copytree(VERSION3 / "system", tmp_path, dirs_exist_ok=True)
    shutil.copytree(VERSION1 / "system", tmp_path / "with/1")
    system = System(tmp_path)
    [stored] = system.load(VERSION3 / "enroll")["model"].target.sides
    [side] = system.analyse(VERSION1 / "call.flac", summed=False).sides
    assert system.id == "4e39aa1eabf27114" and side.vector == pytest.approx(stored.vector, abs=0.05)
