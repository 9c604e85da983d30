"""Indexes as each released format version wrote them, with the starter and synthetic voices, must open whole."""

import os
import shutil
from pathlib import Path

import pytest
import soundfile
from helpers.archive import everything_in, read_csv

from twowire.api import Index

STORED = Path(__file__).parent
REWORDED = {
    "recordings left out at": "recorded greeting or music skipped,",
    "one of the enrolment calls": "a known call, from which the voice was learnt",
}
PEOPLE = [("Caller A", "ok", False, 4, 1, 1), ("Caller B", "ok", False, 1, 0, 0), ("agent", "ok", True, 1, 0, 0)]


def test_an_index_can_be_searched_added_to_and_forgotten_from(tmp_path):
    with Index(shutil.copytree(STORED / "version2/index", tmp_path / "index"), create=False) as index:
        assert index.people() == [("agent", "ok", True, 1, 0, 0), ("target", "ok", False, 4, 1, 1)]
        rows = {row.file: row for row in index.search(tmp_path / "out")}
        assert rows["first.wav"][3:7] == ("yes", "1.4 15.6 39.1", "confirmed", {"date": "2025-03-01", "agent": "One"})
        assert {name for name, row in rows.items() if row.start_times} == {"first.wav", "1.wav", "deep/with.wav"}
        assert rows["without.wav"].note == "rejected" and rows["broken.wav"].decision == "unscored" and len(rows) == 6

        assert index.add_calls(STORED / "version1/call.flac").analysed == 1
        assert index.forget(before="2025-03-03").files == 2
        assert [row.file for row in index.search() if row.start_times] == ["1.wav"] and index.people()[1].calls == 3


@pytest.fixture(params=["version2", "version3"])
def archive(tmp_path, monkeypatch, request):
    """An index, its audio, and the matches.csv that its release wrote."""
    shutil.copytree(STORED / "version2/archive", tmp_path / "archive", ignore=shutil.ignore_patterns("index"))
    monkeypatch.chdir(shutil.copytree(STORED / request.param / "archive", tmp_path / "archive", dirs_exist_ok=True))


@pytest.mark.parametrize("writable", [True, False])
def test_it_gives_the_results_that_its_release_gave(archive, monkeypatch, writable):
    before = everything_in(Path("index"))
    monkeypatch.setattr(os, "access", lambda *_: writable)
    with Index("index", create=False) as index:
        assert index.people() == PEOPLE
        index.search("out")
    now, then = ({(x["person"], x["file"]): x for x in read_csv(name)} for name in ("out/matches.csv", "matches.csv"))
    assert now.keys() == then.keys()
    for key, row in then.items():
        for old, new in REWORDED.items():
            row["note"] = row["note"].replace(old, new)
        # The scores are those of today's model, which may decide a faint hit otherwise.
        same = ("date", "account") if 2 < float(row["score"]) < 5 else row.keys() - {"score", "probability"}
        assert [now[key][name] for name in same] == [row[name] for name in same]
    assert (everything_in(Path("index")) != before) == writable


def test_it_keeps_people_marks_metadata_and_forgotten_calls_through_a_change_of_system(archive, tiny_system):
    with Index("index", create=False) as index:
        assert index.add_calls("calls")[:2] == (4, 0)  # the audio has moved here, and one call of it is forgotten
        index.add_person("Caller A", "known"), index.add_person("agent", "agent", summed=False)
        index.change_system(tiny_system, "moved")
        metadata = {each.file: each.metadata for each in index.files()}
    with Index("moved", tiny_system) as moved:
        assert moved.people() == PEOPLE and moved.add_calls("calls")[:2] == (4, 0)
        assert {each.file: each.metadata for each in moved.files()} == metadata and len(metadata) == 4
        notes = {row.file: row.note.partition(".")[0] for row in moved.search() if row.person == "Caller A"}
        assert (notes["hit.wav"], notes["miss.wav"]) == ("confirmed", "rejected")


def test_a_copy_of_one_of_its_calls_is_forgotten_with_that_call(archive):
    samples, rate = soundfile.read("calls/other.wav")
    soundfile.write("copy.flac", samples[11:], rate)
    with Index("index", create=False) as index:
        index.add_calls("copy.flac")
        assert [name for name, _ in index.forget(calls="other.wav").gone] == ["copy.flac", "other.wav"]


@pytest.mark.parametrize("archive", ["version3"], indirect=True)
def test_a_folder_search_gives_back_the_marks_that_it_set_aside_for_an_earlier_voice(archive, run):
    run("steps/find_speaker.sh", "known", "calls", "search", cwd=Path.cwd())
    notes = {row["file"]: row["note"].partition(".")[0] for row in read_csv("search/matches.csv")}
    assert (notes["hit.wav"], notes["miss.wav"]) == ("confirmed", "rejected")
