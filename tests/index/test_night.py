"""A night's work, and whether it says truly how it went."""

import json
from pathlib import Path

import pytest
from helpers.archive import everything_in

from twowire.api import InputError
from twowire.index.night import running


@pytest.fixture
def night(centre, sampled):
    """The thief rings on AC21, and 19 others on accounts of their own. Returns a function that runs the night."""
    centre.add_person("thief", "thief0.wav")
    centre.run_night("centre", "earlier", "centre.csv")
    for n in range(20):
        sampled.write(Path(f"new/n{n:02}.wav"), 10, 600 + n if n else 0)
    rows = [f"n{n:02}.wav,2026-12-30,A10,{f'N{n}' if n else 'AC21'},ANSWERED" for n in range(20)]
    Path("new.csv").write_text("\n".join(["file,date,agent,account,disposition", *rows, ""]))

    def run(out="out", **options):
        status = centre.run_night("new", out, "new.csv", **options)
        assert json.loads(Path(out, "status.json").read_text())["ok"] == status.ok
        return status

    return run


def alerts(folder="out"):
    return [json.loads(line) for line in Path(folder, "alerts.jsonl").read_text().splitlines()]


def log(text):
    Path("new.csv").write_text(Path("new.csv").read_text() + text)


def test_a_good_night_gives_each_new_alert_once_with_the_id_of_the_sheets(night, centre):
    status = night()
    assert status.ok and (status.counts["searched"], status.counts["voices_on_several_accounts"]) == (20, 1)
    assert [(x["kind"], x["file"], x["person"] or x["account"], x["decision"]) for x in alerts()] == [
        ("person", "n00.wav", "thief", "yes"),
        ("account", "n00.wav", "AC21", "different"),
    ]
    assert [x["id"] for x in alerts()] == [
        x.alert for x in centre.search() + centre.check_accounts() if x.file == "n00.wav"
    ]
    assert all(Path("out", name, "report.html").exists() for name in ("search", "accounts", "links"))
    assert night("next").counts["files"] == 0 and not alerts("next")


def test_the_first_night_links_the_calls_that_were_there_before_it(centre):
    status = centre.run_night("centre", "out", "centre.csv")
    assert (status.counts["files"], status.counts["voices_on_several_accounts"]) == (0, 1)


def test_unanswered_calls_and_a_log_s_old_rows_are_no_fault(night, sampled, monkeypatch):
    analyse = sampled.call
    monkeypatch.setattr(sampled, "call", lambda name, x: analyse(name, x) if x.stat().st_size else "the file is empty")
    for n in range(30):
        Path(f"new/e{n}.wav").touch()
        log(f"e{n}.wav,2026-12-30,,,NO ANSWER\nb{n}.wav,2026-12-30,,,BUSY\nold{n}.wav,2026-11-01,A10,,ANSWERED\n")
    status = night()
    assert status.ok and (status.counts["empty"], status.counts["missing"]) == (30, 0)


@pytest.mark.parametrize(
    "harm, problem",
    [
        (lambda: [Path(f"new/n0{n}.wav").write_text(f"junk {n}") for n in range(1, 5)], "4 of 20 new files cannot be"),
        (lambda: [Path(f"new/n0{n}.wav").unlink() for n in range(1, 5)], "4 of 20 logged calls have no file"),
        (
            lambda: Path("new.csv").write_text("\n".join(Path("new.csv").read_text().split("\n")[:9])),
            "12 of 20 new calls",
        ),
        (
            lambda: Path("new.csv").write_text(Path("new.csv").read_text().replace("account", "account no")),
            "the call log has no column 'account'",
        ),
    ],
)
def test_a_wrong_night_says_why_until_it_is_mended_or_accepted_and_still_gives_its_alerts(night, harm, problem):
    harm()
    for _ in range(2):
        status = night()
        assert not status.ok and [each[: len(problem)] for each in status.problems] == [problem]
        assert alerts()[0]["file"] == "n00.wav"
    assert night(tolerance=1, account_column="account no" * ("column" in problem)).ok


def test_no_alert_is_lost_if_the_night_breaks_off(night, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(InputError, match="broken"):
        patch.setattr(running, "write_alerts", lambda *_: (_ for _ in ()).throw(InputError("broken")))
        night()
    assert not json.loads(Path("out/status.json").read_text())["ok"]
    assert night("next").ok and len(alerts("next")) == 2


def test_forgetting_reaches_the_alerts(night, centre):
    night()
    centre.forget(people="thief")
    assert [each["kind"] for each in alerts()] == ["account"]
    centre.forget(where="account=AC21")
    assert not alerts() and b"AC21" not in everything_in(Path("out"))


def test_an_account_that_the_index_has_never_seen_is_said_to_be_so(centre):
    notes = [centre.check_call("centre/once0.wav", account)[0].note for account in ("AC2O", "ONE0")]
    assert notes == ["the index has never seen this account", ""]
