import os
import shutil
import sqlite3
import stat
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path

import pytest
from helpers.archive import everything_in, matched, read_csv

from twowire.api import Index, InputError
from twowire.storage import sides

ZERO = ["c00.wav", "c01.wav", "c02.wav"]


def test_only_new_audio_is_analysed_whatever_its_name(index, sampled):
    sampled.analysed.clear()
    added = {each.file: each.added for each in index.files()}
    Path("calls/c00.wav").rename("calls/renamed.wav")
    shutil.copy("calls/c01.wav", "calls/copy.wav")
    Path("calls").rename("moved")
    sampled.write(Path("moved/deep/new.wav"), 0, 50)
    assert index.add_calls("moved")[:2] == (42, 1) and sampled.analysed == ["new.wav"]
    assert matched(index.search(), "zero") == ["c01.wav", "c02.wav", "copy.wav", "deep/new.wav", "renamed.wav"]
    assert {each.file: each.added for each in index.files()}["renamed.wav"] == added["c00.wav"]


def test_many_folders_feed_one_index_and_deleted_audio_stays_in_it(index, sampled):
    shutil.rmtree("calls")
    index.add_calls(sampled.write(Path("june/c00.wav"), 0, 50).parent)
    assert matched(index.search("out"), "zero") == [*ZERO, "june/c00.wav"]


def test_a_changed_file_is_analysed_again_and_its_old_vectors_go(index, sampled):
    old = sampled.vectors(Path("calls/c00.wav"))[1].tobytes()
    assert old in everything_in(Path("index"))
    sampled.write(Path("calls/c00.wav"), 50, 51)
    index.add_calls("calls")
    assert matched(index.search(), "zero") == ZERO[1:] and old not in everything_in(Path("index"))


def test_every_file_has_a_row_and_one_that_failed_is_tried_again(index, sampled):
    names = ["line\nbreak.wav", os.fsdecode(b"caf\xe9.wav"), "'); DROP TABLE files; --.wav"]
    for name in names:
        sampled.write(Path("calls", name), 0, 50)
    Path("calls/broken.wav").write_text("no")
    Path("calls/.hidden").write_text("no")
    assert index.add_calls("calls").problems == {".hidden": "a hidden file", "broken.wav": "cannot be decoded"}
    rows = index.search()
    assert matched(rows, "zero") == [names[2], *ZERO, "caf\\xe9.wav", "line\\nbreak.wav"]
    assert [(row.file, row.decision, row.note) for row in rows][-1] == ("broken.wav", "unscored", "cannot be decoded")
    sampled.analysed.clear()
    index.add_calls("calls")
    assert sampled.analysed == ["broken.wav"] and len(rows) == 45


@pytest.mark.parametrize(
    "text",
    [
        "file,Date,score\nc00.wav,1/2/2025,=1+1\nc01.wav,,x\n",
        "\ufeffExport of calls\r\n\r\nDate;File Name;score\r\n1/2/2025;D:\\rec\\C00.WAV;=1+1\r\n;c01;x\r\n;;\r\n",
    ],
)
def test_metadata_is_joined_by_name_and_carried_as_text(index, text):
    Path("meta.csv").write_text(text, "utf-8", newline="")
    index.add_calls("calls", "meta.csv")
    assert {row.file: row.metadata for row in index.search("out")}["c00.wav"] == {
        "Date": "1/2/2025",
        "metadata_score": "=1+1",
    }
    rows = {row["file"]: row for row in read_csv("out/matches.csv")}
    assert [rows[name]["metadata_score"] for name in ZERO] == ["'=1+1", "x", ""]


@pytest.mark.parametrize(
    "text, message",
    [
        ("file,a\nx.wav,1\n", "may be one/x.wav or two/x.wav"),
        ("file,a\none/x.wav,1\none\\x,2\n", "lines 2 and 3: both describe one/x.wav"),
        ("file,a\nthree/x.wav,1\n", "no row names a file"),
        ("call,a\none/x.wav,1\n", "expected a header row with file"),
    ],
)
def test_metadata_that_is_unclear_changes_nothing(index, sampled, text, message):
    for name in "one", "two":
        sampled.write(Path(f"more/{name}/x.wav"), 50, 51)
    Path("meta.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        index.add_calls("more", "meta.csv")
    assert len(index.files()) == 40


def test_an_accent_joins_however_it_is_spelt(index, sampled):
    Path("meta.csv").write_text("file,agent\ncaf\u00e9.wav,Bo\n", "utf-8")
    index.add_calls(sampled.write(Path("more/cafe\u0301.wav"), 50, 51).parent, "meta.csv")
    assert index.files()[-1].metadata == {"agent": "Bo"}


def test_an_index_is_its_owner_s_alone(index):
    assert not [path for path in [Path("index"), *Path("index").rglob("*")] if stat.S_IMODE(path.stat().st_mode) & 0o77]


def test_a_folder_of_other_things_a_newer_format_and_another_system_are_refused(index):
    with pytest.raises(InputError, match="not an index, and not empty"):
        Index("calls")
    with pytest.raises(InputError, match="made with another system"):
        Index("index", "starter")
    sqlite3.connect("index/catalogue.sqlite").execute("PRAGMA user_version = 3").connection.close()
    with pytest.raises(InputError, match="format version 3 needs a newer"):
        Index("index")


def test_a_search_waits_for_a_commit_but_not_for_the_writer(index):
    def search():
        with Index("index", "system") as other:
            return matched(other.search(), "zero")

    with ThreadPoolExecutor(1) as pool, index._catalogue.writing():
        with index._catalogue.changing():
            found = pool.submit(search)
            assert not wait([found], timeout=1).done
        assert found.result(timeout=60) == ZERO


def test_damage_is_named_and_not_scored(index):
    archive = max(Path("index").rglob("ivector.ark"), key=lambda path: path.stat().st_size)
    archive.write_bytes(archive.read_bytes()[:-4] + bytes(4))
    with pytest.raises(InputError, match=r"ivector\.ark: missing or damaged"):
        index.search()
    Path("index/catalogue.sqlite").write_text("not a database" * 99)
    with pytest.raises(InputError, match=r"catalogue\.sqlite: file is not a database"):
        Index("index")


@pytest.mark.parametrize("full", ["sides", "catalogue"])
def test_a_full_disk_loses_nothing_and_indexing_resumes(index, sampled, monkeypatch, full):
    for number in range(30):
        sampled.write(Path(f"more/m{number:02}.wav"), 0 if number == 7 else 400 + number, 500 + number)
    write = sides.write_sides

    def fill(*arguments):
        write(*arguments)
        if full == "sides":
            raise OSError(28, "No space left on device")
        index._catalogue._run("PRAGMA max_page_count = 1")  # no more pages than it has

    with monkeypatch.context() as patch, pytest.raises((OSError, InputError), match=r"full|No space"):
        patch.setattr(sides, "write_sides", fill)
        index.add_calls("more")
    with Index("index") as again:
        rows = again.search()
        assert matched(rows, "zero") == ZERO and sum("not analysed yet" in row.note for row in rows) == 30
        assert again.add_calls("more").analysed == 30 and matched(again.search(), "zero") == [*ZERO, "m07.wav"]
    assert len(list(Path("index/sides").iterdir())) == 3
