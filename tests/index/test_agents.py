from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from helpers.archive import matched, read_csv

from twowire.api import Index, InputError
from twowire.index import learning
from twowire.index.results import listing
from twowire.turns import Turn

THIEF = ["thief0.wav", "thief1.wav", "thief2.wav"]


def callers(index, **options):
    groups = {}
    for link in index.link(**options):
        groups.setdefault(link.voice, []).append(link)
    return [own for own in groups.values() if not own[0].agent]


def test_agents_are_learnt_from_their_column_and_callers_with_most_accounts_come_first(centre):
    centre.add_person("thief", "centre/thief1.wav")  # the other voice is an agent's
    groups = callers(centre, out="links")
    assert sorted(link.file for link in groups[0]) == THIEF and groups[0][0][-3:] == (3, 3, "thief")
    assert [own[0][-3:] for own in groups[1:]] == [(3, 1, "")] * 6 + [(2, 1, "")]
    assert {row["start_times"] for row in read_csv("links/voices.csv")} == {"5.0 35.0"}
    assert list(read_csv("links/voices.csv")[0])[3:] == ["calls", "accounts", "listed", "date", "agent", "account"]
    agents = {(row["voice"], row["agent"]) for row in read_csv("links/agent_voices.csv")}
    assert sorted(name for _, name in agents) == ["A10", "A11", "A12"]


def test_calls_that_share_an_agent_enrol_and_compare_their_callers(centre, sampled):
    assert centre.add_person("twice", ["twice0.wav", "twice1.wav"]).status == "ok"
    assert matched(centre.search(), "twice") == ["twice0.wav", "twice1.wav"]
    one, other, again = (sampled.write(Path(f"{n}.wav"), 10, caller) for n, caller in enumerate((50, 51, 50)))
    assert centre.compare(one, other).decision == "no"
    assert centre.compare(one, again)[1:4] == ("yes", "5.0 35.0", "5.0 35.0")


def test_an_ambiguous_person_is_settled_once_the_agent_is_learnt(centre):
    with Index("other", "system") as index:
        assert index.add_person("twice", ["centre/twice0.wav", "centre/twice1.wav"]).status == "ambiguous"
        index.add_calls("centre", "centre.csv")
        assert matched(index.search(), "twice") == ["twice0.wav", "twice1.wav"]


@pytest.mark.parametrize("how", [{"at": 1}, {}])
def test_an_agent_can_be_searched_for_on_purpose(centre, how, caplog):
    own = sorted(each.file for each in centre.files() if each.metadata["agent"] == "A10")
    centre.add_person("staff", own[:1] if how else own[:3], **how)
    assert matched(centre.search(), "staff") == own and "has the voice of the agent 'A10'" in caplog.text


def test_a_caller_who_resembles_an_agent_is_not_found_on_that_agent_s_sides(centre, sampled, monkeypatch):
    draw, like = sampled.vectors, sampled.vectors(sampled.write(Path("like.wav"), 10))[0]
    monkeypatch.setattr(sampled, "vectors", lambda path: draw(path) + np.outer([0, 0.8], like))
    centre.add_person("cousin", sampled.write(Path("cousin.wav"), 10, 60), at=6)
    assert {row.decision for row in centre.search()} == {"no"}
    centre.directory.settings.set("columns", [])
    assert sum(row.decision != "no" and row.score > 3 for row in centre.search()) > 10


def stereo(sampled, pairs):
    for number, pair in enumerate(pairs):
        sampled.write(Path(f"two/stereo{number}.wav"), *pair)
    index = Index("two_index", "system")
    index.add_calls("two")
    return index


def test_a_channel_that_is_always_an_agent_s_is_found_and_teaches_their_voices(sampled):
    index = stereo(sampled, [(100 + n, 10 + n % 3) for n in range(30)] + [(0, 13), (0, 13)])
    index.add_calls(sampled.write(Path("mono.wav"), 11, 0))
    assert learning.recall(index.directory).signs.channel == 1
    assert [[link.file for link in sorted(own, key=lambda x: x.file)] for own in callers(index)] == [
        ["mono.wav", "stereo30.wav", "stereo31.wav"]
    ]
    assert index.add_person("zero", "mono.wav").status == "ok"
    index.add_calls("two", agent_channel="none")
    assert len(callers(index)) == 5


@pytest.mark.parametrize(
    "pairs",
    [[(0, 100 + n) for n in range(30)], [(10 + n % 3, 100 + n)[:: -1 if n % 5 == 0 else 1] for n in range(40)]],
    ids=["one person's own line", "agents who sometimes have the other channel"],
)
def test_no_other_channel_is_taken_for_the_agents(sampled, pairs):
    assert learning.recall(stereo(sampled, pairs).directory).signs.channel is None


def test_an_agent_with_one_customer_is_not_told_from_them(centre, sampled):
    for number in range(4):
        sampled.write(Path(f"private/p{number}.wav"), 13, 70)
    Path("private.csv").write_text("file,agent\n" + "".join(f"p{n},A13\n" for n in range(4)))
    centre.add_calls("private", "private.csv")
    assert sum(own[0].file.startswith("p") for own in callers(centre)) == 2


def test_the_column_may_have_any_heading(centre):
    Path("log.csv").write_text(Path("centre.csv").read_text().replace("agent,account", "Taken by,Customer"))
    with Index("other", "system") as index:
        index.add_calls("centre", "log.csv")
        assert len(callers(index)) == 11 and len(callers(index, agent_column="taken_by")) == 8
        index.add_calls("centre", "log.csv", agent_column="Taken by", account_column="Customer")
        assert len(callers(index)) == 8 and callers(index)[0][0].accounts == 3
        with pytest.raises(InputError, match="no column 'staff', only date, Taken by, Customer"):
            index.link(agent_column="staff")


def test_what_is_kept_at_hand_gives_the_answers_of_learning_afresh(centre):
    centre.add_person("thief", "thief1.wav")
    assert len(centre.directory.learnt.names()) == 3
    kept = centre.search(), centre.link()
    centre.directory.learnt.clear()
    assert (centre.search(), centre.link()) == kept


def test_a_frequent_caller_does_not_fill_in_for_an_agent_who_was_not_recognised(centre, sampled):
    """The agent of the last three calls sounds different each time."""
    for number in range(20):
        sampled.write(Path(f"more/m{number:02}.wav"), *((13, 400 + number) if number < 17 else (500 + number, 70)))
    Path("more.csv").write_text("file,agent\n" + "".join(f"m{n:02},A13\n" for n in range(20)))
    centre.add_calls("more", "more.csv")
    assert [len(voice) for voice in learning.recall(centre.directory).staff["A13"]] == [17]


def add(sampled, log, **calls):
    """Write more calls, and return what `add_calls` takes. Each has its speakers, and its cells of the `log`."""
    for name, (speakers, _) in calls.items():
        sampled.write(Path(f"extra/{name.replace('_', '-')}.wav"), *speakers)
    rows = "".join(f"{name.replace('_', '-')},{cells}\n" for name, (_, cells) in calls.items() if cells)
    Path("extra.csv").write_text(f"file,{log}\n{rows}")
    return {"folder": "extra", "metadata": "extra.csv"}


def test_a_new_agent_vouches_for_nobody_and_is_named_as_not_yet_known(centre, sampled):
    calls = {f"n{n}": ((13, 70 + n), f"2027-01-0{n + 1},A13,NEW") for n in range(2)}
    centre.add_calls(**add(sampled, "date,agent,account", **calls))
    assert {x.file: x.decision for x in centre.check_accounts() if x.account == "NEW"} == {
        "n0.wav": "first",
        "n1.wav": "different",
    }
    assert "Agents whose voices are not yet known: A13" in listing.summary(centre.directory)


def test_a_call_whose_caller_may_be_an_agent_does_not_list_the_other_voice(centre, sampled):
    centre.add_calls(**add(sampled, "agent", off=((13, 10), "A13")))
    with pytest.raises(InputError, match="has 2 voices"):
        centre.add_person("caller", "off.wav")


def test_a_listed_person_is_found_on_the_agents_channel(sampled):
    index = stereo(sampled, [(10 + n % 3, 100 + n) for n in range(30)] + [(10, 0), (0, 11), (0, 13)])
    index.add_person("zero", "stereo30.wav")
    assert matched(index.search(), "zero") == ["stereo30.wav", "stereo31.wav", "stereo32.wav"]


def test_a_voice_that_opens_calls_and_is_not_heard_again_is_a_machine(centre, sampled, monkeypatch):
    def with_prompt(name, path, call=sampled.call):
        prompt, *others = (found := call(name, path)).sides
        return replace(found, sides=[replace(prompt, turns=prompt.turns[:1]), *others])

    monkeypatch.setattr(sampled, "call", with_prompt)
    calls = {f"p{n}": ((80, 10 + n % 3, 70 + n), f"A{10 + n % 3},P{n // 2}") for n in range(4)}
    centre.add_calls(**add(sampled, "agent,account", **calls))
    assert {link.agent for link in centre.link() if link.file == "p0.wav"} == {"machine 1", "A10"}
    assert "same" not in {row.decision for row in centre.check_accounts() if row.account.startswith("P")}


@pytest.mark.parametrize("column", ["linkedid", "Ticket"])
def test_the_parts_of_a_call_count_once(centre, sampled, column):
    calls = {f"part{n}": ((10, 70), "A10,AC21,7.1") for n in range(4)}
    options = add(sampled, f"agent,account,{column}", **calls)
    centre.add_calls(**options, call_column="ticket" * (column == "Ticket"))
    rows = centre.check_accounts("out")
    assert {(x.file[:3], x.decision) for x in rows if x.account == "AC21"} == {("own", "same"), ("par", "different")}
    assert rows.headline.startswith("2 of 54 calls") and not [
        x for own in callers(centre) for x in own if "part" in x.file
    ]


def test_one_row_describes_both_legs_which_are_judged_and_forgotten_together(centre, sampled):
    add(sampled, "agent,account", c1_in=((21,), ""), c1_out=((13,), ""))
    Path("extra.csv").write_text("file,agent,account\nc1,A13,AC21\n")
    centre.add_calls("extra", "extra.csv")
    assert [row.decision for row in centre.check_accounts() if row.account == "AC21"] == ["same"] * 5
    assert centre.forget(where="account=AC21").files == 5


def test_agents_are_learnt_from_calls_that_are_all_in_legs(sampled):
    calls = {
        f"c{n}_{leg}": ((who,), f"A{n % 3}") for n in range(15) for leg, who in (("in", 100 + n), ("out", 10 + n % 3))
    }
    with Index("legs", "system") as index:
        index.add_calls(**add(sampled, "agent", **calls))
        assert sorted(learning.recall(index.directory).staff) == ["A0", "A1", "A2"]


def test_an_id_that_a_spreadsheet_rounded_joins_no_calls(centre, sampled):
    calls = {f"r{n}": ((10, caller), "A10,AC21,1.79802E+09") for n, caller in enumerate((21, 70))}
    centre.add_calls(**add(sampled, "agent,account,linkedid", **calls))
    assert [row.decision for row in centre.check_accounts() if row.file[0] == "r"] == ["different", "same"]


def test_a_time_at_which_the_agent_talks_over_the_caller_means_the_caller(centre, sampled, monkeypatch):
    def overlapping(name, path, plain=sampled.call):
        (call := plain(name, path)).sides[0].turns.append(Turn(5.5, 9.5, "0"))
        return call

    monkeypatch.setattr(sampled, "call", overlapping)
    sampled.write(Path("centre/over.wav"), 10, 21), centre.add_calls("centre")
    centre.add_person("A", "over.wav", at=6)
    assert {x.file for x in centre.search() if x.decision == "yes"} == {
        "over.wav",
        *(f"own21-{n}.wav" for n in range(3)),
    }
