"""An extractor trained by Kaldi's programs gives, from audio, the i-vectors of Kaldi's own pipe."""

import os

import numpy as np
import pytest

from twowire.io import tables
from twowire.io.audio import read_audio, write_wav
from twowire.system import System
from twowire.turns import Turn

TRAIN = """
compute-mfcc-feats --config=conf/mfcc.conf scp:wav.scp ark:mfcc
compute-vad --config=conf/vad.conf ark:mfcc ark:vad
add-deltas $(cat model/delta_opts) ark:mfcc ark:- | apply-cmvn-sliding --center=true --cmn-window=300 ark:- ark:- |
  select-voiced-frames ark:- ark:vad ark,scp:ready,feats.scp
gmm-global-init-from-feats --num-gauss=24 --num-iters=4 --num-frames=5000 ark:ready dubm
gmm-global-to-fgmm dubm model/final.ubm
gmm-gselect --n=20 dubm ark:ready ark:- | gmm-global-gselect-to-post --min-post=0.025 dubm ark:ready ark:- ark:post
ivector-extractor-init --ivector-dim=8 --use-weights=false model/final.ubm 0.ie
ivector-extractor-acc-stats 0.ie ark:ready ark:post acc
ivector-extractor-est 0.ie acc model/final.ie
ivector-extract model/final.ie ark:ready ark:post ark,scp:$PWD/ivector.ark,ivector.scp
"""


@pytest.fixture(scope="module")
def folder(run, kaldi, synthetic, tmp_path_factory):
    folder = tmp_path_factory.mktemp("kaldi")
    speakers, places = (tables.read_map(synthetic / "held_out" / name) for name in ("utt2spk", "wav.scp"))
    keys = sorted(speakers)[:: len(speakers) // 24]
    for key in keys:
        write_wav(folder / f"{key}.wav", read_audio(places[key], 8000), 8000)
    for name, text in {
        "wav.scp": "".join(f"{key} {key}.wav\n" for key in keys),
        "utt2spk": "".join(f"{key} {speakers[key]}\n" for key in keys),
        "conf/mfcc.conf": "--sample-frequency=8000 # telephone\n--num-ceps=10\n--dither=0\n--allow-downsample=true\n",
        "conf/vad.conf": "--vad-energy-threshold=5.5\n--vad-frames-context=2\n--vad-proportion-threshold=0.6\n",
        "model/delta_opts": "--delta-window=3 --delta-order=1\n",
    }.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text)
    run("bash", "-euo", "pipefail", "-c", TRAIN, cwd=folder, env=os.environ | {"PATH": f"{kaldi}:{os.environ['PATH']}"})
    run("steps/import_kaldi_extractor.sh", "--vectors", ".", "model", "conf", "system", cwd=folder)
    return folder


def vectors(script):
    return dict(tables.read_vectors(f"scp:{script}"))


def test_the_system_and_the_step_give_kaldis_ivectors(run, folder):
    run("steps/extract_ivectors.sh", "--nj", 1, "model", ".", "ours", cwd=folder)
    system, theirs, ours = (
        System(folder / "system"),
        vectors(folder / "ivector.scp"),
        vectors(folder / "ours/ivector.scp"),
    )
    heard = {key: system.analyse(folder / f"{key}.wav", summed=False).sides[0].vector for key in theirs}
    for found in (ours, heard):
        errors = [np.linalg.norm(found[key] - expected) / np.linalg.norm(expected) for key, expected in theirs.items()]
        assert np.median(errors) < 1e-4 and max(errors) < 1e-2  # rounding may carry a posterior across --min-post
    assert system.diarize(folder / f"{min(theirs)}.wav")


def test_each_side_of_a_call_is_heard_as_if_on_its_own_channel(folder):
    theirs = vectors(folder / "ivector.scp")
    keys, extractor = (min(theirs), max(theirs)), System(folder / "system").extractors["any"]
    first, second = (read_audio(folder / f"{key}.wav", 8000) for key in keys)
    first = first[: len(first) // 80 * 80]
    middle, end = len(first) / 8000, (len(first) + len(second)) / 8000
    sides = extractor.listen(np.concatenate([first, second]), 8000, [Turn(0, middle, "1"), Turn(middle, end, "2")])
    for key, vector in zip(keys, extractor.embed(sides), strict=True):
        assert np.linalg.norm(vector - theirs[key]) < 0.1 * np.linalg.norm(theirs[key])


def test_features_of_another_size_are_refused(run, folder, root, tmp_path):
    for name, source in {"mfcc.conf": root / "conf/mfcc.conf", "vad.conf": folder / "conf/vad.conf"}.items():
        (tmp_path / name).write_text(source.read_text())
    said = run("steps/import_kaldi_extractor.sh", folder / "model", tmp_path, tmp_path / "out", ok=False).stderr
    assert "has 20 dimensions, but" in said and "gives 20 cepstra" in said and not (tmp_path / "out/system").exists()
