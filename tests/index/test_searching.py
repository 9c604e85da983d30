import time
from dataclasses import replace
from datetime import datetime
from pathlib import Path

import numpy as np
import pytest
from helpers.archive import matched, read_csv

from twowire.api import Index, InputError, System
from twowire.collection.matches import match_calls
from twowire.system import enroll_and_warn

ZERO, ONE = ["c00.wav", "c01.wav", "c02.wav"], ["c03.wav", "c04.wav"]


def test_scores_are_those_of_the_same_calls_outside_an_index_however_it_is_cut_up(sampled):
    index, system = Index("index", "system"), System("system")
    index.add_calls("calls", batch_size=7)
    index.add_person("zero", "known")
    index.add_person("one", "calls/c03.wav", at=6)
    known, calls = ({p.name: sampled.call(p.stem, p).sides for p in Path(x).iterdir()} for x in ("known", "calls"))
    matches = match_calls(system.verifiers["any"], enroll_and_warn(system.verifiers["any"], known), [*calls.values()])
    expected = {name: own[0].score for name, own in zip(calls, matches, strict=True)}
    assert {row.file: row.score for row in index.search() if row.person == "zero"} == pytest.approx(expected, abs=1e-4)


def test_the_ways_to_point_at_a_person(index, sampled):
    index.add_person("by time", "calls/c03.wav", at="0:36")
    index.add_person("by voicemail", sampled.write(Path("mail.wav"), 1))
    rows = index.search()
    assert matched(rows, "by time") == matched(rows, "by voicemail") == ONE
    assert {row.start_times for row in rows if row.file in ONE and row.person == "by time"} == {"5.0 35.0"}
    for options, message in ({}, "has 2 voices"), ({"at": 20}, "no speech was found"), ({"at": "1:01"}, "lasts 1:00"):
        with pytest.raises(InputError, match=message):
            index.add_person("nobody", "calls/c03.wav", **options)
    assert [person.person for person in index.people()] == ["by time", "by voicemail", "zero"]


def test_an_ignored_agent_is_no_hit_and_settles_an_enrolment(index, sampled):
    assert index.add_person("one", [sampled.write(Path(f"pair/{n}.wav"), 9, 1) for n in "ab"]).status == "ambiguous"
    assert {row.decision for row in index.search() if row.person == "one"} == {"ambiguous", "no"}
    index.add_person("agent", sampled.write(Path("agent.wav"), 9), ignore=True)
    rows = index.search()
    assert matched(rows, "one") == ONE and {row.person for row in rows} == {"zero", "one"}
    assert {link.file for link in index.link()} == {*ZERO, *ONE}
    assert index.add_person("zero again", "calls/c00.wav").status == "ok"
    assert matched(index.search(), "zero again") == ZERO
    with pytest.raises(InputError, match="has 2 voices"):
        index.add_person("no agent here", "calls/c01.wav")


def test_marks_hold_under_any_name(index, sampled):
    def score(name):
        return next(row for row in index.search() if row.file == name)

    Path("marks.csv").write_text("Person;File;Mark\nzero;c00.wav;Confirmed\nzero;c02.wav;rejected\nzero;c05.wav;\n")
    assert index.mark("marks.csv") == 2 and index.people()[0][3:] == (4, 1, 1)
    Path("calls/c02.wav").rename("calls/renamed.wav")
    index.add_calls("calls")
    assert score("renamed.wav")[3:6] == ("no", "", "rejected") and score("c00.wav")[3:6] == (
        "yes",
        "5.0 35.0",
        "confirmed",
    )
    index.mark([("zero", "renamed.wav", None)])
    assert score("renamed.wav").decision == "yes"


def test_a_confirmed_call_teaches_how_the_person_sounds_on_another_line(index):
    def score():
        return next(row.score for row in index.search() if row.file == "c04.wav")

    before = score()
    Path("marks.csv").write_text("person,file,mark,at\nzero,c03.wav,confirmed,6\n")
    index.mark("marks.csv")
    assert score() > before + 3


def test_a_rejection_silences_that_voice_in_other_calls(index, sampled, monkeypatch):
    draw = sampled.vectors
    twin = draw(sampled.write(Path("twin.wav"), 0))[0]
    monkeypatch.setattr(sampled, "vectors", lambda path: draw(path) + np.outer([1, 0], twin).astype("f4"))
    for number in range(2):
        sampled.write(Path(f"more/twin{number}.wav"), 60, 70 + number)
    index.add_calls("more")
    assert matched(index.search(), "zero") == [*ZERO, "twin0.wav", "twin1.wav"]
    index.mark([("zero", "twin0.wav", False)])
    rows = index.search()
    assert matched(rows, "zero") == ZERO and {row.decision for row in rows if "twin" in row.file} == {"no"}


@pytest.mark.parametrize(
    "line, message",
    [
        ("zero,c01.wav,maybe", "line 3: the mark must be"),
        ("nil,c01.wav,yes", "line 3: 'nil' is not on"),
        ("zero,c99.wav,yes", "line 3: 'c99.wav' is not in"),
        ("zero,c00.wav,no", "line 3: c00.wav, or a copy of it, has another mark"),
    ],
)
def test_one_bad_mark_keeps_none(index, line, message):
    Path("marks.csv").write_text(f"person,file,mark\nzero,c00.wav,yes\n{line}\n")
    with pytest.raises(InputError, match=message):
        index.mark("marks.csv")
    assert index.people()[0].confirmed == 0


def test_a_search_since_a_date_scores_the_new_calls_as_a_full_one_does(index, sampled):
    time.sleep(0.01)
    moment = datetime.now()
    index.add_calls(sampled.write(Path("more/new.wav"), 0, 50))
    [row] = index.search(since=moment)
    assert row.score == pytest.approx(next(each.score for each in index.search() if each.file == "new.wav"))
    assert index.search("out", since="2999-01-01") == []


def test_a_limit_on_rows_drops_only_the_lowest_misses(index, sampled):
    for number in range(20):
        sampled.write(Path(f"more/m{number}.wav"), 400 + number, 500 + number)
    Path("more/broken.wav").write_text("no")
    index.add_calls("more", batch_size=2)
    whole = index.search()
    for limit, kept in (7, 7), (1, sum(row.decision == "yes" for row in whole)):
        assert [row[:2] for row in index.search(max_rows=limit)] == [row[:2] for row in whole[:kept]] + [
            ("", "broken.wav")
        ]


def test_agents_are_linked_apart_and_a_group_becomes_a_person(index):
    Path("meta.csv").write_text("file,Agent\n" + "".join(f"c{n:02},{'' if n % 2 else 'Nine'}\n" for n in range(40)))
    index.add_calls("calls", "meta.csv")
    index.link("links")
    callers, agents = (read_csv(f"links/{name}.csv") for name in ("voices", "agent_voices"))
    assert list(callers[0]) == ["voice", "file", "start_times", "calls", "accounts", "listed", "Agent"]
    assert sorted((row["file"], row["voice"]) for row in callers) == [(x, "voice1") for x in ZERO] + [
        (x, "voice2") for x in ONE
    ]
    assert sorted(row["file"] for row in agents) == [f"c{n:02}.wav" for n in range(0, 40, 2)]
    assert index.add_person("one", "links/voices.csv", voice="voice2").calls == 2
    assert matched(index.search(), "one") == ONE


def test_a_person_who_is_in_most_calls_is_found_in_all_of_them(index, sampled):
    for number in range(80):
        sampled.write(Path(f"more/m{number}.wav"), 0, 400 + number)
    index.add_calls("more")
    assert len(matched(index.search(), "zero")) == 83


def test_confirming_a_call_does_not_compare_it_with_itself(index):
    def score():
        return next(row.score for row in index.search() if row.file == "c00.wav")

    before = score()
    index.mark([("zero", "c00.wav", True)])
    assert score() == pytest.approx(before, rel=0.05)


def test_the_steps_give_the_rows_of_the_api_and_leave_no_voices(index, sampled, run, tmp_path):
    index.add_calls(sampled.write(Path("more/new.wav"), 0, 9))
    index.add_person("agent", sampled.write(Path("agent.wav"), 9), ignore=True)
    index.mark([("zero", "c21.wav", False), ("zero", "c22.wav", True)])
    index.search("api", max_rows=6), index.link("api")
    for step, options in ("search_index", ["--max-rows", 6]), ("link_voices", []):
        run(f"steps/{step}.sh", "--nj", 2, *options, tmp_path / "index", tmp_path / "steps")
    for name in "matches.csv", "voices.csv":
        assert read_csv(f"steps/{name}") == read_csv(f"api/{name}") != []
    assert {path.name for path in Path("steps/log").glob("[!.]*")} == {
        "lock",
        "search_index.sh.log",
        "link_voices.sh.log",
    }


def test_an_output_folder_s_name_is_never_run(index, run, tmp_path):
    name = "|touch ran #"
    for given in name, f"./{name}":
        run("steps/search_index.sh", "--nj", 1, "index", given, cwd=tmp_path)
    assert read_csv(f"{name}/matches.csv") and not Path("ran").exists()


def test_a_voicemail_that_was_split_in_two_still_finds_its_speaker(index, sampled, monkeypatch):
    def split(name, path, whole=sampled.call):
        call = whole(name, path)
        return replace(call, sides=[call.sides[0], replace(call.sides[1], seconds=1.0)])

    monkeypatch.setattr(sampled, "call", split)
    index.add_person("one", sampled.write(Path("mail.wav"), 1, 1))
    assert matched(index.search(), "one") == ONE
