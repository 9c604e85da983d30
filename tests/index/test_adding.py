import os
import shutil
import sqlite3
import stat
from pathlib import Path

import pytest
from helpers.archive import everything_in, matched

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


def test_an_index_is_its_owner_s_alone(index):
    assert not [path for path in [Path("index"), *Path("index").rglob("*")] if stat.S_IMODE(path.stat().st_mode) & 0o77]


def test_a_folder_of_other_things_a_newer_format_and_another_system_are_refused(index):
    with pytest.raises(InputError, match="not an index, and not empty"):
        Index("calls")
    with pytest.raises(InputError, match="made with another system"):
        Index("index", "starter")
    sqlite3.connect("index/catalogue.sqlite").execute("PRAGMA user_version = 5").connection.close()
    with pytest.raises(InputError, match="format version 5 needs a newer"):
        Index("index")


def test_a_search_does_not_wait_for_a_change_and_does_not_see_half_of_it(index):
    with index.directory.changing(), Index("index", "system") as other:
        index.directory.people.delete(index.directory.people.all()[0].id)
        assert matched(other.search("out"), "zero") == ZERO


def test_a_person_is_added_by_the_name_that_results_print_even_without_the_audio(index):
    shutil.rmtree("calls")
    index.add_person("one", ["c03.wav", "c04.wav"])
    assert matched(index.search(), "one") == ["c03.wav", "c04.wav"]
    with pytest.raises(InputError, match=r"c99\.wav: no such file or folder, and no call of that name"):
        index.add_person("nobody", "c99.wav")


def test_a_recording_that_took_the_path_of_an_earlier_one_adds_to_a_person(index, sampled):
    for partner in 60, 61:
        index.add_person("zero", sampled.write(Path("line1.wav"), 0, partner))
    assert index.people()[0].calls == 5


def test_a_failed_enrolment_leaves_no_voice_behind(index, sampled):
    call = sampled.write(Path("two.wav"), 60, 61)
    with pytest.raises(InputError, match="has 2 voices"):
        index.add_person("nobody", call)
    assert sampled.vectors(call)[0].tobytes() not in everything_in(Path("index"))


def test_results_are_as_private_as_the_index_and_a_shared_folder_stays_shared(index):
    def open_to_others(folder):
        return sorted(str(path) for path in (Path(folder), *Path(folder).rglob("*")) if path.stat().st_mode & 0o77)

    Path("desk").mkdir()
    for name in "mine.txt", "matches.csv":
        Path("desk", name).write_text("old")
        Path("desk", name).chmod(0o644)
    Path("desk").chmod(0o755)
    index.search("out"), index.link("links"), index.search("desk")
    assert open_to_others("out") == open_to_others("links") == [] and open_to_others("desk") == [
        "desk",
        "desk/mine.txt",
    ]


@pytest.mark.parametrize("full", ["sides", "catalogue"])
def test_a_full_disk_loses_nothing_and_indexing_resumes(index, sampled, monkeypatch, full):
    for number in range(30):
        sampled.write(Path(f"more/m{number:02}.wav"), 0 if number == 7 else 400 + number, 500 + number)
    write = sides.write_sides

    def fill(*arguments):
        write(*arguments)
        if full == "sides":
            raise OSError(28, "No space left on device")
        index.directory._database.run("PRAGMA max_page_count = 1")  # no more pages than it has

    with monkeypatch.context() as patch, pytest.raises((OSError, InputError), match=r"full|No space"):
        patch.setattr(sides, "write_sides", fill)
        index.add_calls("more")
    with Index("index") as again:
        rows = again.search()
        assert matched(rows, "zero") == ZERO and sum("not analysed yet" in row.note for row in rows) == 30
        assert again.add_calls("more").analysed == 30 and matched(again.search(), "zero") == [*ZERO, "m07.wav"]
    assert len(list(Path("index/sides").iterdir())) == 3
