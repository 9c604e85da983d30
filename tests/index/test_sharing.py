"""What a search's page says, and the page that is shared."""

import html
import json
import re
import shlex
from pathlib import Path

import numpy as np
import pytest

from twowire.api import Index, InputError
from twowire.reports.playback import Recording


def page_data(folder):
    return json.loads(re.search(r'id="data">(.*?)</script>', Path(folder, "report.html").read_text("utf-8"))[1])


def test_known_calls_are_not_counted_or_ranked_as_hits(centre):
    centre.add_person("thief", ["thief0.wav", "thief1.wav"])
    centre.search("out")
    data = page_data("out")
    assert "<h1>1 match in 53 files.</h1>" in Path("out/report.html").read_text("utf-8")
    assert [row["decision"] for row in data["rows"][:4]] == ["yes", "known", "known", "no"]
    [person] = data["subjects"]
    assert sum(count for _, count in person["strangers"]) == 50
    assert sorted(person["own"]) == pytest.approx(sorted(row["score"] for row in data["rows"][1:3]), abs=1)


def test_the_page_s_commands_can_be_pasted_whatever_the_paths(sampled):
    with Index("my index's", "system") as index:
        index.add_calls("calls"), index.add_person("A $b", "known")
        index.search("-today's hits"), index.link("some links")
    keep = html.unescape(re.search(r'id="keep">(.*?)<', Path("-today's hits/report.html").read_text("utf-8"))[1])
    assert shlex.split(keep) == ["steps/mark.sh", "my index's", "~/Downloads/marks-today-s-hits.csv"]
    assert shlex.split(page_data("-today's hits")["subjects"][0]["command"])[1:3] == ["my index's", "A $b"]
    assert shlex.split(page_data("some links")["subjects"][0]["command"])[-1] == "some links/voices.csv"


def test_a_shared_page_has_the_two_voices_and_nothing_about_anybody_else(centre, monkeypatch, page, tmp_path):
    taken = []

    def take(samples, start, stop):
        taken.append((start / 8000, stop / 8000))
        return samples[start:stop]

    monkeypatch.setattr(Recording, "read", lambda _: 9000 * np.sin(np.arange(480000, dtype=np.float32)))
    monkeypatch.setattr("twowire.reports.playback.take", take)
    centre.add_person("<b>thief", "thief0.wav"), centre.add_person("twice", "twice0.wav")
    centre.mark([("<b>thief", "thief2.wav", True)])
    assert centre.share_hits("<b>thief", "hit.html", columns="date") == 1 and set(taken) == {(5, 9), (35, 39)}
    text = re.sub('base64,[^"]*', "", Path("hit.html").read_text("utf-8"))
    assert (
        not re.search(rf"twice|thief1|AC2|X2|A1\d|{tmp_path}|<script", text)
        and not Path("hit.html").stat().st_mode & 0o77
    )
    page.goto(Path("hit.html").resolve().as_uri())
    assert (
        page.inner_text("h1") == "Is this <b>thief?"
        and page.inner_text(".facts") == "Call thief2.wav · date: 2026-12-02"
    )
    assert page.inner_text("h2") == "An analyst has confirmed this match" and "same person is over 99%" in text
    assert page.locator("h3").last.inner_text() == "The known voice, in thief0.wav"
    page.click("h1")
    assert [x.evaluate("async x => (await x.play(), Math.round(x.duration))") for x in page.locator("audio").all()] == [
        8,
        8,
    ]
    assert [Path(name).name for name, _ in centre.forget(where="account=X2").unreached] == ["hit.html"]
    assert not Path("hit.html").exists()


def test_the_known_voice_can_be_chosen_and_another_voice_on_an_account_shared(centre, monkeypatch):
    def shared(*words, **known):
        centre.share_hits(words[0], "hit.html", words[1:], **known)
        text = Path("hit.html").read_text("utf-8")
        return re.findall("<title>(.*)<|<h2>(.*)<|<bdi>(\\S*wav)<", text), text.count("<audio")

    monkeypatch.setattr(Recording, "read", lambda _: np.zeros(480000, np.float32))
    centre.add_person("thief", ["thief0.wav", "thief1.wav"]), centre.mark([("thief", "thief2.wav", False)])
    for known in "thief0.wav", "thief1.wav":
        assert ["".join(each) for each in shared("thief", "thief2.wav", known=known)[0]] == [
            "Is this thief?", "An analyst has rejected this match", "thief2.wav", known
        ]  # fmt: skip
    assert shared("thief", "thief2.wav", known="none")[1] == 1
    with pytest.raises(InputError, match="--known must be none, or another recording of thief: thief0"):
        shared("thief", "thief2.wav", known="once0.wav")
    assert ["".join(each) for each in shared("account=AC20", known="own20-1.wav")[0]] == [
        "Is this the holder of AC20?", "Unlikely to be the same person: 2%", "thief0.wav", "own20-1.wav"
    ]  # fmt: skip


@pytest.mark.parametrize(
    "words, message",
    [
        (("nobody", "a.html", "thief1.wav"), "not among the people"),
        (("thief", "thief1.wav"), "must end in .html"),
        (("thief", "a.html"), "name from 1 to 100 calls"),
        (("thief", "a.html", "thief0.wav"), "known from this call alone"),
        (("thief", "mine.html", "thief1.wav"), "would be overwritten"),
        (("thief", "a.html", "thief1.wav"), "its audio has been moved"),
    ],
)
def test_what_cannot_be_shared_is_refused(centre, words, message):
    centre.add_person("thief", "thief0.wav")
    Path("mine.html").write_text("my page")
    with pytest.raises(InputError, match=message):
        centre.share_hits(*words)
    assert Path("mine.html").read_text() == "my page" and not Path("a.html").exists()
