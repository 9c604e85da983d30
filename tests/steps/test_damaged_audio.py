"""Poor audio is named, and what can be recovered is; with the starter, on real voices."""

import io
import shutil
import subprocess

import numpy as np
import pytest
import soundfile
from helpers.archive import real_speech

from twowire.analysis import sections
from twowire.api import Index, System
from twowire.evaluation.diarization import diarization_errors
from twowire.features.resample import to_rate
from twowire.io import audio
from twowire.io.audio import spool
from twowire.reports.stretches import with_sequels
from twowire.storage.sides import read_quality
from twowire.turns import Turn


@pytest.fixture
def say(librispeech):
    """Return a function from some speakers to a call in which each has two turns, and to those turns."""
    phrases = real_speech(librispeech)

    def call(*speakers):
        own = [np.array_split(np.concatenate(phrases(speaker))[:160000], 2) for speaker in speakers]
        parts = [np.pad(each[n] * 2000 / each[n].std(), (0, 4000)) for n in range(2) for each in own]
        turns = [Turn(10.5 * n, 10.5 * n + 10, str(speakers[n % len(speakers)])) for n in range(len(parts))]
        samples = np.concatenate(parts)
        return samples + np.random.default_rng(speakers).normal(0, 10, len(samples)), turns

    return call


@pytest.fixture(scope="module")
def system():
    return System("starter")


def save(path, samples, rate=8000):
    path.parent.mkdir(exist_ok=True)
    soundfile.write(path, np.clip(samples / 32768, -1, 1), rate)
    return path


def damaged(program, path, samples, damage):
    if damage == "compressed at too low a bit rate":
        subprocess.run(
            [program("ffmpeg"), "-v", "error", "-i", save(path, samples), path.with_suffix(".mp3")], check=True
        )
        return path.unlink() or path.with_suffix(".mp3")
    if damage == "noisy":
        samples = samples + np.random.default_rng(0).normal(0, 1800, len(samples))
    return save(path, {"clipped": 12 * samples, "muffled": to_rate(to_rate(samples, 8, 3), 3, 8)}.get(damage, samples))


@pytest.mark.parametrize("damage", ["", "clipped", "compressed at too low a bit rate", "muffled", "noisy"])
def test_damage_is_named_for_what_it_is(program, system, say, tmp_path, damage):
    path = damaged(program, tmp_path / "call.wav", say(0)[0], damage)
    [side] = system.analyse(path, summed=False).sides
    assert side.quality.faults() == [damage] * bool(damage)


@pytest.mark.parametrize("true_rate, header", [(8000, 16000), (16000, 8000), (8000, 44100), (8000, 11025)])
def test_a_wrong_rate_in_the_header_is_undone_and_times_are_the_file_s(system, say, tmp_path, true_rate, header):
    samples, speed = say(1, 2)[0], header / true_rate
    right = system.analyse(save(tmp_path / "right.wav", samples))
    wrong = system.analyse(save(tmp_path / "wrong.wav", to_rate(samples, 8000, true_rate), header))
    assert not right.note and "analysed at its natural speed" in wrong.note
    assert wrong.seconds == pytest.approx(right.seconds / speed, abs=0.01)
    for ours, theirs in zip(wrong.sides, right.sides, strict=True):
        assert ours.turns[-1].end == pytest.approx(theirs.turns[-1].end / speed, abs=0.2)
        assert np.corrcoef(ours.vector, theirs.vector)[0, 1] > 0.9


def test_real_calls_are_not_taken_for_damaged_ones(system, librispeech):
    if not (paths := sorted(librispeech.parent.glob("bank_calls/*.flac"))):
        pytest.skip("there are no real calls beside LibriSpeech")
    calls = [system.analyse(path, channel=-1) for path in paths]
    assert not [call.name for call in calls if call.note or any(side.quality.faults() for side in call.sides)]


@pytest.mark.parametrize("true, declared", [("ALAW", "ulaw"), ("ULAW", "alaw")])
def test_the_other_coding_of_g711_is_undone(system, say, tmp_path, true, declared):
    soundfile.write(path := tmp_path / f"right.{true.lower()}", say(1, 2)[0] / 32768, 8000, true, format="RAW")
    right, wrong = system.analyse(path), system.analyse(shutil.copy(path, tmp_path / f"wrong.{declared}"))
    assert not right.note and "but analysed as" in wrong.note
    assert np.corrcoef([side.vector for side in (*wrong.sides, *right.sides)])[:2, 2:].diagonal().min() > 0.9


def test_faults_and_replays_are_told_in_files_in_streams_and_in_the_index(say, tmp_path):
    calls = [say(30, 0)[0], say(31, 0)[0], *(say(2 * n, 2 * n + 1)[0] for n in range(1, 12))]
    for number, samples in enumerate(calls):
        save(tmp_path / f"calls/{number}.wav", samples)
    (tmp_path / "log.csv").write_text("file,date,account\n0,2026-01-01,A\n1,2026-01-02,A\nreplay,2026-01-03,A\n")
    own, agent = say(32, 0)[0], say(33)[0]
    with Index(tmp_path / "index", "starter") as index:
        index.add_calls(tmp_path / "calls", tmp_path / "log.csv"), index.add_person("P", "0.wav", at=12)

        def last_lines(data, account="", **options):
            return {line.person: line for line in index.check_stream(io.BytesIO(data), account, **options)}

        soundfile.write(alaw := io.BytesIO(), own / 32768, 8000, "ALAW", format="RAW")
        line = last_lines(alaw.getvalue(), raw_format="mulaw:8000")["P"]
        assert line.decision == "yes" and "analysed as A-law" in line.note
        line = last_lines(save(tmp_path / "fast.wav", own, 11025).read_bytes())["P"]
        assert line.decision == "yes" and "1.38 times too fast" in line.note

        replay = save(tmp_path / "calls/replay.wav", np.r_[agent[:48000], calls[0][84000:164000], agent[48000:]])
        expected = "unsure", "replay of 0.wav, 0:06-0:15"
        whole, live = index.check_call(replay, "A")[0], [*index.check_stream(io.BytesIO(replay.read_bytes()), "A")]
        assert "same" not in {line.decision for line in live}
        assert (whole.decision, whole.note) == (live[-1].decision, live[-1].note) == expected
        index.add_calls(tmp_path / "calls", tmp_path / "log.csv")
        assert {row.file: (row.decision, row.note) for row in index.check_accounts()}["replay.wav"] == expected
        assert {row.file: row.note for row in index.search()}["replay.wav"] == expected[1]
        index.forget(calls="0.wav", listed="forget")
        assert not any(row.note for row in index.check_accounts())


def test_strangers_with_one_damage_are_not_linked_and_their_rows_say_what_it_is(program, say, tmp_path):
    for number in range(14):
        damage = "compressed at too low a bit rate" * (number < 4)
        damaged(program, tmp_path / f"calls/{number}.wav", say(10 + 2 * number, 11 + 2 * number)[0], damage)
    with Index(tmp_path / "index") as index:
        index.add_calls(tmp_path / "calls"), index.add_person("A", "9.wav", at=2)
        assert not [link for link in index.link() if link.file.endswith(".mp3")]
        assert {row.file for row in index.search() if "too low a bit rate" in row.note} == {
            f"{n}.mp3" for n in range(4)
        }
    [shard] = (tmp_path / "index/sides").iterdir()
    assert len(read_quality(shard)[0]) == len((shard / "side2dur").read_text().splitlines())


def test_a_like_side_is_listed_only_if_it_takes_over():
    starts = ["10.0 30.0", "20.0 40.0", "35.0 50.0", "1.0"]
    assert (
        with_sequels(starts, 0, 0b0111) == "10.0 30.0 35.0 50.0" and with_sequels(starts, 0, 0b1011) == "1.0 10.0 30.0"
    )


@pytest.mark.parametrize("stereo", [False, True])
def test_a_long_call_is_heard_in_sections_as_one_call(system, say, tmp_path, monkeypatch, stereo):
    """A third person joins only in the last section."""
    parts, turns = [say(5, 6), say(5, 6), say(5, 7)], []
    for number, (_, own) in enumerate(parts):
        turns += [Turn(start + 42 * number, end + 42 * number, name) for start, end, name in own]
    samples = np.concatenate([samples for samples, _ in parts])
    if stereo:
        is_first = np.arange(len(samples)) // 84000 % 2 == 0
        samples = np.column_stack([samples * is_first, samples * ~is_first])
    whole = system.analyse(path := save(tmp_path / "call.wav", samples))
    monkeypatch.setattr(sections, "SECTION_SECONDS", 45)
    monkeypatch.setattr(spool, "MOST_BYTES", 1 << 16)
    cut = system.analyse(shutil.copy(path, tmp_path / "again.wav"))
    found = [turn for side in cut.sides for turn in side.turns]
    assert len(cut.sides) == 3 and diarization_errors(turns, found, 0.25, False).confusion < 1
    assert not [turn for turn in cut.sides[1].turns if turn.start in (42, 84)]
    assert np.corrcoef([side.vector for side in (*cut.sides, *whole.sides)])[:3, 3:].diagonal().min() > 0.8


def test_long_audio_reads_the_same_from_its_temporary_file(tmp_path, monkeypatch):
    path = save(tmp_path / "call.wav", np.random.default_rng(0).normal(0, 999, (50000, 2)))
    expected = audio.read_audio(path, 8000, audio.EACH_CHANNEL)
    monkeypatch.setattr(spool, "MOST_BYTES", 1000)
    spooled = audio.read_audio(path, 8000, audio.EACH_CHANNEL)
    assert np.array_equal(spool.take(spooled, 99, 40000), expected[99:40000]) and np.array_equal(spooled, expected)
