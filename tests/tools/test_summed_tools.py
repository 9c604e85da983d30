"""The paper's stages as pipes: against Kaldi, the printed formulas, and the steps."""

import itertools

import numpy as np
import pytest
import scipy
import soundfile
from helpers.embeddings import World, trained, write_labelled, write_sides

from twowire.io.kaldi import tables
from twowire.io.kaldi.trial_lists import read_scores
from twowire.storage.backends import save_verifier
from twowire.storage.plda import read_plda

VECTORS = "scp:sides/xvector.scp"


@pytest.fixture(scope="module")
def top(run, tmp_path_factory):
    """Models with three and with seven calls of one to three sides, too noisy for the objectives to agree."""
    top, world = tmp_path_factory.mktemp("summed"), World(3, spread=0.7)
    voices = {f"m{n}": world.speaker() for n in range(10)}
    model2reco = {name: [f"{name}c{n}" for n in range(7 if name == "m0" else 3)] for name in voices}
    casts = {
        call: [voices[name], *[None] * [1, 2, 0][n % 3]] for name in voices for n, call in enumerate(model2reco[name])
    }
    write_sides(top / "sides", {call: world.call(call, *cast) for call, cast in casts.items()})
    tables.write_tokens(top / "model2reco", model2reco)
    (top / "trials").write_text("".join(f"{model} {call}\n" for model in voices for call in casts))
    save_verifier(top / "system", trained(0.7))
    speakers = tables.read_map(write_labelled(top / "train", World(1, 0.7).labelled()) / "utt2spk")
    tables.write_tokens(top / "spk2utt", {s: [u for u in speakers if speakers[u] == s] for s in speakers.values()})
    run("ivector-compute-plda.py", "ark:spk2utt", "scp:train/xvector.scp", "plda", cwd=top)
    return top


def select(run, top, plda, out, *more, **options):
    inputs = "ark:sides/reco2side", VECTORS, "ark:model2reco"
    return run("ivector-select-targets.py", plda, *inputs, out, *more, cwd=top, **options)


def score(run, top, plda, model2side, *more, **options):
    inputs = model2side, VECTORS, "ark:sides/reco2side", VECTORS, "trials", "-"
    return run("ivector-summed-scoring.py", plda, *inputs, *more, cwd=top, **options)


def values(result):
    return [float(line.split()[2]) for line in result.stdout.splitlines()]


@pytest.mark.parametrize(
    ("objective", "backend", "combine"), [("cos", "lda", "max"), ("like-bar", "htplda", "sum"), ("post", "plda", "max")]
)
def test_the_pipes_give_what_the_steps_give(run, top, tmp_path, objective, backend, combine):
    method = f"--objective={objective}", f"--backend={backend}"
    run("select-targets.py", "--plain", *method, "system", "sides", "model2reco", tmp_path, cwd=top)
    chosen = select(run, top, f"cat system/{backend}.backend |", "ark,t:-", method[0]).stdout
    assert chosen == (tmp_path / "model2side").read_text()
    raw = "--calibrate=false", method[1], f"--combine={combine}"
    steps = run("score-calls.py", *raw, "system", tmp_path, "sides", "trials", "-", "/dev/null", cwd=top)
    pipes = score(run, top, f"system/{backend}.backend", "ark:-", raw[2], input=chosen)
    np.testing.assert_allclose(values(pipes), values(steps), atol=1e-4)


def test_every_combination_has_the_likelihood_of_eq_4(run, top, tmp_path):
    outputs = f"ark,scp:{tmp_path}/chosen,{tmp_path}/chosen.scp", f"ark:{tmp_path}/objectives"
    select(run, top, "plda", *outputs, "--normalize-length=false")
    plda, vectors = read_plda(top / "plda"), dict(tables.read_vectors(f"scp:{top}/sides/xvector.scp"))
    back = np.linalg.inv(plda.transform)

    def log_likelihood(sides):
        ones = np.ones((len(sides), len(sides)))
        covariance = np.kron(ones, back * plda.psi @ back.T) + np.kron(np.eye(len(sides)), back @ back.T)
        return scipy.stats.multivariate_normal(cov=covariance).logpdf(np.ravel([vectors[x] - plda.mean for x in sides]))

    calls = [tables.read_tokens(top / "sides/reco2side")[f"m1c{n}"] for n in range(3)]
    expected = {
        sides: log_likelihood(sides) + sum(log_likelihood([x]) for call in calls for x in call if x not in sides)
        for sides in itertools.product(*calls)
    }
    rows = dict(tables.read_matrices(outputs[1], None))
    found = {tuple(call[int(n) - 1] for call, n in zip(calls, row, strict=False)): row[-1] for row in rows["m1"]}
    assert found == pytest.approx(expected)
    assert tuple(tables.read_tokens(f"scp:{tmp_path}/chosen.scp")["m1"]) == max(expected, key=expected.get)
    assert (rows["m0"][:, :-1] > 0).sum(axis=1).tolist() == [4] * 12 + [3] * 6


def test_with_kaldi_s_plda_a_call_scores_the_mean_of_kaldi_s_ratios(run, kaldi, top, tmp_path):
    select(run, top, "plda", chosen := f"ark:{tmp_path}/chosen")
    reco2side, trials = tables.read_tokens(top / "sides/reco2side"), (top / "trials").read_text().splitlines()
    sides = [[f"{model} {side}\n" for side in reco2side[call]] for model, call in map(str.split, trials)]
    (tmp_path / "trials").write_text("".join(itertools.chain(*sides)))
    means, counts = f"ark:{tmp_path}/means", f"ark:{tmp_path}/counts"
    run(kaldi / "ivector-mean", chosen, VECTORS, means, counts, cwd=top)
    files = tmp_path / "trials", tmp_path / "scores"
    run(kaldi / "ivector-plda-scoring", f"--num-utts={counts}", "plda", means, VECTORS, *files, cwd=top)
    theirs = {f"{model} {side}\n": value for model, side, value in read_scores(files[1])}
    expected = [np.log(np.mean([np.exp(theirs[side]) for side in own])) for own in sides]
    np.testing.assert_allclose(values(score(run, top, "plda", chosen)), expected, atol=1e-3)


def test_what_cosines_cannot_do_is_refused(run, top):
    assert "needs the likelihoods of a PLDA" in select(run, top, "system/lda.backend", "ark:-", ok=False).stderr
    assert "use max" in score(run, top, "system/lda.backend", "ark:-", "--combine=sum", ok=False, input="").stderr


def test_a_model_with_a_call_that_lacks_a_vector_is_named_and_left_out(run, top):
    inputs = "ark:sides/reco2side", "scp:grep -v m3c1 sides/xvector.scp |", "ark:model2reco"
    result = run("ivector-select-targets.py", "plda", *inputs, "ark:-", cwd=top)
    assert "Skipped m3: its call m3c1" in result.stderr and len(result.stdout.splitlines()) == 9


def test_the_feature_tools_reach_the_vectors_of_the_steps(run, synthetic, tiny_system, tmp_path):
    calls = dict(list(tables.read_map(synthetic / "task/test/wav.scp").items())[:2])
    tables.write_tokens(tmp_path / "data/wav.scp", calls)
    rttm, models = synthetic / "task/key/test.rttm", tiny_system / "any"
    run(
        "steps/extract_sides.sh",
        "--rttm",
        rttm,
        "--remove-repeats",
        "false",
        tiny_system,
        "data",
        "sides",
        cwd=tmp_path,
    )
    run("compute-mfcc-feats.py", f"--config={tiny_system}/mfcc.conf", "scp:data/wav.scp", "ark:mfcc", cwd=tmp_path)
    ready = f"ark:prepare-side-feats.py --config={models}/final.conf --write-reco2side=ark:ours ark:mfcc {rttm} ark:- |"
    run("ivector-extract-from-feats.py", models / "final.ubm", models / "final.ie", ready, "ark:vectors", cwd=tmp_path)
    ours = dict(tables.read_vectors(f"ark:{tmp_path}/vectors"))
    theirs = np.array([vector[:20] for _, vector in tables.read_vectors(f"scp:{tmp_path}/sides/any/ivector.scp")])
    distances = scipy.spatial.distance.cdist(list(ours.values()), theirs, "cosine")
    assert (
        sorted(distances.argmin(axis=1)) == [0, 1, 2, 3] and distances.min(axis=1).max() < 0.02
    )  # only dither differs
    run("rttm-to-segments.py", "--write-reco2side=all", rttm, "segments", "utt2spk", cwd=tmp_path)
    listed = tables.read_tokens(tmp_path / "all")
    assert tables.read_tokens(tmp_path / "ours") == {call: sorted(listed[call]) for call in calls}


def test_kaldi_reads_a_copy_of_a_mu_law_file(run, kaldi, tmp_path):
    soundfile.write(tmp_path / "a.wav", np.random.default_rng(0).uniform(-0.3, 0.3, (4000, 2)), 8000, "ULAW")
    (tmp_path / "wav.scp").write_text("a wav-copy.py a.wav - |\n")
    run("wav-copy.py", "--channel=1", "scp:echo a a.wav |", "ark:copies", cwd=tmp_path)
    run(kaldi / "wav-copy", "scp:wav.scp", "scp:echo a both.wav |", cwd=tmp_path)
    run(kaldi / "wav-copy", "ark:copies", "scp:echo a second.wav |", cwd=tmp_path)
    original, both, second = (soundfile.read(tmp_path / f"{name}.wav")[0] for name in ("a", "both", "second"))
    assert both.tolist() == original.tolist() and second.tolist() == original[:, 1].tolist()
