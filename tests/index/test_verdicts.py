"""Marks from every page, in a real browser, and what every later question makes of them."""

import shlex
from pathlib import Path

import pytest
from helpers.archive import everything_in, matched, read_csv

from twowire.api import Index, InputError


class Analyst:
    """Opens reports, and saves downloads as Chromium names them."""

    def __init__(self, tab):
        self.tab = tab

    def mark(self, folder, file, key, subject=""):
        self.tab.goto(Path(folder, "report.html").resolve().as_uri())
        self.tab.select_option("[name=view]", "")
        self.tab.locator("tbody tr", has_text=file).filter(has_text=subject).first.click()
        self.tab.keyboard.press(key)
        return self

    def save(self):
        with self.tab.expect_download() as download:
            self.tab.click("#save")
        first = Path("Downloads", download.value.suggested_filename)
        number = len(list(Path("Downloads").glob(f"{first.stem}*")))
        download.value.save_as(path := first.with_stem(f"{first.stem} ({number})") if number else first)
        return path


@pytest.fixture
def analyst(page):
    with page.context.browser.new_context() as context:
        problems = []
        context.on("weberror", lambda error: problems.append(error.error))
        yield Analyst(context.new_page())
    assert not problems


def decisions(index, account):
    return {row.file: row.decision for row in index.check_accounts() if row.account == account}


def voice_of(index, file):
    rows = [row for row in index.link() if not row.agent]
    return sorted(row.file for row in rows if row.voice in [each.voice for each in rows if each.file == file])


def hand_in(index, text):
    Path("marks.csv").write_text(text)
    return index.mark("marks.csv")


@pytest.mark.parametrize("order", [[0], [1, 0], [0, 1]])
def test_the_latest_mark_wins_in_any_order_of_downloads(centre, analyst, order):
    centre.add_person("thief", "thief0.wav"), centre.search("out")
    files = [analyst.mark("out", "thief1.wav", key).save() for key in "cr"]
    assert files[1].name == "marks-out (1).csv"
    for number in order:
        centre.mark(files[number].rename("moved.csv") if len(order) > 1 else files[number])
    assert [row.note for row in centre.search("out") if row.file == "thief1.wav"] == ["rejected"]
    analyst.tab.reload()
    assert "Rejected in the index" in analyst.tab.inner_text("tbody") and analyst.tab.is_disabled("#save")


def test_another_index_s_download_of_the_same_name_is_not_read(centre, analyst):
    with Index("second", "system") as second:
        second.add_calls("centre", "centre.csv")
        for index, folder, key in (centre, "a/out", "c"), (second, "b/out", "r"):
            index.add_person("thief", "thief0.wav"), index.search(folder)
            analyst.mark(folder, "thief1.wav", key).save()
    assert centre.mark("Downloads/marks-out.csv") == 1 == centre.people()[0].confirmed


def test_a_confirmed_holder_is_usual_too_and_a_rejected_one_is_nobody_s_match(centre, analyst):
    centre.add_person("own21", "own21-0.wav"), centre.check_accounts("out")
    analyst.mark("out", "thief0.wav", "c").mark("out", "own21-2.wav", "r")
    assert centre.mark(analyst.save()) == 2
    assert set(decisions(centre, "AC20").values()) == {"same"}
    assert decisions(centre, "AC21") == {"own21-0.wav": "same", "own21-1.wav": "same", "own21-2.wav": "different"}
    assert centre.check_call("centre/thief1.wav", "AC20")[0].decision == "same"
    assert voice_of(centre, "own21-0.wav") == ["own21-0.wav", "own21-1.wav"] and not voice_of(centre, "own21-2.wav")
    assert [(x.action, x.account) for x in centre.history()[1:]] == [("confirmed", "AC20"), ("rejected", "AC21")]
    centre.forget(where="account=AC21", listed="forget")
    assert b"AC21" not in everything_in(Path("index")) + everything_in(Path("out"))


def test_the_true_holder_takes_over_from_an_impostor_who_rang_more_often(centre):
    hand_in(centre, "account,file,mark\nAC20,thief0.wav,confirmed\nAC20,own20-0.wav,rejected\n")
    assert decisions(centre, "AC20") == {"thief0.wav": "same"} | {f"own20-{n}.wav": "different" for n in range(3)}
    hand_in(centre, "account,file,mark\nAC20,thief0.wav,clear\nAC20,own20-0.wav,clear\n")
    assert decisions(centre, "AC20")["thief0.wav"] == "different"
    with pytest.raises(InputError, match=r"line 2: the call log does not give thief1\.wav the account 'AC20'"):
        hand_in(centre, "account,file,mark\nAC20,thief1.wav,confirmed\n")


def test_a_voice_is_corrected_and_listed_from_its_page_and_only_once(centre, analyst):
    centre.link("out")
    tab = analyst.mark("out", "thief2.wav", "r", "Voice").mark("out", "thief0.wav", "Escape", "Voice").tab
    tab.get_by_label("Name for this voice").fill("=Thief; +1")
    tab.keyboard.press("Enter")
    assert "Thief" not in tab.evaluate("JSON.stringify(localStorage)")
    sheet = analyst.save()
    assert centre.mark(sheet) == 2
    assert matched(centre.search(), "=Thief; +1") == voice_of(centre, "thief0.wav") == ["thief0.wav", "thief1.wav"]
    assert [x.note for x in centre.search() if x.file == "thief2.wav"] == ["rejected by other marks"]
    assert {row.file for row in centre.check_accounts() if row.listed} == {"thief0.wav", "thief1.wav"}
    centre.link("out"), tab.reload(), tab.select_option("[name=view]", "Taken out")
    assert "Not this voice in the index" in tab.inner_text("tbody")
    centre.forget(people="=Thief; +1"), centre.mark(sheet)
    assert not centre.people()


def test_marks_on_a_person_reach_links_and_accounts(centre):
    centre.add_person("own22", "own22-0.wav"), centre.add_person("own20", "own20-0.wav")
    centre.mark([("own22", "own22-1.wav", False), ("own20", "thief0.wav", True)], force=True)
    assert voice_of(centre, "own22-0.wav") == ["own22-0.wav", "own22-2.wav"]
    assert decisions(centre, "AC22") == {"own22-0.wav": "same", "own22-1.wav": "different", "own22-2.wav": "same"}
    assert {"own20-0.wav", "thief0.wav"} < set(voice_of(centre, "own20-1.wav"))


def test_a_column_added_to_the_sheet_of_voices_marks_them(centre):
    centre.link("out")
    header, *lines = Path("out/voices.csv").read_text().splitlines()
    hand_in(centre, "\n".join([f"{header},mark", *(f"{x},{'no' * ('own23-1' in x)}" for x in lines)]))
    assert voice_of(centre, "own23-0.wav") == ["own23-0.wav", "own23-2.wav"]
    centre.forget(calls="own23-1.wav")
    assert not centre.directory.verdicts.of()


def test_the_command_of_a_voice_means_it_after_linking_again_and_counts_are_the_sheet_s(centre, analyst, sampled):
    centre.link("out")
    tab = analyst.mark("out", "thief1.wav", "Escape", "Voice").tab
    _, _, voice, _, _, sheet = shlex.split(tab.text_content("#more code"))
    agent = read_csv("out/agent_voices.csv")[0]
    analyst.mark("out", agent["file"], "Escape", "Agent")
    assert tab.inner_text("#verdict h2").endswith(f": {agent['calls']} calls on {agent['accounts']} accounts")
    for n in range(5):
        sampled.write(Path(f"more/m{n}.wav"), 10, 500)
    Path("more.csv").write_text("file,account\n" + "".join(f"m{n},N{n}\n" for n in range(5)))
    centre.add_calls("more", "more.csv")
    assert centre.link("out")[0].file.startswith("m")
    centre.add_person("thief", sheet, voice=voice)
    assert matched(centre.search(), "thief") == ["thief0.wav", "thief1.wav", "thief2.wav"]
