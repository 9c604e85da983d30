"""What is new today, accounts, and one call at a time."""

import time
from datetime import datetime
from pathlib import Path

import pytest
from helpers.archive import everything_in, read_csv

from twowire.api import InputError


def next_day(centre, sampled, **calls):
    time.sleep(0.01)
    moment = datetime.now()
    for name, (caller, _) in calls.items():
        sampled.write(Path(f"day/{name}.wav"), 10, caller)
    rows = "".join(f"{name},2027-01-01,A10,{account}\n" for name, (_, account) in calls.items())
    Path("day.csv").write_text(f"file,date,agent,account\n{rows}")
    centre.add_calls("day", "day.csv")
    return moment


def test_a_hit_is_new_once_and_for_each_person(centre, sampled):
    def new(**options):
        return sorted((row.person, row.file) for row in centre.search(new=True, **options))

    centre.add_person("thief", "thief0.wav")
    assert new(to_date="2026-12-01") == [("thief", "thief1.wav")]
    assert new() == [("thief", "thief2.wav")] and new() == []
    next_day(centre, sampled, again=(0, "X9"), other=(77, "X8"))
    centre.add_person("twice", "twice0.wav")
    assert new() == [("thief", "again.wav"), ("twice", "twice1.wav")]
    Path("day/again.wav").rename("day/renamed.wav")
    centre.add_calls("day")
    assert new() == []


def test_a_search_between_dates_has_both_days_and_the_same_scores(centre):
    centre.add_person("thief", "thief0.wav")
    expected = [row[:3] for row in centre.search() if "2026-12-02" <= row.metadata["date"] <= "2026-12-04"]
    found = [row[:3] for row in centre.search(from_date="2026-12-02", to_date="2026-12-04")]
    assert found == [pytest.approx(row, abs=1e-4) for row in expected] and len(found) == 6
    with pytest.raises(InputError, match="is before the first"):
        centre.search(from_date="2026-12-04", to_date="2026-12-02")


def test_new_calls_are_linked_to_the_whole_archive(centre, sampled):
    moment = next_day(centre, sampled, again=(105, "X9"), other=(77, "X8"))
    assert sorted(link.file for link in centre.link(since=moment) if not link.agent) == ["again.wav", "once5.wav"]


def test_a_voice_that_is_listed_already_is_named(centre, caplog):
    centre.add_person("Smith", "thief0.wav"), centre.add_person("Brown", "twice0.wav")
    assert "sounds like" not in caplog.text
    centre.add_person("Jones", "thief2.wav")
    assert "Jones sounds like Smith, who is on the list" in caplog.text


def test_an_impostor_differs_even_as_an_account_s_first_caller_and_does_not_spoil_it(centre):
    rows = centre.check_accounts("out")
    expected = {"thief0": "different", "thief": "first", "once": "first", "own": "same", "twice": "same"}
    assert all(row.decision == next(y for x, y in expected.items() if row.file.startswith(x)) for row in rows)
    assert (
        len(rows) == 53 and rows[0].probability < 0.1 and min(x.probability for x in rows if x.decision == "same") > 0.9
    )
    table = read_csv("out/accounts.csv")
    assert list(table[0]) == ["file", "account", "decision", "probability", "listed", "note", "alert", "date", "agent"]
    assert (table[0]["file"], table[0]["account"], table[-1]["probability"]) == ("thief0.wav", "AC20", "")


def test_of_two_callers_the_earlier_is_the_usual_voice_and_a_copy_vouches_for_nobody(centre, sampled):
    moment = next_day(centre, sampled, late=(0, "ONE3"), shared=(21, "AC21 | AC22"))
    Path("day/copy.wav").write_bytes(Path("day/late.wav").read_bytes())
    centre.add_calls("day")
    assert sorted(row[:3] for row in centre.check_accounts(since=moment)) == [
        ("copy.wav", "ONE3", "different"),
        ("late.wav", "ONE3", "different"),
        ("shared.wav", "AC21", "same"),
        ("shared.wav", "AC22", "different"),
    ]
    assert next(row for row in centre.check_accounts() if row.file == "once3.wav").decision == "first"


def test_accounts_need_a_column(index):
    with pytest.raises(InputError, match="no column 'account'; name the column with --account-column"):
        index.check_accounts()


def test_the_step_gives_the_accounts_of_the_api(centre, run, tmp_path):
    centre.check_accounts("api")
    assert "1 of 53 calls" in run("steps/check_accounts.sh", tmp_path / "index", tmp_path / "step").stderr
    assert read_csv("step/accounts.csv") == read_csv("api/accounts.csv")


def test_one_call_is_checked_as_a_search_would_and_is_added_only_if_asked(centre, sampled):
    centre.add_person("thief", "thief0.wav"), centre.add_person("twice", "twice0.wav")
    before, call = everything_in(Path("index")), sampled.write(Path("now.wav"), 11, 0)
    lines = centre.check_call(call, "AC21")
    assert [line[1:3] for line in lines] == [("holder of AC21", "different"), ("thief", "yes"), ("twice", "no")]
    assert centre.check_call(sampled.write(Path("own.wav"), 11, 20), "AC20")[0].decision == "same"
    assert (
        centre.check_call(call, "NEW")[0].decision
        == centre.check_call("centre/once3.wav", "ONE3")[0].decision
        == "first"
    )
    assert everything_in(Path("index")) == before
    searched = next(row for row in centre.search() if row[:2] == ("thief", "thief2.wav"))
    assert centre.check_call("centre/thief2.wav")[0].score == pytest.approx(searched.score, abs=1e-3)
    centre.check_call(call, "AC21", agent="A11", add=True)
    assert {x.file: x.metadata for x in centre.files()}["now.wav"] == {"account": "AC21", "agent": "A11"}


def test_a_listed_caller_is_named_and_leads_the_accounts(centre):
    centre.add_person("thief", "thief1.wav")
    rows = centre.check_accounts("out")
    assert [(row.file[:5], row.listed) for row in rows[:3]] == [("thief", "thief")] * 3 and not rows[3].listed
    assert rows.headline.startswith("3 calls had a caller who is on your list")
    assert read_csv("out/accounts.csv")[0]["listed"] == "thief"


@pytest.mark.parametrize("first", [["own20-0.wav"], ["own20-0.wav", "own20-1.wav"]])
@pytest.mark.parametrize("wrong", [["own21-0.wav"], ["own21-0.wav", "own21-1.wav", "own21-2.wav"]])
def test_recordings_of_someone_else_are_refused_unless_forced(centre, first, wrong):
    centre.add_person("A", first)
    before = centre.search()
    try:
        centre.add_person("A", wrong, at=6 if len(wrong) == 1 else None)
    except InputError as error:
        assert "own21-0.wav" in str(error) and "does not sound like" in str(error) and "--force true" in str(error)
    else:
        assert len(first) == 1  # the calls were left out, as not having the person's voice
    assert centre.search() == before
    assert centre.add_person("A", "own20-2.wav", at=6).calls == len(first) + 1
    centre.add_person("A", "own22-0.wav", at=6, force=True)
    assert "a known call" in next(row.note for row in centre.search() if row.file == "own22-0.wav")


def test_a_stranger_among_a_person_s_first_recordings_is_refused(centre, sampled):
    files = [sampled.write(Path(f"mail/{n}.wav"), who) for n, who in enumerate((71, 70, 70))]
    with pytest.raises(InputError, match=r"the voice in 0\.wav does not sound like"):
        centre.add_person("A", files, summed=False)
    assert not centre.people()
