"""report.html in a real browser."""

from pathlib import Path

import numpy as np
import pytest
import soundfile
from helpers.archive import read_csv
from helpers.waiting import wait_until

from twowire.enrollment.sides import Call, Side
from twowire.evaluation.detection import DecisionOptions
from twowire.index.marks import read_marks
from twowire.io import journal
from twowire.reports.playback import Recording
from twowire.reports.search_report import Report, Shown, Speaking, Subject, write_report
from twowire.reports.sheets import spellings
from twowire.turns import Turn

HOSTILE = '=1 </script><img src=x onerror="window.hit=1"> #é?;=2'
SIDES = [Side("", "", np.empty(0), 8, [Turn(at, at + 4, "") for at in (start, start + 10)]) for start in (0.0, 5.0)]


def recording(path, name, number):
    return Recording(name, path, journal.describe(path), -1, Call(f"{number:032x}", 20.0, SIDES, recorded=[(19, 20)]))


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    """10,000 rows. The first is a GSM file, which no browser plays, and the others' audio is not copied."""
    folder, tone = tmp_path_factory.mktemp("report"), np.sin(np.arange(160000) / 3) / 4
    for name, subtype in ("gsm.wav", "GSM610"), ("pl#in ?.wav", "PCM_16"):
        soundfile.write(folder / name, tone, 8000, subtype)
    calls = [recording(folder / "gsm.wav", HOSTILE, 0)]
    calls += [recording(folder / "pl#in ?.wav", f"call{n}.wav", n) for n in range(1, 5000)]
    subjects = [Subject(name, [(1.0, [Speaking(calls[1], 0)])]) for name in (HOSTILE, "Bo")]
    rows = [
        Shown(
            subject.name,
            Speaking(call, 1),
            9.0 - n,
            "yes" if n < 3 else "no",
            "",
            {HOSTILE: HOSTILE, "agent": f"a{n % 20}"},
        )
        for n, call in enumerate(calls)
        for subject in subjects
    ]
    about = [HOSTILE, "agent"], [(HOSTILE, HOSTILE)], 1, "starter", HOSTILE, DecisionOptions()
    write_report(folder, Report(HOSTILE, "", subjects, rows, len(rows), *about), audio_hours=30 / 3600)
    return folder / "report.html"


@pytest.fixture
def tab(page, report):
    tab, problems = page.context.browser.new_page(), []
    tab.on("pageerror", lambda error: problems.append(error))
    tab.on("request", lambda request: request.url.startswith(("file:", "data:", "blob:")) or problems.append(request))
    tab.goto(report.as_uri())
    yield tab
    tab.close()
    assert not problems


def column(tab, number):
    return tab.locator(f"tbody td:nth-child({number})").all_inner_texts()


def test_text_stays_text_and_only_a_page_of_rows_is_drawn(tab):
    assert tab.inner_text("h1") == tab.inner_text("#call h3") == column(tab, 1)[0] == column(tab, 7)[0] == HOSTILE
    assert tab.inner_text("#unscored li") == f"{HOSTILE}: {HOSTILE}" and not tab.locator("img").count()
    assert tab.inner_text("#range") == "1 to 100 of 10,000 rows" and tab.locator("*").count() < 1500
    tab.click("#next")
    assert tab.inner_text("#call h3") == column(tab, 2)[0] == "call50.wav"


def test_rows_are_filtered_and_sorted(tab):
    tab.select_option("[name=subject]", label="Bo")
    tab.select_option("[name=decision]", "yes")
    assert column(tab, 2) == [HOSTILE, "call1.wav", "call2.wav"] and "Bo" in tab.inner_text("#enrolled h2")
    tab.select_option("[name=decision]", "")
    tab.select_option("[name=column]", label="agent")
    tab.locator("[name=text]").press_sequentially("A1")
    assert set(column(tab, 8)) == {"a1"} and tab.inner_text("#range").endswith("of 250 rows")
    for first in "call1.wav", "call4981.wav":
        tab.click("th:has-text('File') button")
        assert column(tab, 2)[0] == first


@pytest.mark.parametrize("row, place", [(0, "report_audio"), (2, "pl%23in")])
def test_a_call_plays_from_where_its_timeline_is_clicked_and_stops_for_the_enrolled_voice(tab, row, place):
    tab.locator("tbody tr").nth(row).click()
    timeline, whole = tab.locator("#call svg"), tab.locator("#call .whole")
    whole.evaluate("audio => { audio.onplaying = () => { audio.began = audio.currentTime; }; }")
    timeline.click(position={"x": 0.6 * timeline.bounding_box()["width"], "y": 5})
    wait_until(lambda: whole.evaluate("audio => audio.began !== undefined"))
    start = whole.evaluate("audio => audio.began")
    assert start == pytest.approx(12, abs=1) and place in whole.get_attribute("src")
    assert whole.evaluate("audio => audio.duration") == pytest.approx(20, abs=0.1)
    tab.keyboard.press("e")
    tab.locator("#enrolled .clip").evaluate("audio => audio.play()")
    assert whole.evaluate("audio => audio.paused")


def test_marks_from_the_keyboard_are_saved_as_mark_sh_reads_them(tab, tmp_path):
    for key in "c", "r", "c", "ArrowUp", "u":
        tab.keyboard.press(key)
    assert column(tab, 6)[:4] == ["confirmed", "rejected", "", ""]
    with tab.expect_download() as download:
        tab.keyboard.press("s")
    marks = list(read_marks(Path(download.value.path())))
    assert [(mark.confirmed, mark.at) for mark in marks] == [(True, 7), (False, 7), (None, 7)]
    assert HOSTILE in spellings(marks[0].person) and HOSTILE in spellings(marks[0].file) and marks[1].person == "Bo"
    assert not [cell for row in read_csv(download.value.path()) for cell in row.values() if cell.startswith("=")]
