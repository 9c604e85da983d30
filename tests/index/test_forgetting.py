import os
import shutil
from pathlib import Path

import pytest
from helpers.archive import everything_in, matched

from twowire.api import Index, InputError
from twowire.index import shards
from twowire.index.records import AudioOptions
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
    assert index.forget(calls="c00.wav") == (0, 2) and not left(wanted) and index.people()[0].calls == 3
    index.add_calls("calls")
    assert matched(index.search(), "zero") == ["c01.wav", "c02.wav"] and not left(wanted)
    assert index.add_calls("calls", forgotten=True).analysed == 1


def test_a_person_goes_with_the_calls_that_only_enrolled_them(index, sampled):
    index.mark([("zero", "c00.wav", True)])
    wanted = [b"zero", *(trace for n in range(3) for trace in traces(sampled, f"known/k{n}.wav"))]
    assert left(wanted) == wanted
    assert index.forget(people="zero") == (1, 0) and not left(wanted)
    assert not index.people() and len(index.files()) == 40


def test_a_person_outlasts_all_but_the_last_of_their_calls(index):
    index.forget(calls=["known/k0.wav", "k1.wav"])
    assert index.people()[0][:4] == ("zero", "ok", False, 1) and len(matched(index.search(), "zero")) == 3
    index.forget(calls="known")
    assert not index.people()


def test_calls_before_a_date_go_by_their_metadata_or_else_their_files(index):
    os.utime("calls/c10.wav", (1e9, 1e9))
    dates = "2019-12-31 23:59", "43831", "31/12/2019", "5 Jan 2020", "01/02/2020"
    Path("meta.csv").write_text("file,Date\n" + "".join(f"c0{n},{date}\n" for n, date in enumerate(dates)))
    index.add_calls("calls", "meta.csv")
    with pytest.raises(InputError, match=r"c04\.wav: its date '01/02/2020' may begin with the day"):
        index.forget(before="2020-01-15")
    assert index.forget(before="2020-01-01").files == 3
    assert index.forget(before="2020-01-15", day_first=True).files == 2
    assert [each.file for each in index.files()][:1] == ["c04.wav"] and len(index.files()) == 35


def test_an_unknown_name_forgets_nothing(index):
    with pytest.raises(InputError, match="'nil' is not on the list"):
        index.forget(calls="c00.wav", people="nil")
    assert len(index.files()) == 40


def test_forgetting_that_was_killed_is_finished_by_running_it_again(index, sampled, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(shards, "tidy", lambda _: 1 / 0)
        index.forget(calls="c00.wav")
    assert matched(index.search(), "zero") == ["c01.wav", "c02.wav"]
    with pytest.raises(InputError, match="is not in"):
        Index("index").forget(calls="c00.wav")
    assert not left(traces(sampled, "calls/c00.wav"))
