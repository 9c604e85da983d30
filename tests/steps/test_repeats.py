"""Greetings, copies and stereo, through the steps and in one process, with the starter and real voices."""

import shutil

import numpy as np
import pytest

from twowire.analysis import driver
from twowire.analysis.together import analyse_together
from twowire.enrollment.sides import find_copies
from twowire.io import audio
from twowire.io.audio.samples import to_blocks
from twowire.io.kaldi.rttm import read_rttm
from twowire.io.kaldi.sources import Hints, Source
from twowire.system import System


@pytest.fixture(scope="module")
def voices(librispeech):
    """Eight people, each with 16 s of speech."""
    folders = [min(speaker.iterdir()) for speaker in sorted((librispeech / "dev-clean").iterdir())[:8]]
    files = [sorted(path for path in folder.iterdir() if path.suffix != ".txt")[:6] for folder in folders]
    speech = [np.hstack([audio.read_audio(path, 8000) for path in own])[:128000] for own in files]
    return [samples * 1500 / samples.std() for samples in speech]


@pytest.fixture(scope="module")
def system():
    return System()


def write_calls(folder, **calls):
    for name, pieces in calls.items():
        audio.write_wav(folder / f"{name}.wav", np.concatenate(pieces), 8000)
    (folder / "wav.scp").write_text("".join(f"{path.stem} {path}\n" for path in sorted(folder.glob("*.wav"))))


def analyse(system, inputs):
    return analyse_together(system, system.extractor, inputs)


def given(name, audio, hints=Hints()):
    if isinstance(audio, np.ndarray):
        return Source(name, name, "", hints, to_blocks(audio, None, 8000))
    return Source(name, name, audio, hints)


def test_a_greeting_is_left_out_alike_by_the_steps_and_in_one_process(run, system, voices, tmp_path):
    greeting, data, out = voices[0][:48000], tmp_path / "data", tmp_path / "out"
    calls = {f"c{n}": [np.zeros(777 * n), greeting, np.zeros(4000), voices[n], voices[n + 3]] for n in (1, 2, 3)}
    write_calls(data, **calls, short=[np.concatenate(calls["c1"])[:200003]], hung_up=[greeting])

    def extract():
        run("steps/extract_sides.sh", "--nj", 1, "starter", data, out)
        return (out / "log/extract.1.log").read_text()

    extract()
    stored = system.read_sides(out, "any", with_turns=True)
    assert "only recordings" in stored.unusable["hung_up"]
    assert find_copies({name: call.sides for name, call in stored.calls.items()}) == {"short": "c1"}
    inputs = [given(path.stem, path) for path in data.glob("*.wav")]
    singly = [analyse(system, [each])[0][0] for each in inputs]
    for batch in analyse(system, inputs)[0], analyse(system, singly)[0]:
        usable = {call.name: call for call in batch if not isinstance(call, Exception)}
        assert find_copies({name: call.sides for name, call in usable.items()}) == {"short": "c1"}
        for name in calls:
            expected = stored.calls[name]
            assert usable[name].recorded == expected.recorded and len(expected.sides) == 2
            assert expected.sides[0].turns[0].start > 6
            assert np.allclose([s.vector for s in usable[name].sides], [s.vector for s in expected.sides], atol=1e-4)

    shutil.move(data / "c2.wav", data / "a.wav")
    write_calls(data, new=[greeting, np.zeros(4000), voices[7]])
    assert "Analysed 1 new" in extract()

    write_calls(tmp_path / "one", call=[greeting, np.zeros(4000), voices[7]])
    run("steps/diarize.sh", "--nj", 1, "--known-repeats", out / "repeats", "starter", tmp_path / "one", tmp_path / "d")
    assert read_rttm(tmp_path / "d/rttm")["call"][0].start > 6


def test_a_call_whose_file_has_changed_loses_the_recorded_side(system, voices, tmp_path):
    write_calls(tmp_path, **{f"c{n}": [voices[0][:64000], np.zeros(4000), voices[n]] for n in (1, 2)})
    calls = [analyse(system, [given(path.stem, path, Hints(num_speakers=2))])[0][0] for path in tmp_path.glob("*.wav")]
    write_calls(tmp_path, c1=[voices[5]])
    (tmp_path / "c2.wav").unlink()
    for before, after in zip(calls, analyse(system, calls)[0], strict=True):
        assert len(before.sides) == 2 and after.sides == before.sides[1:]


def test_stereo_keeps_parties_apart_through_echo_and_a_transfer(system, voices):
    quiet = np.zeros(128000)
    left = np.hstack([voices[0], quiet[:64000], voices[1]])
    right = np.hstack([quiet[:96000], voices[2], quiet[:96000]])
    stereo = np.column_stack([left + 0.1 * np.roll(right, 1200), right + 0.1 * left]).astype(np.float32)
    [call], _ = analyse(system, [given("call", stereo)])
    spans = np.array([(side.turns[0].start, side.turns[-1].end) for side in call.sides])
    assert spans == pytest.approx(np.array([(0, 16), (12, 28), (24, 40)]), abs=1.2)


def test_identical_and_opposite_channels_are_mono(system, voices):
    mono, forms = np.hstack(voices[:2]), [(1,), (1, 1), (1, -1)]
    calls = [analyse(system, [given("call", np.outer(mono, gains).astype(np.float32))])[0][0] for gains in forms]
    for call in calls[1:]:
        assert np.allclose([s.vector for s in call.sides], [s.vector for s in calls[0].sides], atol=1e-4)


def test_independent_trials_leave_out_the_enrolments_greeting_alike_in_the_step_and_in_python(
    run, system, voices, tmp_path
):
    greeting, pause = voices[0][:48000], np.zeros(4000)
    write_calls(tmp_path / "known", **{f"k{n}": [greeting, pause, voices[1][n * 64000 :][:64000]] for n in (0, 1)})
    write_calls(tmp_path / "test", call=[greeting, pause, voices[2]])
    (tmp_path / "known/model2reco").write_text("one k0 k1\n")
    (tmp_path / "trials").write_text("one call\n")
    run("steps/enroll.sh", "starter", "known", "enrolled", cwd=tmp_path)
    run("steps/verify.sh", "--independent", "true", "starter", "enrolled", "test", "trials", "out", cwd=tmp_path)
    match = system.score(system.load(tmp_path / "enrolled")["one"], tmp_path / "test/call.wav", independent=True)
    assert match.side.turns[0].start > 6
    assert float((tmp_path / "out/scores").read_text().split()[2]) == pytest.approx(match.score, abs=0.01)


def test_each_call_is_decoded_once(system, voices, tmp_path, monkeypatch):
    decoded, decode = [], driver.source_reader(8000)
    monkeypatch.setattr(driver, "source_reader", lambda _: lambda source: decoded.append(source.name) or decode(source))
    write_calls(tmp_path, **{name: [voices[0][:48000], voices[n][:48000]] for n, name in enumerate("ab", 1)})
    calls, _ = analyse(system, [given(name, tmp_path / f"{name}.wav") for name in "ab"])
    assert decoded == ["a", "b"] and all(call.recorded for call in calls)
