import shutil
from itertools import pairwise

import numpy as np
import pytest

from twowire.evaluation.diarization import add_errors, diarization_errors
from twowire.io import audio
from twowire.io.kaldi import tables
from twowire.io.kaldi.rttm import read_rttm
from twowire.io.kaldi.segments import read_segments


@pytest.fixture(scope="module")
def calls(run, synthetic, tmp_path_factory):
    folder = tmp_path_factory.mktemp("calls")
    wavs = f"ark,scp:{folder}/wav.ark,{folder}/wav.scp"
    run("mix-calls.py", "--num-calls=4", synthetic / "held_out", wavs, folder / "ref.rttm")
    return folder


def speakers(turns):
    return {turn.speaker for turn in turns}


def test_calls_are_diarized_whatever_else_is_in_the_list(run, tiny_system, calls, tmp_path):
    data, out = tmp_path / "my $data", tmp_path / "my 'out'"
    audio.write_wav(data / "silent.wav", np.zeros(16000), 8000)
    extra = f"silent {data}/silent.wav\nlost {data}/lost.wav\n"
    (data / "wav.scp").write_text((calls / "wav.scp").read_text() + extra)
    (data / "reco2num_spk").write_text("call000001 1\n")
    result = run("steps/diarize.sh", "--nj", 2, tiny_system, data, out)

    reference, output = read_rttm(calls / "ref.rttm"), read_rttm(out / "rttm")
    assert "silent: no speech" in result.stderr and (out / "skipped").read_text().split()[0] == "lost"
    assert output.keys() == reference.keys() and speakers(output.pop("call000001")) == {"call000001-1"}
    assert add_errors(diarization_errors(reference[key], output[key], 0.25, False) for key in output).rate < 0.1
    segments, utt2spk = read_segments(out / "segments"), tables.read_map(out / "utt2spk")
    listed = [(start, end, utt2spk[key]) for key, (name, start, end, _) in segments.items() if name == "call000000"]
    assert sorted(listed) == output["call000000"]

    (data / "reco2num_spk").unlink()
    (data / "segments").write_text("a call000001 2 12\nb call000001 20 -1\n")
    run("steps/diarize.sh", "--nj", 1, "--num-speakers", 2, tiny_system, data, out)
    [turns] = read_rttm(out / "rttm").values()
    assert len(speakers(turns)) == 2 and all(start >= 20 or 2 <= start < end <= 12 for start, end, _ in turns)


def test_a_data_directory_is_not_overwritten(run, tiny_system, calls):
    assert "overwritten" in run("steps/diarize.sh", tiny_system, calls, calls, ok=False).stderr


@pytest.mark.parametrize(
    ("option", "line"),
    [("reco2num-spk", "a two"), ("reco2num-spk", "a 0"), ("reco2regions", "a 5 1"), ("reco2regions", "a 0 1 2")],
)
def test_a_bad_table_is_refused_by_line(run, tiny_system, tmp_path, option, line):
    (tmp_path / "table").write_text(f"\n{line}\n")
    arguments = f"--{option}={tmp_path}/table", tiny_system / "diarizer", "ark:/dev/null", tmp_path / "rttm"
    assert "table, line 2: expected" in run("diarize-feats.py", *arguments, ok=False).stderr


def test_the_measuring_recipe_prints_each_kind(run, tiny_system, synthetic, tmp_path):
    options = "--nj", 1, "--num-calls", 3, "--kinds", "one"
    words = run("local/measure_diarization.sh", *options, tiny_system, synthetic / "held_out", tmp_path).stdout.split()
    figures = dict(pairwise(words))
    assert float(figures["DER%"]) < 30 and float(figures["count-right%"]) > 60 and figures["overlap-recall%"] == "-"


def test_mixed_calls_depend_neither_on_the_jobs_nor_on_the_order_of_lists(run, synthetic, calls, tmp_path):
    data = shutil.copytree(synthetic / "held_out", tmp_path / "data")
    for name in ("wav.scp", "utt2spk", "utt2session"):
        (data / name).write_text("".join(reversed((data / name).read_text().splitlines(keepends=True))))
    for job in (1, 2):
        outputs = f"ark:{tmp_path}/{job}.ark", tmp_path / f"{job}.rttm"
        run("mix-calls.py", "--num-calls=4", f"--job={job}", "--num-jobs=2", data, *outputs)
    assert (tmp_path / "1.ark").read_bytes() + (tmp_path / "2.ark").read_bytes() == (calls / "wav.ark").read_bytes()


def test_calls_are_mixed_from_the_segments_and_channels_of_stereo_recordings(run, tmp_path):
    stereo = np.random.default_rng(0).normal(size=(80000, 2))
    stereo[8000:16000, 0] *= 1000
    stereo[12000:28000, 1] *= 1000
    stereo[60000:70000] *= 1000
    audio.write_wav(tmp_path / "r.wav", stereo, 8000)
    (tmp_path / "wav.scp").write_text(f"r {tmp_path}/r.wav\n")
    (tmp_path / "segments").write_text("a r 0 5 0\nb r 0 5 1\nc r 4 6 0\n")
    (tmp_path / "utt2spk").write_text("a left\nb right\nc mute\n")
    turns = run("mix-calls.py", "--num-calls=1", tmp_path, "ark:/dev/null", "-").stdout.splitlines()
    for name, seconds in (("left", 1.04), ("right", 2.04)):
        assert sum(float(turn.split()[4]) for turn in turns if name in turn) == pytest.approx(seconds, abs=0.005)
    failure = run("mix-calls.py", "--min-speakers=3", "--max-speakers=3", tmp_path, "ark:/dev/null", "-", ok=False)
    assert "needs 3 speakers, but speech was found for 2" in failure.stderr


def test_voices_are_compared_with_the_reference(run, tmp_path):
    line = "SPEAKER {} 1 {} {} <NA> <NA> {} <NA> <NA>\n".format
    (tmp_path / "ref").write_text(line("x", 0, 6, "a") + line("x", 2, 8, "b") + line("y", 0, 1, "a"))
    (tmp_path / "out").write_text(line("x", 0, 7, "1") + line("x", 5, 5, "2"))
    printed = run("compare-voices.py", tmp_path / "ref", tmp_path / "out").stdout.split()
    assert printed[1::2] == ["50.0", "0.0", "25.0", "50.0"]


@pytest.mark.parametrize(
    "option", ["--num-linear-ceps=23", "--sample-frequency=16000 --high-freq=0", "--num-mel-bins=30", "--num-ceps=23"]
)
def test_only_the_diarizer_s_own_features_are_taken(run, root, calls, tmp_path, option):
    feats, is_own = f"ark:{tmp_path}/feats.ark", "linear" in option
    run("compute-mfcc-feats.py", f"--config={root}/conf/mfcc.conf", *option.split(), f"scp:{calls}/wav.scp", feats)
    result = run("diarize-feats.py", "starter", feats, "-", ok=is_own)
    assert "SPEAKER" in result.stdout if is_own else "not the diarizer's features" in result.stderr


def test_a_feature_directory_says_what_made_it(run, root, calls, tmp_path):
    (tmp_path / "mfcc.conf").write_text((root / "conf/mfcc.conf").read_text() + "--low-freq=300\n")
    run("steps/make_features.sh", "--mfcc-config", tmp_path / "mfcc.conf", calls, tmp_path / "feats")
    said = run("diarize-feats.py", "starter", f"scp:{tmp_path}/feats/feats.scp", "-", ok=False).stderr
    assert "has another --low-freq" in said
