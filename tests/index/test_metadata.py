import os
import shutil
from datetime import datetime
from pathlib import Path

import pytest
from helpers.archive import read_csv

from twowire.api import InputError
from twowire.index.calls.dates import readings


def add(index, text, folder="calls", **options):
    """Index a folder with a sheet, and return the metadata of the files that have any."""
    Path("meta.csv").write_text(text, "utf-8", newline="")
    index.add_calls(folder, "meta.csv", **options)
    return {each.file: each.metadata for each in index.files() if each.metadata}


def forgotten(index, before, **options):
    return [name for name, _ in index.forget(before=before, dry_run=True, **options).gone]


@pytest.mark.parametrize(
    "text",
    [
        "file,Date,score\nc00.wav,1/2/2025,=1+1\nc01.wav,,x\n",
        "\ufeffExport of calls\r\n\r\nDate;File Name;score\r\n1/2/2025;D:\\rec\\C00.WAV;=1+1\r\n;c01;x\r\n;;\r\n",
        "Date,recordingfile,score\n1/2/2025,/var/spool/monitor/c00.wav,=1+1\n,/var/spool/monitor/c01.gsm,x\n,,\n",
        "Date\tRecording\u00a0Path\tscore\n1/2/2025\tcalls/c00.wav\t=1+1\n\t./c01.wav\tx\n",
    ],
)
def test_metadata_is_joined_by_name_and_carried_as_text(index, text):
    assert add(index, text)["c00.wav"] == {"Date": "1/2/2025", "metadata_score": "=1+1"}
    index.search("out")
    rows = {row["file"]: row for row in read_csv("out/matches.csv")}
    assert [rows[f"c0{n}.wav"]["metadata_score"] for n in range(3)] == ["'=1+1", "x", ""]


@pytest.mark.parametrize(
    "text, message",
    [
        ("file,a\nx.wav,1\n", "may be one/x.wav or two/x.wav"),
        ("file,a\nthree/x.wav,1\n", "no row names a file"),
        ("call,a\none/x.wav,1\n", "expected a header row with file; --file-column names"),
    ],
)
def test_metadata_that_is_unclear_changes_nothing(index, sampled, text, message):
    for name in "one", "two":
        sampled.write(Path(f"more/{name}/x.wav"), 50, 51)
    with pytest.raises(InputError, match=message):
        add(index, text, "more")
    assert len(index.files()) == 40


@pytest.mark.parametrize("written, name", [("caf\u00e9", "cafe\u0301"), ("a\u00a0b", "a b"), ("a b", "a\u202fb")])
def test_accents_and_spaces_join_however_they_are_spelt(index, sampled, written, name):
    sampled.write(Path(f"more/{name}.wav"), 50, 51)
    assert add(index, f"file,agent\n{written}.wav,Bo\n", "more") == {f"{name}.wav": {"agent": "Bo"}}
    index.add_person(name, f"{written}.wav", at=1)
    assert index.mark([(written, f"{written}.wav", True)]) == 1


def test_a_heading_that_a_later_sheet_spells_otherwise_is_the_same_column(index):
    add(index, "file,account,fee $\nc00.wav,AC1,1\n")
    assert add(index, "file,Account,fee $,fee %\nc01.wav,AC2,2,3\n") == {
        "c00.wav": {"account": "AC1", "fee $": "1"},
        "c01.wav": {"account": "AC2", "fee $": "2", "fee %": "3"},
    }


def test_the_columns_can_be_named(index):
    found = add(index, "Datei,file,Tag\nc00.wav,17,2019-01-01\n", file_column="datei", date_column="Tag")
    assert found == {"c00.wav": {"metadata_file": "17", "Tag": "2019-01-01"}}
    assert forgotten(index, "2020-01-01") == ["c00.wav"]


def test_several_rows_for_a_call_are_all_kept(index):
    found = add(index, "file,agent,date\nc00.wav,101,2019-12-31\nc00.wav,102,2020-01-01\nc00,102,\n")
    assert found == {"c00.wav": {"agent": "101 | 102", "date": "2019-12-31 | 2020-01-01"}}
    assert forgotten(index, "2020-01-01") == [] and forgotten(index, "2020-01-02") == ["c00.wav"]


@pytest.mark.parametrize("prefix", ["", "/mnt/recorder/", "D:\\rec\\"])
@pytest.mark.parametrize("first, second", [("day1", "day2"), ("monday", "tuesday")])
def test_a_row_goes_only_to_the_file_in_its_own_folder(index, sampled, prefix, first, second):
    for folder in first, second:
        sampled.write(Path(folder, "001.wav"), 50, 51)
    sheet = f"file,n\n{prefix}{first}/001.wav,1\n{prefix}{second}/001.wav,2\n"
    assert add(index, sheet, first) == {"001.wav": {"n": "1"}}
    assert add(index, sheet, second) == {"001.wav": {"n": "1"}, f"{second}/001.wav": {"n": "2"}}


@pytest.mark.parametrize("first, second, is_there", [("day1", "day2", False), ("monday", "tuesday", True)])
def test_a_sheet_about_another_folder_is_refused(index, sampled, first, second, is_there):
    for folder in [second, first][: 1 + is_there]:
        sampled.write(Path(folder, "001.wav"), 50, 51)
    with pytest.raises(InputError, match="no row names a file"):
        add(index, f"file,n\n{first}/001.wav,1\n", second)


@pytest.mark.parametrize("run_between", [False, True])
@pytest.mark.parametrize("sheet_again", [False, True])
def test_a_row_follows_the_audio_when_a_recorder_reuses_its_name(index, sampled, run_between, sheet_again):
    sheet = "file,date\nc00.wav,2019-01-01\nc01.wav,2025-01-01\n"
    add(index, sheet)
    Path("calls/c00.wav").rename("calls/old.wav")
    if run_between:
        index.add_calls("calls")
    sampled.write(Path("calls/c00.wav"), 50, 51)
    index.add_calls("calls", "meta.csv" if sheet_again else None)
    assert forgotten(index, "2020-01-01") == ["old.wav"]
    assert add(index, f"{sheet}c00.wav,2026-01-01\n")["c00.wav"] == {"date": "2026-01-01"}


def test_rows_follow_files_that_swap_names_or_are_copied_and_then_overwritten(index, sampled):
    add(index, "file,n\nc00.wav,0\nc01.wav,1\nc02.wav,2\n")
    for old, new in ("c00", "spare"), ("c01", "c00"), ("spare", "c01"):
        Path(f"calls/{old}.wav").rename(f"calls/{new}.wav")
    shutil.copy("calls/c02.wav", "calls/kept.wav")
    assert index.add_calls("calls").analysed == 0
    sampled.write(Path("calls/c02.wav"), 50, 51)
    index.add_calls("calls")
    found = {each.file: each.metadata["n"] for each in index.files() if each.metadata}
    assert found == {"c00.wav": "1", "c01.wav": "0", "kept.wav": "2"}


@pytest.mark.parametrize("heading", ["calldate", "Start Time", "start_stamp", "Date/Time (UTC)"])
def test_dates_are_found_under_usual_headings(index, heading):
    os.utime("calls/c01.wav", (1e9, 1e9))
    add(index, f"opened,file,{heading}\n2001-01-01,c00.wav,2019-01-01 10:00\n2001-01-01,c01.wav,2025-01-01 10:00\n")
    assert forgotten(index, "2020-01-01") == ["c00.wav"]


@pytest.mark.parametrize("old, new", [("2019-01-01", "2025-01-01"), ("1546336800", "1735725600")])
def test_file_times_are_not_used_while_there_are_dates_under_another_heading(index, old, new):
    os.utime("calls/c01.wav", (1e9, 1e9))
    add(index, f"file,wann,account\nc00.wav,{old},AC1\nc01.wav,{new},AC2\n")
    with pytest.raises(InputError, match="dates under 'wann'"):
        index.forget(before="2020-01-01")
    assert forgotten(index, "2020-01-01", date_column="wann") == ["c00.wav"]
    assert forgotten(index, "2020-01-01", file_times=True) == ["c01.wav"]


@pytest.mark.parametrize("other, expected", [("13/03/2020", []), ("03/13/2020", ["c00.wav"])])
def test_the_rest_of_a_column_settles_the_order_of_day_and_month(index, other, expected):
    add(index, "file,date\nc00.wav,01/02/2020\n")
    with pytest.raises(InputError, match=r"c00\.wav: its date '01/02/2020' may begin with the day"):
        index.forget(before="2020-01-15")
    assert forgotten(index, "2020-01-15", day_first=False) == ["c00.wav"]
    add(index, f"file,date\nc01.wav,{other}\n")
    assert forgotten(index, "2020-01-15") == expected


def test_sheets_that_order_their_dates_differently_each_keep_their_own(index):
    add(index, "file,date\nc00.wav,01/02/2020\nnot here.wav,13/03/2020\n")
    add(index, "file,date\nc01.wav,01/02/2020\nc02.wav,03/13/2020\n")
    assert forgotten(index, "2020-01-15") == ["c01.wav"]


def test_a_moment_is_read_in_any_form_and_a_part_of_one_in_none():
    moment = datetime(2023, 3, 14, 10, 30).timestamp()
    unix = f"{moment:.0f}", f"{moment * 1000:.0f}", f"{moment:.3f}"
    written = "2023-03-14 10:30:00", "14.03.2023 10:30", "3/14/23 10:30 AM", "20230314103000", "44999,4375"
    assert {text: readings(text, None) for text in (*unix, *written)} == dict.fromkeys(
        (*unix, *written), frozenset([moment])
    )
    assert not any(readings(text, None) for text in ("10:30", "March 2023", "2023", "4155550123", "1.68E+12"))
