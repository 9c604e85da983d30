import os
import shutil
from pathlib import Path

import pytest
from helpers.archive import everything_in, matched

from twowire.api import Index, InputError
from twowire.index import forgetting
from twowire.index.catalogue.records import AudioOptions
from twowire.io.content import file_digest


def traces(sampled, name):
    path = Path(name)
    key = AudioOptions().key(file_digest(path))
    return [path.name.encode(), key.encode(), file_digest(path).encode(), *(v.tobytes() for v in sampled.vectors(path))]


def left(wanted):
    held = everything_in(Path("index"))
    return [trace for trace in wanted if trace in held]


def test_a_call_goes_with_its_copies_its_metadata_and_its_part_in_a_model(index, sampled):
    shutil.copy("calls/c00.wav", "calls/twin.wav")
    Path("meta.csv").write_text("file,account\nc00.wav,secret-account\n")
    index.add_calls("calls", "meta.csv")
    index.mark([("zero", "c00.wav", True)])
    wanted = [*traces(sampled, "calls/c00.wav"), b"twin.wav", b"secret-account"]
    assert left(wanted) == wanted
    assert index.forget(calls="c00.wav")[:2] == (0, 2) and not left(wanted) and index.people()[0].calls == 3
    index.add_calls("calls")
    assert matched(index.search(), "zero") == ["c01.wav", "c02.wav"] and not left(wanted)
    assert index.add_calls("calls", forgotten=True).analysed == 1


def test_a_person_goes_with_the_calls_that_only_enrolled_them(index, sampled):
    index.mark([("zero", "c00.wav", True)])
    wanted = [b"zero", *(trace for n in range(3) for trace in traces(sampled, f"known/k{n}.wav"))]
    assert left(wanted) == wanted
    assert index.forget(people="zero")[:2] == (1, 0) and not left(wanted)
    assert not index.people() and len(index.files()) == 40


def test_a_person_outlasts_all_but_the_last_of_their_calls(index):
    index.forget(calls=["known/k0.wav", "k1.wav"])
    assert index.people()[0][:4] == ("zero", "ok", False, 1) and len(matched(index.search(), "zero")) == 3
    with pytest.raises(InputError, match="zero would leave the list"):
        index.forget(calls="known")
    assert index.forget(calls="known", listed="forget")[:2] == (1, 1) and not index.people()


def test_calls_before_a_date_go_by_their_metadata_or_else_their_files(index):
    os.utime("calls/c10.wav", (1e9, 1e9))
    dates = "2019-12-31 23:59", "43831", "31/12/2019", "5 Jan 2020", "01/02/2020"
    Path("meta.csv").write_text("file,Date\n" + "".join(f"c0{n},{date}\n" for n, date in enumerate(dates)))
    index.add_calls("calls", "meta.csv")
    assert index.forget(before="2020-01-01").files == 3
    assert index.forget(before="2020-01-15").files == 2
    assert [each.file for each in index.files()][:1] == ["c04.wav"] and len(index.files()) == 35


def test_an_unknown_name_forgets_nothing(index):
    with pytest.raises(InputError, match="'nil' is not on the list"):
        index.forget(calls="c00.wav", people="nil")
    assert len(index.files()) == 40


@pytest.mark.parametrize("request_", [{"calls": "c00.wav"}, {"people": "zero"}])
def test_forgetting_that_was_killed_is_finished_by_running_it_again(index, sampled, monkeypatch, request_):
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(forgetting, "tidy", lambda *_, **__: 1 / 0)
        index.forget(**request_)
    wanted = traces(sampled, "calls/c00.wav" if "calls" in request_ else "known/k0.wav")
    assert left(wanted) and Index("index").forget(**request_)[:2] == (0, 0) and not left(wanted)
    with pytest.raises(InputError, match="is not in"):
        index.forget(calls="c0O.wav")


def test_a_dry_run_says_the_same_and_changes_nothing(index):
    shutil.copy("calls/c00.wav", "calls/twin.wav")
    index.add_calls("calls")
    before = index.files(), index.people()
    said = index.forget(calls="c00.wav", people="zero", dry_run=True)
    assert [name for name, _ in said.gone] == ["zero", "c00.wav", "twin.wav"]
    assert (index.files(), index.people()) == before and index.forget(calls="c00.wav", people="zero") == said


def test_old_enrolment_recordings_go_too_and_the_user_chooses_for_whoever_needs_them(index, sampled):
    index.add_person("one", "calls/c03.wav", at=6)
    for name in "known/k0.wav", "calls/c03.wav", "calls/c10.wav":
        os.utime(name, (1e9, 1e9))
    index.add_calls("calls"), index.add_person("zero", "known"), index.add_person("one", "calls/c03.wav", at=6)
    with pytest.raises(InputError, match="nothing was forgotten, because one would leave the list"):
        index.forget(before="2020-01-01")
    assert len(index.files()) == 40 and [person.calls for person in index.people()] == [1, 3]
    found = index.forget(before="2020-01-01", listed="keep")
    assert found[:2] == (0, 2) and found.kept == [("c03.wav", "one is enrolled from it")]
    assert [person.calls for person in index.people()] == [1, 2] and not left(traces(sampled, "known/k0.wav"))
    assert index.forget(before="2020-01-01", listed="forget")[:2] == (1, 1)
    assert [person.person for person in index.people()] == ["zero"]


def test_an_enrolment_recording_has_the_date_of_its_call_not_of_its_file(index):
    os.utime(shutil.copy("calls/c03.wav", "copy.wav"), (1e9, 1e9))
    Path("meta.csv").write_text("file,date\nc03.wav,2025-01-01\n")
    index.add_calls("calls", "meta.csv"), index.add_person("one", "copy.wav", at=6)
    assert index.forget(before="2020-01-01")[:2] == (0, 0)


def test_forgotten_audio_is_not_enrolled_again_by_accident(index):
    index.forget(calls="known/k0.wav")
    assert index.add_person("zero", "known").calls == 2
    assert index.add_person("zero", "known", forgotten=True).calls == 3


def test_a_name_means_its_own_call_when_paths_were_reused(index, sampled, monkeypatch):
    index.add_person("one", "calls/c03.wav", at=6)
    sampled.write(Path("calls/c03.wav"), 60, 61)
    index.add_calls("calls")
    assert index.forget(calls="c03.wav")[:2] == (0, 1) and len(index.people()) == 2
    index.add_calls(sampled.write(Path("june/c05.wav"), 62, 63).parent)
    monkeypatch.chdir("june")
    with pytest.raises(InputError, match=r"may be .*calls/c05\.wav or .*june/c05\.wav"):
        index.forget(calls="c05.wav")
