import io

import numpy as np
import pytest
import scipy
import soundfile

from twowire.diarization import repeats
from twowire.diarization.copies import find_holders
from twowire.diarization.fingerprints import _greatest, fingerprint
from twowire.diarization.repeats import Repeats, survey
from twowire.simulation.lines import change_speed, random_line
from twowire.simulation.voices import random_voice, speak
from twowire.storage.repeats import load_repeats, save_repeats


def talk(seed, seconds):
    rng = np.random.default_rng(seed)
    return speak(random_voice("fm"[seed % 2], rng), seconds, 8000, rng)


def gsm(samples):
    file = io.BytesIO()
    soundfile.write(file, samples / 32768, 8000, "GSM610", format="WAV")
    file.seek(0)
    return soundfile.read(file, len(samples), dtype="float32")[0] * 32768


def prints(**calls):
    return {name: fingerprint(np.hstack(pieces), 8000) for name, pieces in calls.items()}


def pause(seconds):
    return np.zeros(round(8000 * seconds), np.float32)


def near(*stretches):
    return pytest.approx(np.array(stretches), abs=0.7)


GREETING = talk(100, 6)


def test_the_running_maximum_is_scipys():
    values = np.random.default_rng(0).random((50, 3))
    for reach in 0, 1, 5, 8, 60:
        assert np.array_equal(_greatest(values, reach), scipy.ndimage.maximum_filter1d(values, 2 * reach + 1, axis=0))


def test_three_calls_reveal_a_greeting_at_any_offset_gain_or_codec():
    found = survey(
        prints(
            a=[pause(0.313), GREETING, talk(1, 10)],
            b=[talk(2, 4.007), 0.1 * GREETING, talk(3, 10)],
            c=[gsm(np.hstack([pause(2.001), GREETING, talk(4, 10)]))],
            d=[talk(5, 15)],
        )
    )
    assert found.recorded.keys() == {"a", "b", "c"} and not found.copies
    for name, start in ("a", 0.3), ("b", 4), ("c", 2):
        assert np.array(found.recorded[name]) == near((start, start + 6))


def test_a_known_greeting_is_found_in_one_call_after_being_stored(tmp_path):
    known = survey(prints(a=[GREETING, talk(1, 8)], b=[pause(1.004), GREETING, talk(2, 8)])).repeats
    save_repeats(tmp_path / "repeats", known)
    alone = prints(c=[talk(3, 5), GREETING], hung_up=[GREETING[:32000]])
    found = survey(alone, load_repeats(tmp_path / "repeats"))
    assert np.array(found.recorded["c"]) == near((5, 11)) and np.array(found.recorded["hung_up"]) == near((0, 4))
    assert not known.recent and not found.copies and not survey(alone).recorded


def test_calls_that_arrive_one_by_one_reveal_a_greeting_unless_forgotten(tmp_path):
    save_repeats(tmp_path / "repeats", survey(prints(a=[GREETING, talk(1, 8)]), remember=True).repeats)
    known, later = load_repeats(tmp_path / "repeats"), prints(b=[GREETING, talk(2, 8)])
    assert np.array(survey(later, known).recorded["b"]) == near((0, 6))
    assert not survey(later, known.forget(["a"])).recorded


def test_an_announcement_that_one_call_repeats_is_found_but_a_sentence_said_twice_is_not():
    rng = np.random.default_rng(0)
    again = np.hstack([change_speed(part, rng.choice([0.94, 0.97, 1.03, 1.06])) for part in np.split(GREETING, 20)])
    assert not survey(prints(a=[GREETING, talk(1, 8), again])).recorded
    assert np.array(survey(prints(a=[GREETING, talk(1, 8), GREETING])).recorded["a"]) == near((0, 6), (14, 20))


def test_copies_of_a_call_are_never_blanked():
    call = np.hstack([talk(1, 15), talk(2, 15)])
    copies = prints(
        a=[call],
        coded=[gsm(call[37:])],
        early=[call[:150000]],
        late=[call[70001:]],
        same=[call],
        thrice=[call, call[11:], call],
    )
    found = survey(copies | prints(other=[talk(3, 20)]))
    assert not found.recorded and found.copies == dict.fromkeys(copies, "a")
    redacted = survey(prints(a=[call], b=[call[:80000], call[120003:]]))
    assert not redacted.recorded and redacted.copies == {"a": "a", "b": "a"}


def test_a_file_that_joins_calls_does_not_make_them_copies_of_each_other():
    a, b, c = (talk(seed, 10 + seed) for seed in (1, 2, 3))
    copies = survey(prints(a=[a], b=[b], c=[c], joined=[a, b, c])).copies
    assert len({copies.get(name, name) for name in "abc"}) == 3 and "joined" in copies


def test_a_call_is_no_recording_for_being_joined_to_another_behind_their_greeting():
    known, a, b = Repeats([fingerprint(GREETING, 8000)]), talk(1, 10), talk(2, 10)
    found = survey(prints(a=[GREETING, a], joined=[GREETING, b, a]), known)
    assert all(np.array(found.recorded[name]) == near((0, 6)) for name in ("a", "joined"))


def test_only_the_same_sound_from_end_to_end_is_a_true_copy():
    call, other = np.hstack([talk(1, 10), talk(2, 10)]), talk(3, 20)
    calls = prints(
        coded=[gsm(np.hstack([GREETING, call])[37:])],
        padded=[pause(9), call],
        joined=[GREETING, call, other[:40000]],
        excerpt=[call[:80000]],
        other_reply=[GREETING, call[:120000], other[:40000]],
        stranger=[GREETING, other],
    )
    found = find_holders(prints(call=[GREETING, call]), calls.items, [fingerprint(GREETING, 8000)])
    expected = {"coded": True, "padded": True, "joined": False, "excerpt": False, "other_reply": False}
    assert {holder.name: holder.is_copy for holder in found} == expected


def test_copies_lose_only_the_greeting_and_a_caller_who_hangs_up_is_no_copy():
    call = np.hstack([GREETING, talk(1, 12)])
    found = survey(prints(a=[call], b=[gsm(call[50:])], c=[GREETING, talk(2, 12)], d=[GREETING]))
    assert found.copies == {"a": "a", "b": "a"}
    assert all(np.array(found.recorded[name]) == near((0, 6)) for name in "abcd")


def test_speech_that_is_cut_again_into_other_calls_is_no_recording():
    rng, phrases = np.random.default_rng(0), np.split(talk(100, 24), 6)
    calls = {}
    for number, name in enumerate("abc"):
        line = random_line(rng)
        replies = np.array_split(talk(number, 20 + 2 * number), 6)
        calls[name] = [np.hstack([line.transmit(own, rng), reply]) for own, reply in zip(phrases, replies, strict=True)]
    assert not survey(prints(**calls)).recorded


def test_one_sign_in_three_calls_is_enough_only_in_a_small_collection():
    rng = np.random.default_rng(1)
    three = prints(**{f"c{n}": [random_line(rng).transmit(GREETING, rng), talk(n, 6)] for n in range(3)})
    assert survey(three).recorded.keys() == three.keys()
    assert not survey(three | prints(**{f"c{n}": [talk(n, 2)] for n in range(3, 45)})).recorded


def test_names_order_and_batches_do_not_matter_and_the_catalogue_is_bounded(monkeypatch):
    calls = prints(**{f"c{n}": [pause(0.1 * n), GREETING, talk(n, 6)] for n in range(9)})
    whole = survey(calls)
    renamed = survey({f"x{9 - n}": calls[f"c{n}"] for n in range(9)})
    assert len(whole.recorded) == 9 and all(whole.recorded[f"c{n}"] == renamed.recorded[f"x{9 - n}"] for n in range(9))
    monkeypatch.setattr(repeats, "BATCH_PEAKS", 3 * len(calls["c0"]))
    monkeypatch.setattr(repeats, "CATALOGUE_PEAKS", 2 * len(whole.repeats.recordings[0]))
    batched = survey(calls, Repeats(list(prints(a=[talk(50, 5)], b=[talk(51, 5)], c=[talk(52, 5)]).values())))
    assert sum(map(len, batched.repeats.recordings)) <= repeats.CATALOGUE_PEAKS
    assert all(np.array(batched.recorded[name]) == near(*whole.recorded[name]) for name in calls)


def test_silence_and_noise_repeat_nothing():
    noise = np.random.default_rng(0).normal(0, 500, 80000)
    found = survey(prints(a=[pause(0)], b=[pause(5)], c=[noise], d=[noise[:100]]))
    assert not found.recorded and not found.copies and not found.repeats.recordings


def test_a_copy_with_bleeps_is_a_copy_and_its_original_keeps_its_speech():
    call, redacted = talk(1, 40), talk(1, 40)
    for start in 7, 16, 25:
        redacted[start * 8000 :][:24000] = 5000 * np.sin(np.arange(24000) * np.pi / 4) + talk(start, 3)[:24000]
    both = prints(call=[call], redacted=[redacted])
    found = survey(both)
    assert "call" not in found.recorded and found.copies == {"call": "call", "redacted": "call"}
    assert [x.is_copy for x in find_holders({"call": both["call"]}, both.items, ())] == [True]


def test_what_only_two_of_many_calls_share_is_no_greeting():
    calls = {f"c{n}": [talk(n, 8)] for n in range(12)}
    assert not survey(prints(**calls, first=[talk(20, 6), GREETING], replay=[talk(21, 5), GREETING])).recorded
