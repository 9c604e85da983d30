"""The analyst's main loop in Firefox, which is driven by Mozilla's own Marionette."""

import pytest
from helpers.reports import hosted, write_search
from helpers.waiting import wait_until

from twowire.index.marks.sheets import read_marks

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def firefox(program, tmp_path_factory):
    from marionette_driver.marionette import Marionette

    folder = tmp_path_factory.mktemp("firefox")
    prefs = {
        "browser.download.folderList": 2,
        "browser.download.dir": str(folder),
        "browser.download.alwaysOpenPanel": False,
    }
    browser = Marionette(bin=program("firefox-esr"), headless=True, port=0, gecko_log=str(folder / "log"), prefs=prefs)
    browser.start_session()
    browser.set_window_rect(width=1280, height=900)
    yield browser, folder
    browser.quit(clean=True, in_app=False)
    browser.cleanup()


@pytest.mark.parametrize("how", ["disk", "server", "ranges"])
def test_listen_confirm_reload_and_save(firefox, tmp_path, how):
    browser, downloads = firefox

    def find(selector):
        return browser.find_element("css selector", selector)

    def press(key):
        browser.actions.sequence("key", "keys").send_keys(key).perform()

    def listen(part):
        find(f"{part} .timeline").click()  # in its middle
        wait_until(lambda: "Stop" in find(f"{part} .whole").text)
        return find("#player").get_property("currentTime")

    with hosted(write_search(tmp_path / "out", 5), how) as address:
        browser.navigate(address)
        assert 9.9 < listen("#known") < 13 and 9.9 < listen("#call") < 13
        press("v")
        wait_until(lambda: "Stop" in find("#call .voice").text)
        press("c")
        mouse = browser.actions.sequence("pointer", "mouse", {"pointerType": "mouse"})
        mouse.pointer_move(0, 0, origin=find("#reject")).click().click().perform()
        browser.refresh()
        assert find("#saved").text == "2 of 2 marks not saved yet" and "call3.wav" in find("#call h3").text
        (sheet := downloads / "marks-out.csv").unlink(missing_ok=True)
        press("s")
        wait_until(lambda: sheet.exists() and sheet.stat().st_size)
    assert [mark.confirmed for mark in read_marks(sheet)] == [True, False]
