"""Who did what; alerts and their readers; opting out; and readers who never wait."""

import shutil
import threading
import time
from pathlib import Path

import pytest
from helpers.archive import everything_in, read_csv

from twowire import __version__
from twowire.api import Index, InputError
from twowire.index.calls.dates import parse_moment, readings


def test_the_history_says_who_when_and_why_and_keeps_nothing_of_a_forgotten_customer(centre, run, monkeypatch):
    monkeypatch.setenv("LOGNAME", "login")
    centre.add_person("thief", "thief0.wav", by="first", reason="reported on ac21")
    Path("marks.csv").write_text(
        "person,file,mark,Reviewer,Comment\nthief,own21-0.wav,no,second,=her son\nthief,thief1.wav,yes,,\n"
    )
    centre.mark("marks.csv"), centre.mark("marks.csv")
    assert [(x.user, x.action, x.person, x.file, x.reviewer, x.comment) for x in centre.history()] == [
        ("first", "listed", "thief", "", "", ""),
        ("login", "rejected", "thief", "own21-0.wav", "second", "=her son"),
        ("login", "confirmed", "thief", "thief1.wav", "", ""),
    ]
    first = centre.history()[0]
    assert abs(parse_moment(first.time) - time.time()) < 60
    assert (first.release, first.system) == (__version__, centre.directory.system.id)
    assert ",'=her son," in run("list-index.py", "--what=history", "index", cwd=Path.cwd()).stdout

    run(
        "steps/forget.sh",
        "--by",
        "third",
        "--reason",
        "AC21 wrote in",
        "--where",
        "account=AC21",
        "index",
        cwd=Path.cwd(),
    )
    history = centre.history()
    assert history[-1][1:8] == ("third", "forgot", "", "", "", "3 files, by account", "(forgotten) wrote in")
    assert (history[0].reason, history[1].file) == ("reported on (forgotten)", "(forgotten)")
    assert not [word for word in (b"ac21", b"own21", b"her son") if word in everything_in(Path("index")).lower()]
    centre.forget(people="thief")
    assert {x.person for x in centre.history()} == {"", "(forgotten)"}


def test_every_result_says_what_made_it(centre):
    centre.add_person("thief", "thief0.wav")
    centre.search("out"), centre.check_accounts("out")
    origin = f"twowire {__version__} with the system system ({centre.directory.system.id})"
    assert origin in Path("out/report.html").read_text() and Path("out/made_by.txt").read_text().count(origin) == 2


def test_each_reader_gets_each_alert_once_and_only_when_it_is_written(centre):
    def new(out, **options):
        return sorted((row.file, row.alert) for row in centre.search(out, new=True, **options))

    centre.add_person("thief", "thief0.wav")
    alerts = sorted((row.file, row.alert) for row in centre.search("all") if row.alert)
    assert len(alerts) == 2 and new(None) == new(None, reader="night") == alerts
    Path("blocked/report.html").mkdir(parents=True)
    with pytest.raises((InputError, OSError)):
        new("blocked")
    assert new("monday") == new("monday") == alerts and len(read_csv("monday/matches.csv")) == 2
    assert new("tuesday") == [] and new("night", reader="night") == alerts
    centre.mark([("thief", "thief1.wav", True)])
    assert new("monday") == alerts[1:]
    shutil.move("monday", "read")
    assert new("monday") == new("monday") == []
    Path("centre/thief2.wav").rename("centre/renamed.wav")
    centre.add_calls("centre")
    assert {row.alert for row in centre.search()} == {"", *(alert for _, alert in alerts)}


def test_another_voice_on_an_account_is_an_alert(centre):
    [row] = centre.check_accounts("monday", new=True)
    assert row.file == "thief0.wav" and row.alert == centre.check_accounts()[0].alert != ""
    assert not centre.check_accounts("tuesday", new=True)


def test_a_customer_who_opts_out_is_neither_analysed_nor_checked(centre, sampled, run):
    centre.add_person("thief", "thief0.wav")
    assert centre.opt_out("account=AC21").files == 3 and centre.opt_out("account=NEW").files == 0
    assert "account,AC21," in run("list-index.py", "--what=opt-outs", "index", cwd=Path.cwd()).stdout
    for name in "day/a.wav", "day/b.wav", "early/c.wav":
        sampled.write(Path(name), 10, 21)
    centre.add_calls("early")
    sampled.analysed.clear()
    Path("day.csv").write_text("file,Account No\na,ac21\nb,AC22\nc,NEW\n")
    centre.add_calls("day", "day.csv", forgotten=True), centre.add_calls("day"), centre.add_calls("early", "day.csv")
    [line] = centre.check_call("day/a.wav", "Ac21", add=True)
    with open("day/a.wav", "rb") as stream:
        assert [each.note for each in centre.check_stream(stream, "AC21")] == [line.note]
    assert line.decision == "unscored" and "opt-out" in line.note and sampled.analysed == ["b.wav"]
    assert not {"a.wav", "c.wav"} & {each.file for each in centre.files()}

    centre.undo_opt_out("account=ac21")
    assert centre.check_call("day/a.wav", "AC21")[0].decision == "first" and b"AC21" not in everything_in(Path("index"))
    assert [each.action for each in centre.history()][1:] == ["opted out", "opted out", "forgot", "undid an opt-out"]
    with pytest.raises(InputError, match="has not opted out"):
        centre.undo_opt_out("account=AC21")


def test_a_check_and_a_search_start_while_a_writer_waits_for_a_reader(centre, caplog):
    def mark():
        with Index("index") as own:
            own.mark([("thief", "thief1.wav", True)])

    centre.add_person("thief", "thief0.wav")
    with Index("index") as slow, slow.directory.reading():
        (writer := threading.Thread(target=mark)).start()
        while "Waiting" not in caplog.text:
            time.sleep(0.05)
        caplog.clear()
        assert centre.check_call("centre/thief2.wav")[0].decision == "yes" and centre.search("out", new=True)
        assert writer.is_alive() and "Waiting" not in caplog.text
    writer.join()
    assert centre.people()[0].confirmed == 1


@pytest.mark.parametrize(
    ("cell", "meant"),
    [
        ("2023-03-01 14:32:05 GMT+0300", ["+03:00"]),
        ("Wed Mar 01 2023 14:32:05 GMT-0330 (Newfoundland Standard Time)", ["-03:30"]),
        ("2023-03-01 14:32:05 UTC+10:00", ["+10:00"]),
        ("1 March 2023 14:32:05 UTC+2", ["+02:00"]),
        ("2023-03-01 14:32:05 PST", ["-08:00"]),
        ("14:32:05 PST 2023-03-01", ["-08:00"]),
        ("Wed, 01 Mar 2023 14:32:05 GMT", ["Z"]),
        ("2023-03-01 14:32:05 CST", ["-06:00", "+08:00"]),
        ("2023-03-01 14:32:05 XYZT", ["-12:00", "+14:00"]),
    ],
)
@pytest.mark.parametrize("day_first", [None, True])
def test_time_zones(cell, meant, day_first):
    assert readings(cell, day_first) == {parse_moment(f"2023-03-01T14:32:05{zone}") for zone in meant}


def test_an_unclear_zone_stops_forgetting_only_where_it_matters(index):
    Path("log.csv").write_text("file,date\nc10,2023-03-01 12:00 CST\n")
    index.add_calls("calls", "log.csv")
    with pytest.raises(InputError, match="time zone"):
        index.forget(before="2023-03-01T12:00Z")
    assert index.forget(before="2023-03-03").files == 1
