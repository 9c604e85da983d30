"""Call logs as telephone systems export them, with ids in place of files' names."""

from datetime import UTC, datetime
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from twowire.api import InputError
from twowire.index.calls.ageing import CallDates
from twowire.index.calls.ids import find_ids
from twowire.index.calls.metadata import column_of
from twowire.io.audio.folders import Entry

ONE, TWO = (f"{digit * 8}-aaaa-4bbb-8ccc-0123456789ab" for digit in "12")
DAY = datetime(2023, 3, 1, 12, tzinfo=UTC).timestamp()


def cdr(account, uniqueid, more=',""', disposition="ANSWERED"):
    return (
        f'"{account}","5550100","200","in","""Lee, A"" <5550100>","PJSIP/t-01","PJSIP/200-02","Dial","PJSIP/200,30",'
        f'"2023-03-01 10:00:00","2023-03-01 10:00:05","2023-03-01 10:01:00",60,55,"{disposition}","DOCUMENTATION",'
        f'"{uniqueid}"{more}\n'
    )


LOGS = {
    "Asterisk": (
        cdr("A", "1677664800.1") + cdr("B", "1677664800.12", ',"","","1677664800.12",7') + '"cut","off',
        {"in-200-5550100-1677664800.1.wav": "A", "1677664800.12-in.wav": "B", "1677664800.12-out.wav": "B"},
    ),
    "Amazon Connect": (
        "Recording.Location,InitiationTimestamp,Agent.Username\n"
        f"bucket/2023/03/01/{ONE}_20230301T10:00_UTC.wav,2023-03-01T10:00:00Z,A\n"
        f"https://example.com/{TWO}_20230301T10%3A00_UTC.wav?Expires=60,2023-03-01T10:00:00Z,B\n",
        {f"{ONE}_20230301T10_00_UTC.wav": "A", f"{TWO}_20230301T10:00_UTC.wav": "B"},
    ),
    "Amazon Connect, by contact": (
        f"Contact ID,Initiation timestamp,Agent\n{ONE},2023-03-01T10:00:00Z,A\n{TWO},2023-03-01T10:00:00Z,B\n",
        {f"{ONE}_20230301T1000_UTC.wav": "A", f"{TWO}_20230301T10%3A00_UTC.wav": "B"},
    ),
    "3CX": (
        "historyid,callid,time-start,agent\n"
        "Call 101,00000BF5_1,2023/03/01 10:00:00,A\nCall 102,00000BF5_2,2023/03/01 10:00:00,B\n",
        {"101/[Ann]_101-555_20230301100000(102).wav": "B", "101/[Ann]_101-556_20230301100000(101).wav": "A"}
        | {"101/[Ann]_101-557_20230301100000(7).wav": None},
    ),
    "Genesys": (
        f"Conversation ID;Date;agent\n{ONE};2023-03-01 10:00;A\n{TWO};2023-03-01 10:00;B\n",
        {
            f"day=1/conversation_id={x}/{name}.wav": who
            for x, name, who in ((ONE, "a", "A"), (ONE, "b", "A"), (TWO, "a", "B"))
        },
    ),
    "Twilio": (
        f'Sid,AccountSid,CallSid,DateCreated,agent\nRE{"a" * 32},AC1,CA1,"Wed, 01 Mar 2023 10:00:00 +0000",A\n',
        {f"RE{'a' * 32}.wav": "A", f"RE{'b' * 32}.wav": None},
    ),
}


@pytest.mark.parametrize("system", LOGS)
def test_every_row_finds_its_files_its_date_and_no_other_file(index, sampled, system):
    text, expected = LOGS[system]
    for name in expected:
        sampled.write(Path("more", name), 50, 51)
    Path("log.csv").write_text(text)
    index.add_calls("more", "log.csv")
    stored = index.directory
    files = [stored.files.named(name) for name in expected]
    assert [x.metadata.get(column_of(stored, "agent") or "accountcode") for x in files] == list(expected.values())
    assert all(abs(CallDates(stored).best_guess(file) - DAY) < 86400 for file in files if file.metadata)
    assert not column_of(stored, "account")


def test_asterisk_s_log_without_ids_is_refused_with_the_cure(index):
    Path("Master.csv").write_text(cdr("A", "", "").replace(',""\n', "\n"))
    with pytest.raises(InputError, match="loguniqueid=yes"):
        index.add_calls("calls", "Master.csv")


def test_a_short_id_that_may_stand_in_two_places_is_not_guessed():
    assert not find_ids(["1", "2"], [Entry(Path(), name) for name in ("a_1-(2).wav", "b_2-(1).wav")])


@given(st.sets(st.integers(1, 2000), min_size=1, max_size=30), st.sampled_from(["{}", "in-7-{}-out", "x/{}/a", "[{}]"]))
def test_an_id_never_finds_the_file_of_one_that_begins_or_ends_like_it(numbers, form):
    entries = {f"1677664800.{n}": Entry(Path(), form.format(f"1677664800.{n}") + ".wav") for n in numbers}
    assert find_ids([*entries, "677664800.1"], list(entries.values())) == {key: [x] for key, x in entries.items()}
