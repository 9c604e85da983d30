"""The back-end steps on vectors from another toolkit: no audio, no extractor."""

import shutil
from types import SimpleNamespace

import numpy as np
import pytest
from helpers.embeddings import World, trained, write_labelled, write_sides, write_vectors

from twowire.enrollment.sides import Side
from twowire.evaluation.detection import cllr
from twowire.io.kaldi import tables
from twowire.io.kaldi.keys import read_labelled_scores
from twowire.storage.backends import save_verifier
from twowire.storage.labels import write_label
from twowire.storage.manifest import seal


def rows(path):
    return [line.split() for line in path.read_text("utf-8").splitlines()]


@pytest.fixture(scope="module")
def task(run, tmp_path_factory):
    """Twelve sound models, and three whose calls break the paper's assumptions."""
    top = tmp_path_factory.mktemp("embeddings") / "it's a $dir"
    world = World(7)
    voices = {name: world.speaker() for name in [*(f"m{n:02d}" for n in range(12)), "gap", "twö", "lone"]}
    agent = world.speaker()
    casts = {name: [(voice, None)] * 3 for name, voice in voices.items()}
    casts |= {"gap": [*casts["gap"], (None, None)], "twö": [(voices["twö"], agent)] * 3, "lone": casts["lone"][:1]}
    calls = {f"{name}{n}": world.call(f"{name}{n}", *cast) for name in casts for n, cast in enumerate(casts[name])}
    tests = {f"t-{name}{n}": world.call(f"t-{name}{n}", voices[name], *[None] * n) for name in voices for n in range(3)}
    task = SimpleNamespace(top=top, system=top / "backend", enrolled=top / "enrolled", tests=tests, world=world)
    task.sides, task.test_sides = write_sides(top / "sides", calls), write_sides(top / "test", tests)
    task.target = write_sides(top / "target", {"sample": world.call("sample", voices["twö"])})
    task.agent = write_sides(top / "agent", {"agent": world.call("agent", agent)})
    task.model2reco, task.trials = top / "model2reco", top / "trials"
    tables.write_tokens(task.model2reco, {name: [f"{name}{n}" for n in range(len(casts[name]))] for name in casts})
    models = [name for name in voices if name.startswith("m")]
    task.trials.write_text(
        "".join(f"{m} {t} {'target' if t[2:-1] == m else 'nontarget'}\n" for t in tests for m in models), "utf-8"
    )
    run("steps/train_backend.sh", write_labelled(top / "train", World(1).labelled()), task.system)
    task.said = run("steps/select_targets.sh", task.system, task.sides, task.model2reco, task.enrolled).stderr
    return task


def score(run, task, out, *options, system=None, enrolled=None, sides=None, trials=None, ok=True):
    inputs = system or task.system, enrolled or task.enrolled, sides or task.test_sides, trials or task.trials
    return run("steps/score.sh", *options, *inputs, out, ok=ok).stderr


def test_enrolment_finds_the_targets_and_names_what_went_wrong(task):
    chosen, status = tables.read_tokens(task.enrolled / "model2side"), tables.read_tokens(task.enrolled / "status")
    assert all([side[-1] for side in chosen[name]] == ["0"] * 3 for name in chosen if name != "twö")
    assert status["gap"][::2] == ["ok", "gap3"]
    assert status["twö"][0] == "ambiguous"
    assert all(own[0] == "ok" for name, own in status.items() if name != "twö")
    assert [row[1::6] for row in rows(task.enrolled / "target.rttm")][:3] == [[f"gap{n}", "gap"] for n in range(3)]
    both = rows(task.enrolled / "target.rttm")[-3:] + rows(task.enrolled / "alternative.rttm")
    assert sorted(row[3] for row in both if row[7] == "twö") == ["0.000"] * 3 + ["10.000"] * 3
    for phrase in "gap: left out gap3", "twö: ambiguous", "lone: one call":
        assert phrase in task.said
    assert rows(task.enrolled / "skipped")[0][0] == "lone"


def test_scores_are_calibrated_in_order_and_a_moved_enrolment_gives_them(run, task, tmp_path):
    moved = shutil.copytree(task.enrolled, tmp_path / "moved")
    assert "twö: ambiguous" in score(run, task, tmp_path, "--p-target", "0.5", "--c-miss", "1", enrolled=moved)
    scores, decisions = rows(tmp_path / "scores"), rows(tmp_path / "decisions")
    assert [row[:2] for row in scores] == [row[:2] for row in decisions] == [row[:2] for row in rows(task.trials)]
    assert cllr(*read_labelled_scores(task.trials, tmp_path / "scores")) < 0.2
    assert [row[2] == "yes" for row in decisions] == [float(row[2]) > 0 for row in scores]
    assert {side[-1] for model, call, _, side in decisions if call[2:-1] == model} == {"0"}


def test_the_other_voice_of_an_ambiguous_model_can_be_scored(run, task, tmp_path):
    (tmp_path / "trials").write_text("twö t-twö1\n", "utf-8")
    for choice in "false", "true":
        score(run, task, tmp_path / choice, "--alternative", choice, trials=tmp_path / "trials")
    assert sorted(rows(tmp_path / choice / "decisions")[0][2] for choice in ("false", "true")) == ["ambiguous", "no"]


@pytest.mark.parametrize("option", ["target", "exclude"])
def test_a_sample_settles_an_ambiguous_model(run, task, tmp_path, option):
    (tmp_path / "model2reco").write_text("twö twö0 twö1 twö2\n", "utf-8")
    sample = f"--{option}-sample", task.target if option == "target" else task.agent
    run("steps/select_targets.sh", *sample, task.system, task.sides, tmp_path / "model2reco", tmp_path)
    assert [side[-1] for side in rows(tmp_path / "model2side")[0][1:]] == ["0"] * 3
    assert rows(tmp_path / "status")[0][1] == "ok"
    assert not rows(tmp_path / "alternative.rttm")


@pytest.mark.parametrize(
    ("line", "cause"), [("lone lone0", "one call (lone0) cannot show"), ("a b c", "cannot use b: not in")]
)
def test_a_lone_model_that_cannot_be_enrolled_fails_with_the_cause(run, task, tmp_path, line, cause):
    (tmp_path / "model2reco").write_text(line)
    said = run("steps/select_targets.sh", task.system, task.sides, tmp_path / "model2reco", tmp_path, ok=False).stderr
    assert cause in said
    assert not (tmp_path / "enrollments").exists()


def test_a_sample_of_two_speakers_or_for_no_particular_model_is_refused(run, task, tmp_path):
    for sample, cause in (task.sides, "has 2 sides"), (task.target, "needs --model2sample"):
        arguments = f"--target-sample={sample}", task.system, task.sides, task.model2reco, tmp_path
        assert cause in run("select-targets.py", *arguments, ok=False).stderr


def test_trials_that_cannot_be_scored_are_listed_and_too_many_fail(run, task, tmp_path):
    sides = shutil.copytree(task.test_sides, tmp_path / "sides")
    (sides / "skipped").write_text("broken\tthe audio is truncated\n")
    with (sides / "reco2side").open("a") as reco2side:
        reco2side.write(f"half {task.tests['t-m000'][0].name} half-2\n")
    bad = "nobody t-m000\nm00 broken\nm00 half\n"
    (tmp_path / "trials").write_text(bad + task.trials.read_text("utf-8"), "utf-8")
    score(run, task, tmp_path / "out", sides=sides, trials=tmp_path / "trials")
    assert (tmp_path / "out/skipped").read_text().splitlines() == [
        "nobody t-m000\tmodel nobody is not enrolled",
        "m00 broken\ttest broken: the audio is truncated",
        "m00 half\ttest half: side half-2 has no vector",
    ]
    assert len(rows(tmp_path / "out/scores")) == len(rows(task.trials))
    (tmp_path / "trials").write_text(bad + "m00 t-m000\n")
    assert "skipped 3 of 4" in score(run, task, tmp_path / "out", sides=sides, trials=tmp_path / "trials", ok=False)


def test_vectors_and_enrolments_of_another_system_are_refused(run, task, tmp_path):
    labelled = shutil.copytree(task.test_sides, tmp_path / "labelled")
    (labelled / "system_id").write_text("system resnet\n")
    assert "another system (resnet)" in score(run, task, tmp_path, sides=labelled, ok=False)
    narrow = write_sides(tmp_path / "narrow", {"a": [Side("a-0", "a", np.ones(5), 3.0)]})
    assert "5 dimensions, not 24" in score(run, task, tmp_path, sides=narrow, ok=False)
    save_verifier(tmp_path / "other", trained(1.0))
    assert "enrolled with another system" in score(run, task, tmp_path, system=tmp_path / "other", ok=False)
    assert not (tmp_path / "scores").exists()


def test_models_are_routed_by_gender(run, task, tmp_path):
    """The two halves of the system differ, and each must give exactly what it gives alone."""
    system = tmp_path / "system"
    shutil.copytree(task.system, system / "f")
    save_verifier(system / "m", trained(1.0))
    (system / "mfcc.conf").write_text("")
    sealed = seal(system, ("f", "m"))
    sides, tests = (shutil.copytree(own, tmp_path / own.name) for own in (task.sides, task.test_sides))
    write_label(sides, sealed.id)
    write_label(tests, sealed.id)
    genders = {f"m{n:02d}": "fm"[n % 3 == 0] for n in range(12)}
    tables.write_tokens(tmp_path / "model2gender", genders)
    assert "needs model2gender" in run("select-targets.py", system, sides, task.model2reco, tmp_path, ok=False).stderr

    def scores(name, system, sides, tests, *options):
        run("select-targets.py", *options, system, sides, task.model2reco, tmp_path / name)
        run("score-calls.py", system, tmp_path / name, tests, task.trials, tmp_path / name / "scores", "/dev/null")
        return rows(tmp_path / name / "scores")

    routed = scores("both", system, sides, tests, f"--model2gender={tmp_path / 'model2gender'}")
    alone = {gender: scores(gender, system / gender, task.sides, task.test_sides) for gender in "fm"}
    assert alone["f"] != alone["m"]
    assert routed == [alone[genders[row[0]]][number] for number, row in enumerate(routed)]


def test_adapting_then_recalibrating_repairs_a_shifted_domain(run, task, tmp_path):
    world, shift = World(9), 6 * np.random.default_rng(3).normal(size=24)

    def shifted(name, calls):
        moved = {key: [Side(s.name, key, s.vector + shift, s.seconds) for s in own] for key, own in calls.items()}
        return write_sides(tmp_path / name, moved)

    voices = [world.speaker() for _ in range(20)]
    calls = shifted("calls", world.calls(*[(voice, None) for voice in voices for _ in range(4)]))
    tables.write_tokens(
        tmp_path / "model2reco", {f"m{n}": [f"call{4 * n + r:02d}" for r in range(3)] for n in range(20)}
    )
    trials = tmp_path / "trials"
    trials.write_text(
        "".join(f"m{m} call{4 * t + 3:02d} {'non' * (m != t)}target\n" for m in range(20) for t in range(20))
    )
    run("steps/adapt_backend.sh", task.system, calls, tmp_path / "adapted")
    run("select-targets.py", tmp_path / "adapted", calls, tmp_path / "model2reco", tmp_path / "enrolled")
    inputs = tmp_path / "enrolled", calls, trials

    def cost(system):
        run("score-calls.py", "--independent=true", system, *inputs, tmp_path / "scores", "/dev/null")
        return cllr(*read_labelled_scores(trials, tmp_path / "scores"))

    run("steps/recalibrate.sh", task.system, *inputs, tmp_path / "recalibrated")
    original = cost(task.system)
    assert cost(tmp_path / "adapted") < 0.2 < original
    assert cost(tmp_path / "recalibrated") < original / 2
    assert "must lie outside" in run("adapt_system.py", task.system, calls, task.system, ok=False).stderr


def test_any_vectors_are_enrolled_and_scored_with_no_training(run, task, tmp_path):
    run("steps/select_targets.sh", "cosine", task.sides, task.model2reco, tmp_path / "enrolled")
    score(run, task, tmp_path, system="cosine", enrolled=tmp_path / "enrolled")
    assert cllr(*read_labelled_scores(task.trials, tmp_path / "scores")) < 0.5
    labelled = shutil.copytree(task.test_sides, tmp_path / "labelled")
    (labelled / "system_id").write_text("system resnet\n")
    said = score(run, task, tmp_path, system="cosine", enrolled=tmp_path / "enrolled", sides=labelled, ok=False)
    assert "another system" in said


def test_what_was_learnt_is_stored_and_repeats_a_score_that_alone_is_unsure(run, task, tmp_path):
    one = write_sides(tmp_path / "one", {"t-m011": task.tests["t-m011"]})
    (tmp_path / "trials").write_text("m01 t-m011\n")
    score(run, task, tmp_path / "all", trials=tmp_path / "trials")
    said = score(run, task, tmp_path / "alone", sides=one, trials=tmp_path / "trials")
    assert "add ten or so calls" in said and rows(tmp_path / "alone/decisions")[0][2] == "unsure"
    score(
        run,
        task,
        tmp_path / "again",
        "--collection",
        tmp_path / "all/collection",
        sides=one,
        trials=tmp_path / "trials",
    )
    for name in "scores", "decisions":
        assert rows(tmp_path / "again" / name) == rows(tmp_path / "all" / name)
    assert rows(tmp_path / "all/decisions")[0][2] == "yes"


def test_the_stages_of_the_model_search_and_link_several_directories_of_foreign_vectors(run, tmp_path):
    rng = np.random.default_rng(0)
    voices, site = rng.normal(size=(100, 128)), rng.normal(size=128)

    def calls(*casts):
        return {
            name: [Side(f"{name}-{n}", name, site + voices[x] + rng.normal(0, 0.5, 128), 30) for n, x in enumerate(own)]
            for name, *own in casts
        }

    write_sides(tmp_path / "known", calls(("k1", 0, 1), ("k2", 2, 0), ("k3", 0, 3)))
    write_sides(tmp_path / "a", calls(("a", 0, 4), *((f"a{n}", n, n + 1) for n in range(10, 50, 2))))
    write_sides(tmp_path / "b", calls(("b", 5, 0), ("left", 0, 6), *((f"b{n}", n, n + 1) for n in range(50, 90, 2))))
    (tmp_path / "part").mkdir()
    (tmp_path / "part/sides_dir").write_bytes("\ufeff../b\r\n".encode())
    kept = [line for line in (tmp_path / "b/reco2side").read_text().splitlines(True) if "left" not in line]
    (tmp_path / "part/reco2side").write_text("".join(kept))
    (tmp_path / "model2reco").write_text("zero k1 k2 k3\n")
    run("steps/select_targets.sh", "cosine", "known", "model2reco", "enrolled", cwd=tmp_path)
    run(
        "steps/search_sides.sh",
        "--nj",
        2,
        "--best",
        1,
        "--above",
        3,
        "cosine",
        "enrolled",
        "out",
        "a",
        "part",
        cwd=tmp_path,
    )
    hits = rows(tmp_path / "out/hits")
    assert [(model, call, side) for model, call, _, side, *_ in hits] == [("zero", "a", "0"), ("zero", "b", "1")]
    (tmp_path / "trials").write_text("zero a\n")
    run("steps/score.sh", "--collection", "out/collection", "cosine", "enrolled", "a", "trials", "one", cwd=tmp_path)
    assert float(rows(tmp_path / "one/scores")[0][2]) == pytest.approx(float(hits[0][2]), abs=1e-3)
    assert float(rows(tmp_path / "one/probabilities")[0][2]) > 0.99
    (queue := tmp_path / "queue").write_text('#!/bin/sh\necho "$@" >asked\nexec run.py "$@"\n')
    queue.chmod(0o755)
    run("steps/link_sides.sh", "--nj", 200, "--cmd", queue, "cosine", "linked", "a", "part", cwd=tmp_path)
    assert "--mem 512M" in (asked := (tmp_path / "asked").read_text()) and "--num-threads" not in asked
    assert [row[:3] for row in rows(tmp_path / "linked/links")] == [["a", "a-0", "1"], ["b", "b-1", "1"]]


def test_the_manual_s_commands_on_plain_kaldi_directories(run, root, tmp_path):
    """An x-vector directory has only xvector.scp. Its labels are in the data directory."""
    world = World(3)
    voices = {f"s{n:02}": world.speaker() for n in range(20)}
    write_labelled(tmp_path / "data/train", World(1).labelled())
    (tmp_path / "exp/xvectors_train").mkdir(parents=True)
    (tmp_path / "data/train/xvector.scp").rename(tmp_path / "exp/xvectors_train/xvector.scp")
    keys = {part: {name: [f"{name}-{part}{n}" for n in range(3)] for name in voices} for part in ("enroll", "test")}
    for part, own in keys.items():
        vectors = {key: world.vector(voices[name]) for name in voices for key in own[name]}
        write_vectors(tmp_path / f"exp/xvectors_{part}/xvector.scp", vectors)
    tables.write_tokens(tmp_path / "data/enroll/spk2utt", keys["enroll"])
    trials = [
        f"{m} {key} {'non' * (m != name)}target\n" for m in voices for name in voices for key in keys["test"][name]
    ]
    (tmp_path / "data/trials").write_text("".join(trials))
    (tmp_path / "steps").symlink_to(root / "steps")
    section = (root / "docs/embeddings.md").read_text("utf-8").partition("## A sides directory")[0]
    run("bash", "-ec", "\n".join(line for line in section.splitlines() if line.startswith("    ")), cwd=tmp_path)
    for out in "verify", "verify_plda":
        assert cllr(*read_labelled_scores(tmp_path / "data/trials", tmp_path / "exp" / out / "scores")) < 0.3
    assert (tmp_path / "exp/linked/links").read_text()


def test_in_a_voxceleb_list_each_utterance_is_its_own_model(run, task, tmp_path):
    voices = [task.world.speaker() for _ in range(12)]
    files = {f"id{n}/v/{take}.wav": n for n in range(12) for take in range(3)}
    keys = {file: file.removesuffix(".wav").replace("/", "-") for file in files}
    write_vectors(tmp_path / "xvector.scp", {keys[file]: task.world.vector(voices[n]) for file, n in files.items()})
    tables.write_tokens(tmp_path / "spk2utt", {"id0": ["id0-v-0", "id0-v-1"]})
    pairs = [f"{int(files[a] == files[b])} {a} {b}\n" for a in files for b in files if a < b]
    (trials := tmp_path / "veri_test.txt").write_text("".join(pairs))
    run(
        "steps/select_targets.sh",
        "--summed",
        "false",
        task.system,
        tmp_path,
        tmp_path / "spk2utt",
        tmp_path / "enrolled",
    )
    score(run, task, tmp_path / "out", enrolled=tmp_path / "enrolled", sides=tmp_path, trials=trials)
    assert cllr(*read_labelled_scores(trials, tmp_path / "out/scores")) < 0.4


@pytest.mark.slow
def test_another_toolkit_s_sides_make_the_tables(run, task, tmp_path):
    models = {model: calls for model, calls in tables.read_tokens(task.model2reco).items() if model[0] == "m"}
    lists = {
        "enroll/model2reco": models,
        "enroll/model2gender": dict.fromkeys(models, "f"),
        "enroll/wav.scp": {call: "unheard.wav" for calls in models.values() for call in calls},
        "test/wav.scp": dict.fromkeys(task.tests, "unheard.wav"),
        "key/model2spk": {model: model for model in models},
    }
    for name, table in lists.items():
        tables.write_tokens(tmp_path / "task" / name, table)
    shutil.copy(task.trials, tmp_path / "task/trials")
    for name, folder in ("3summed2", task.sides), ("summed2", task.test_sides):
        shutil.copytree(folder, tmp_path / "sides" / name)
    inputs = "--sides", tmp_path / "sides", "--nj", 1
    assert (
        "need back ends"
        in run("local/run_experiment.sh", *inputs, "cosine", "task", "exp", cwd=tmp_path, ok=False).stderr
    )
    run("local/run_experiment.sh", *inputs, task.system, "task", "exp", cwd=tmp_path)
    table = [line.split("\t") for line in (tmp_path / "exp/tables/table4.tsv").read_text().splitlines()[1:]]
    assert len(table) == 5 and all(float(eer) < 12 for row in table if row[0] != "like" for eer in row[1::2])
