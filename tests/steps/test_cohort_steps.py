"""Enrolment, verification, identification and removal, on synthetic voices."""

import shutil
import subprocess

import numpy as np
import pytest
from helpers.waiting import wait_until

from twowire.io import audio
from twowire.seeding import rng_for
from twowire.simulation.voices import random_voice, speak
from twowire.storage import cohort_tree

SPEAKERS = ["zoë", "$(carol)", "=dave", "erin_", "frank", "grace", "heidi", "ivan_"]


def say(speaker, seconds=8, take="enrol"):
    voice = random_voice("fm"[len(speaker) % 2], rng_for(0, speaker))
    return speak(voice, seconds, 8000, rng_for(0, speaker + take))


def make_data(folder, recordings):
    """Write a data directory. Samples of None stand for a file that is not audio."""
    folder.mkdir(parents=True)
    for number, samples in enumerate(recordings.values()):
        (folder / f"{number}.wav").write_bytes(b"RIFF" if samples is None else audio.encode_audio(samples, 8000))
    (folder / "wav.scp").write_text("".join(f"{key} {folder}/{n}.wav\n" for n, key in enumerate(recordings)))
    return folder


def load(tree_dir):
    return cohort_tree.load_tree(tree_dir / "cohort.tree")[0]


def model_of(tree, speaker):
    return tree.models.means[tree.leaf(speaker)]


def contents(folder):
    return b"".join(path.read_bytes() for path in folder.rglob("*") if path.is_file())


@pytest.fixture(scope="module")
def enrolled(run, tmp_path_factory):
    folder = tmp_path_factory.mktemp("it's enrolled")
    bad = {"broken": None, "brief": say("brief", 2), "silent": np.zeros(80000)}
    data = make_data(folder / "data", {speaker: say(speaker) for speaker in SPEAKERS} | bad)
    run("steps/enroll_gmm.sh", "--nj", 2, "--max-skipped", 0.3, data, folder / "tree")
    shutil.rmtree(data)
    return folder / "tree"


@pytest.fixture
def tree_dir(enrolled, tmp_path):
    """A copy in another place, whose audio is gone."""
    return shutil.copytree(enrolled, tmp_path / "my tree")


def test_bad_recordings_cost_only_themselves(enrolled):
    assert sorted(load(enrolled).speakers) == sorted(SPEAKERS)
    reasons = dict(line.split("\t") for line in (enrolled / "skipped").read_text().splitlines())
    assert reasons.keys() == {"broken", "brief", "silent"}
    assert "too little audio" in reasons["brief"] and "no speech" in reasons["silent"]
    assert not [path for path in enrolled.glob("[!.]*") if path.is_dir()]


def test_verification_and_identification(run, tree_dir, tmp_path):
    tests = {f"t-{speaker}": say(speaker, 6, "test") for speaker in SPEAKERS} | {"short": say("frank", 0.3)}
    data = make_data(tmp_path / "test", tests)
    pairs = [(speaker, f"t-{other}") for speaker in SPEAKERS for other in SPEAKERS]
    unscorable = [("nobody", "t-frank"), ("frank", "short"), ("frank", "absent")]
    (tmp_path / "trials").write_text("".join(f"{a}\t{b}\r\n" for a, b in unscorable + pairs), encoding="utf-8-sig")
    run("steps/verify_gmm.sh", "--nj", 2, "--level", 2, tree_dir, data, tmp_path / "trials", tmp_path / "out")
    rows = [line.split() for line in (tmp_path / "out/scores").read_text().splitlines()]
    assert [tuple(row[:2]) for row in rows] == pairs
    scores = np.array([float(row[2]) for row in rows]).reshape(8, 8)
    assert scores.argmax(axis=0).tolist() == list(range(8)) and np.diag(scores).min() > 0
    answers = [line.split() for line in (tmp_path / "out/decisions").read_text().splitlines()]
    words = np.array([row[2] for row in answers]).reshape(8, 8)
    assert [tuple(row[:2]) for row in answers] == pairs
    assert set(np.diag(words)) == {"unsure"} and "yes" not in words and (words == "no").sum() > 50
    skipped = (tmp_path / "out/skipped").read_text()
    assert all(cause in skipped for cause in ("nobody is not enrolled", "too little audio", "absent has no features"))

    run("steps/identify_gmm.sh", "--nj", 1, "--num-best", 2, tree_dir, tmp_path / "out/features", tmp_path / "who")
    matches = [line.split() for line in (tmp_path / "who/matches").read_text().splitlines()]
    assert len(matches) == 16
    assert {key: speaker for key, rank, speaker, _ in matches if rank == "1"} == {f"t-{s}": s for s in SPEAKERS}


def test_refusals_come_before_any_features(run, tree_dir, tmp_path):
    data, out = make_data(tmp_path / "data", {"new": None}), tmp_path / "out"
    (trials := tmp_path / "trials").write_text("nobody new\n")
    (other := tmp_path / "other.conf").write_text("--sample-frequency=16000\n")
    for arguments, message in [
        (["steps/verify_gmm.sh", tree_dir, data, trials, out], "8 speakers is too small for a 4-level cohort"),
        (["steps/verify_gmm.sh", "--level=2", tree_dir, data, trials, out], "speaker nobody is not enrolled"),
        (["steps/enroll_gmm.sh", "--mfcc-config", other, data, tree_dir], "made with --sample-frequency=8000"),
        (["steps/enroll_gmm.sh", data, tmp_path], "needs a folder of its own"),
        (["steps/remove_gmm.sh", tree_dir, "frank", "nobody"], "speaker nobody is not enrolled"),
    ]:
        assert message in run(*arguments, ok=False).stderr
    assert not list(tmp_path.rglob("feats.scp")) and len(load(tree_dir).speakers) == 8


def test_too_little_audio_makes_no_tree(run, tmp_path):
    data = make_data(tmp_path / "data", {"brief": say("brief", 2)})
    assert "speaker brief: too little audio" in run("steps/enroll_gmm.sh", data, tmp_path / "tree", ok=False).stderr
    assert not (tmp_path / "tree/cohort.tree").exists()


def test_an_enrolled_speaker_changes_only_on_request(run, tree_dir, tmp_path):
    before = load(tree_dir)
    data = make_data(tmp_path / "data", {"frank": say("other"), "grace": say("grace"), "judy": say("judy")})
    result = run("steps/enroll_gmm.sh", "--nj", 1, data, tree_dir)
    assert "frank: already enrolled from other audio" in result.stderr and "Added 1 speakers" in result.stderr
    np.testing.assert_array_equal(load(tree_dir).models.means[:8], before.models.means)

    assert "replaced 1;" in run("steps/enroll_gmm.sh", "--nj", 1, "--replace", "true", data, tree_dir).stderr
    assert sorted(load(tree_dir).speakers) == sorted([*SPEAKERS, "judy"])
    assert model_of(before, "frank").tobytes() not in contents(tree_dir)


def test_removal_leaves_nothing_even_after_a_failed_enrolment(run, tree_dir, tmp_path):
    before = load(tree_dir)
    run("steps/enroll_gmm.sh", "--nj", 1, make_data(tmp_path / "data", {"frank": say("other")}), tree_dir, ok=False)
    shutil.copy(tree_dir / "cohort.tree", tree_dir / ".cohort.tree.0123abcd.part")  # as a killed writer leaves it
    assert list(tree_dir.rglob("*.ark"))
    run("steps/remove_gmm.sh", tree_dir, "frank")

    files = [path for path in tree_dir.rglob("*") if ".twowire" not in path.parts]
    assert [path.name for path in files if path.stat().st_size] == ["cohort.tree"]
    left = contents(tree_dir)
    assert b"frank" not in left and model_of(before, "grace").tobytes() in left
    for stack, node in zip(before.nodes, before.ancestors[before.leaf("frank")], strict=True):
        assert stack.means[node].tobytes() not in left


def test_a_killed_enrolment_and_two_at_once_lose_nothing(root, tree_dir, tmp_path):
    def start(data):
        return subprocess.Popen([root / "steps/enroll_gmm.sh", "--nj", "1", data, tree_dir], stderr=subprocess.DEVNULL)

    first, second = (make_data(tmp_path / name, {name: say(name)}) for name in ("judy", "mallory"))
    stored = (tree_dir / "cohort.tree").read_bytes()
    with cohort_tree.locked(tree_dir / "cohort.tree"):  # so that the step is surely stopped before it is done
        stopped = start(first)
        wait_until((tree_dir / "log/enrol.1.log").exists)
        stopped.terminate()
        assert stopped.wait() != 0
    assert (tree_dir / "cohort.tree").read_bytes() == stored

    assert [process.wait() for process in [start(first), start(second)]] == [0, 0]
    assert sorted(load(tree_dir).speakers) == sorted([*SPEAKERS, "judy", "mallory"])
