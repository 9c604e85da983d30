"""report.html in a real browser."""

import re
import shutil
from pathlib import Path

import pytest
from helpers import reports
from helpers.archive import read_csv
from helpers.reports import HITS, HOSTILE, hosted, write_search
from helpers.waiting import wait_until

from twowire.index.marks.sheets import read_marks
from twowire.io.sheets.writing import spellings
from twowire.reports.erasing import Gone, erase_from_page
from twowire.reports.review import Report, Shown, Speaking, Subject, write_report


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    return write_search(tmp_path_factory.mktemp("report") / "out")


@pytest.fixture
def tab(page):
    context, problems = page.context.browser.new_context(viewport={"width": 1280, "height": 720}), []
    context.on("weberror", lambda error: problems.append(error.error))
    own = "file:", "data:", "blob:", "http://127.0.0.1"
    context.on("request", lambda request: request.url.startswith(own) or problems.append(request))
    yield context.new_page()
    context.close()
    assert not problems


def visit(tab, folder):
    tab.goto((folder / "report.html").as_uri())


def column(tab, title):
    number = tab.locator("th").all_inner_texts().index(title) + 1
    return tab.locator(f"tbody td:nth-child({number})").all_inner_texts()


def press(tab, *keys):
    for key in keys:
        tab.keyboard.press(key)


def save(tab):
    with tab.expect_download() as download:
        tab.click("#save")
    assert download.value.suggested_filename == "marks-out.csv"
    return Path(download.value.path())


def heard(tab):
    """Wait until something plays, and return the call and the second."""
    playing = "() => !player.audio.paused && player.track !== null && [player.track.call.name, player.position()]"
    return wait_until(lambda: tab.evaluate(playing))


def test_text_stays_text_and_only_a_page_of_rows_is_drawn(tab, tmp_path):
    visit(tab, write_search(tmp_path / "out", 5000))
    assert (
        tab.inner_text("h1")
        == tab.inner_text("#keep")
        == column(tab, "Person")[0]
        == column(tab, HOSTILE)[0]
        == HOSTILE
    )
    assert tab.inner_text("#unscored li") == f"{HOSTILE}: {HOSTILE}" and not tab.locator("img").count()
    assert tab.inner_text("#range") == f"1 to {HITS} of {HITS} rows"
    tab.select_option("[name=view]", "")
    assert tab.inner_text("#range") == "1 to 100 of 10,000 rows" and tab.locator("*").count() < 2000
    tab.click("#next")
    assert column(tab, "File")[0] == "call51.wav" and "call51.wav" in tab.inner_text("#call h3")


def test_the_answer_leads_in_words_and_stays_in_view(tab, report):
    visit(tab, report)
    assert tab.inner_text("#verdict h2") == f"Match Very likely to be {HOSTILE}: 97%"
    assert tab.inner_text("figcaption").startswith("Of 3 calls that did not match, none sounds more like")
    fills = [
        tab.locator(f"td .{x}").first.evaluate("x => getComputedStyle(x).backgroundColor") for x in ("yes", "unsure")
    ]
    assert fills[0] != fills[1]
    places = [tab.locator(f"td.{name}").first.bounding_box() for name in ("subject", "file", "decision")]
    assert tab.locator(".scroll").evaluate("box => (box.scrollLeft = 9999, box.scrollLeft)") > 100
    assert [tab.locator(f"td.{name}").first.bounding_box() for name in ("subject", "file", "decision")] == places
    tab.set_viewport_size({"width": 360, "height": 700})
    assert tab.evaluate("document.documentElement.scrollWidth") == 360


def test_dates_and_amounts_sort_by_value_and_conditions_combine(tab, report):
    visit(tab, report)
    for title, expected in (
        ("date", ["13/12/2024", "02/01/2025", "01/02/2025", ""]),
        ("amount", ["-3.00", "90.50", "1,200.00", "15,000.10", "n/a"]),
    ):
        tab.click(f"th button:text-is('{title}')")
        assert list(dict.fromkeys(column(tab, title))) == expected
    tab.fill("[name=text]", "jose")
    assert column(tab, "agent") == ["José"] * 2
    tab.fill("[name=text]", "")
    for name, test, value in ("agent", "is", "A1"), ("amount", "from", "50"), ("date", "up to", "2025-01-02"):
        tab.click("#add-condition")
        condition = tab.locator(".condition").last
        condition.get_by_label("Column").select_option(name)
        condition.get_by_label("Test").select_option(test)
        condition.get_by_label("Value").fill(value)
    assert column(tab, "File") == [HOSTILE, "call4.wav"]
    tab.reload()
    assert column(tab, "File") == [HOSTILE, "call4.wav"] and tab.locator(".condition").count() == 3


@pytest.mark.parametrize("how", ["disk", "server", "ranges"])
def test_calls_play_from_where_they_are_clicked_in_a_copied_folder(tab, report, tmp_path, how):
    with hosted(shutil.copytree(report, tmp_path / "copy"), how) as address:
        tab.goto(address)
        for part, name, share in ("#call", HOSTILE, 0.6), ("#known", "call0.wav", 0.3):
            timeline = tab.locator(f"{part} .timeline")
            timeline.click(position={"x": share * timeline.bounding_box()["width"], "y": 5})
            assert heard(tab) == [name, pytest.approx(20 * share + 1, abs=1.2)]
        wait_until(lambda: float(timeline.locator("line").get_attribute("x1")) > 6.2)


def test_a_call_that_cannot_be_played_stops_the_last_and_says_why(tab, tmp_path):
    with hosted(write_search(tmp_path / "out", hours=20 / 3600), "server") as address:
        tab.goto(address)
        tab.click("#known .whole")
        assert heard(tab)[0] == "call0.wav"
        tab.click("#call .whole")
        assert "--audio-hours" in tab.locator("#call [role=alert]:visible").inner_text() and tab.evaluate(
            "player.audio.paused"
        )


def test_the_keys_work_after_a_click_on_play(tab, report):
    visit(tab, report)
    tab.click("#call .whole"), heard(tab)
    press(tab, "ArrowRight", "ArrowRight")
    assert 10 <= heard(tab)[1] < 14
    press(tab, "Escape")
    assert tab.evaluate("player.audio.paused")
    press(tab, "e")
    assert heard(tab)[0] == "call0.wav"
    press(tab, "v")
    assert heard(tab) == [HOSTILE, pytest.approx(6.5, abs=1.5)]
    press(tab, "c")
    assert "Confirmed" in column(tab, "Your mark")[0] and tab.evaluate("player.audio.paused")


def test_a_double_click_marks_one_call_and_undo_takes_it_back(tab, report):
    visit(tab, report)
    tab.dblclick("#confirm")
    assert [bool(cell) for cell in column(tab, "Your mark")[:2]] == [True, False]
    assert tab.inner_text("#last span") == f"✓ Confirmed: {HOSTILE} for {HOSTILE}"
    tab.click("#undo")
    assert not any(column(tab, "Your mark")) and HOSTILE in tab.inner_text("#call h3") and tab.is_disabled("#save")


def test_every_save_holds_all_the_marks_through_reloads_and_from_two_tabs(tab, report):
    visit(tab, report)
    press(tab, "c", "r")
    first = list(read_marks(save(tab)))
    assert [(mark.confirmed, mark.at) for mark in first] == [(True, 7), (False, 7)]
    assert HOSTILE in spellings(first[0].subject) and HOSTILE in spellings(first[0].file)
    press(tab, "c")
    tab.reload()
    assert column(tab, "Your mark")[:4] == [
        "✓ Confirmed downloaded",
        "✕ Rejected downloaded",
        "✓ Confirmed not saved",
        "",
    ]
    assert "call4.wav" in tab.inner_text("#call h3") and tab.inner_text("#saved") == "1 of 3 marks not saved yet"
    visit(other := tab.context.new_page(), report)
    press(other, "r", "ArrowUp", "ArrowUp", "ArrowUp", "u")
    wait_until(lambda: tab.inner_text("#saved") == "3 of 4 marks not saved yet")
    sheet = save(tab)
    assert [mark.confirmed for mark in read_marks(sheet)] == [True, None, True, False]
    assert tab.inner_text("#saved") == "4 marks downloaded, for the command below"
    assert not [cell for row in read_csv(sheet) for cell in row.values() if cell.startswith("=")]


def test_marks_outlast_the_browser(page, report, program, tmp_path):
    for keys in "cr", "":
        with page.context.browser.browser_type.launch_persistent_context(
            tmp_path, executable_path=program("chromium")
        ) as context:
            visit(context.pages[0], report)
            press(context.pages[0], *keys)
            assert context.pages[0].inner_text("#saved") == "2 of 2 marks not saved yet"


def test_a_new_search_keeps_unsaved_marks_but_not_for_another_voice(tab, tmp_path):
    visit(tab, write_search(tmp_path / "out", 5))
    press(tab, "c", "c"), save(tab), press(tab, "r")
    visit(tab, write_search(tmp_path / "out", 5, voice="v2@2"))
    assert not any(column(tab, "Your mark"))
    visit(tab, write_search(tmp_path / "out", 5, kept=["confirmed", "rejected"]))
    assert column(tab, "Your mark")[:3] == [
        "✓ Confirmed in the index",
        "✕ Rejected in the index",
        "✕ Rejected not saved",
    ]


def test_a_voice_shows_its_calls_and_accounts_and_how_to_list_it(tab, tmp_path):
    calls = reports.recordings(tmp_path, 6)
    subjects = [
        Subject("voice1", "Voice 1", command="list FILE@TIME", calls=4, accounts=3),
        Subject("voice2", "Voice 2", listed=HOSTILE),
    ]
    rows = [Shown(f"voice{1 + n // 4}", Speaking(call, 0), "caller", 5.0) for n, call in enumerate(calls)]
    write_report(tmp_path, Report("voices", "", "", subjects, rows, 6, reports.about(tmp_path, calls)))
    visit(tab, tmp_path)
    assert (
        tab.inner_text("#verdict h2") == "Voice 1: 4 calls on 3 accounts"
        and tab.text_content("#more code") == "list call0.wav@2"
    )
    tab.locator("tbody tr").last.click()
    assert tab.inner_text(".listed") == f"Already on your list, as {HOSTILE}." and "call4.wav" in tab.inner_text(
        "#known"
    )


def test_a_listed_caller_is_shown_even_with_nothing_to_compare(tab, tmp_path):
    calls = reports.recordings(tmp_path, 1)
    rows = [Shown("X", Speaking(calls[0], 1), "listed", 0, listed="A")]
    write_report(tmp_path, Report("accounts", "", "", [Subject("X", "X")], rows, 1, reports.about(tmp_path, calls)))
    visit(tab, tmp_path)
    assert tab.inner_text("#verdict h2") == "On your list A caller on your list rang about X"
    assert "On your list as A." in tab.inner_text("#verdict")


def test_a_caller_plays_beside_the_usual_voice_until_that_call_is_erased(tab, tmp_path):
    calls = reports.recordings(tmp_path, 4)
    rows = [
        Shown(f"X{n}", Speaking(calls[n], 1), "different", -5.0, 0.05, beside=Speaking(calls[n - 2], 0)) for n in (2, 3)
    ]
    write_report(
        tmp_path,
        Report("accounts", "", "", [Subject(x, x) for x in ("X2", "X3")], rows, 2, reports.about(tmp_path, calls)),
    )
    visit(tab, tmp_path)
    assert tab.inner_text("#verdict h2") == "Different voice Unlikely to be the usual voice of X2: 5%"
    tab.click("#both")
    assert heard(tab)[0] == "call2.wav"
    tab.evaluate("player.audio.currentTime = player.audio.duration - 0.5")
    wait_until(lambda: heard(tab)[0] == "call0.wav")
    erase_from_page(
        tmp_path / "report.html", Gone((), (), {calls[1].digest, calls[2].digest}, (), lambda _: False), dry_run=False
    )
    tab.reload()
    assert column(tab, "Account") == ["X3"] and not tab.locator("#known article").count()


def test_the_browser_keeps_no_names_and_still_saves_a_mark_whose_call_has_left_the_page(tab, tmp_path):
    visit(tab, write_search(tmp_path / "out", 5))
    tab.select_option("[name=subject]", label=HOSTILE)
    tab.fill("[name=text]", "call3")
    press(tab, "Enter", "c")
    assert not re.search("call3|onerror", tab.evaluate("JSON.stringify(localStorage)"))
    visit(tab, write_search(tmp_path / "out", 1))
    assert [(mark.confirmed, mark.audio) for mark in read_marks(save(tab))] == [(True, f"{3:032x}")]


def test_a_downloaded_mark_stays_in_later_files_until_the_index_has_it(tab, tmp_path):
    visit(tab, write_search(tmp_path / "out", 5))
    press(tab, "ArrowDown", "ArrowDown", "r"), save(tab)
    visit(tab, write_search(tmp_path / "out", 1))
    press(tab, "c")
    assert [mark.confirmed for mark in read_marks(save(tab))] == [False, True]


def test_space_plays_the_hit_from_its_start_once_a_clip_is_over(tab, report):
    visit(tab, report)
    for key in "ve":
        press(tab, key), heard(tab)
        tab.evaluate("player.audio.currentTime = player.audio.duration - 0.5")
        wait_until(lambda: tab.evaluate("player.audio.paused"))
    press(tab, "Space")
    assert heard(tab) == [HOSTILE, pytest.approx(0, abs=1.5)]


def test_a_mark_leaves_the_sound_s_figure_as_it_was(tab, tmp_path):
    calls = reports.recordings(tmp_path, 1)
    rows = [Shown("A", Speaking(calls[0], 1), "yes", 2.0, 0.15, mark="confirmed", by_sound="unsure")]
    write_report(tmp_path, Report("search", "", "", [Subject("A", "A")], rows, 1, reports.about(tmp_path, calls)))
    visit(tab, tmp_path)
    assert tab.inner_text("#verdict h2") == "Unsure By sound, unlikely to be A: 15%"
    assert tab.inner_text("#mark") == "✓ Confirmed in the index"


def test_conditions_mean_the_same_in_any_time_zone_and_reach_rows_that_show_hides(page, report):
    steps = [
        ("date", "from", "2025-01-02", {"02/01/2025", "01/02/2025"}),
        ("date", "up to", "2025-01-02", {"02/01/2025"}),
        ("amount", "is", "1200", {"1,200.00"}),
    ]
    for zone in "America/Los_Angeles", "Asia/Tokyo":
        with page.context.browser.new_context(timezone_id=zone) as context:
            visit(tab := context.new_page(), report)
            for number, (name, test, value, cells) in enumerate(steps):
                tab.click("#add-condition")
                condition = tab.locator(".condition").nth(number)
                condition.get_by_label("Column").select_option(name)
                condition.get_by_label("Test").select_option(test)
                condition.get_by_label("Value").fill(value)
                assert set(column(tab, name)) == cells
            assert tab.is_visible("#widened") and set(column(tab, "File")) == {"call20.wav", "call40.wav"}


def test_a_phone_shows_the_verdict_and_the_timeline_before_the_buttons(tab, report):
    visit(tab, report)
    box = tab.locator(".scroll").bounding_box()
    for title in "Score", "account":
        own = tab.locator(f"th:has(button:text-is('{title}'))").bounding_box()
        assert own["x"] + own["width"] <= box["x"] + box["width"]
    tab.set_viewport_size({"width": 360, "height": 700})
    tops = [tab.locator(each).bounding_box()["y"] for each in ("#verdict", "#call .timeline", "#confirm")]
    assert tops == sorted(tops)
