from collections import Counter

import numpy as np
import pytest

from local.multi_env import results
from twowire.errors import InputError
from twowire.simulation.cafeteria import record
from twowire.simulation.multi_env import Design, draw_takes

CHAPTERS = {f"s{n}": {"a": 200.0, "b": 30.0} if n < 90 else {"a": 12.0} for n in range(290)}


@pytest.mark.parametrize("same_chapter", [True, False])
def test_a_draw_follows_the_paper(same_chapter):
    plan = draw_takes(CHAPTERS, Design(same_chapter=same_chapter), np.random.default_rng(0))
    enrolled = {take.speaker: take for take in plan.enrolments}
    assert len(enrolled) == 222
    assert Counter(claim.condition for claim in plan.claims) == {"matched": 199, "mismatched": 214, "impostor": 382}
    assert {claim.claimed for claim in plan.claims} == {take.speaker for take in plan.enrolments[:28]}
    assert set(Counter(take.microphone for take in plan.enrolments[:125]).values()) == {15, 16}
    for take, claimed, condition in plan.claims:
        if condition == "impostor":
            assert take.speaker not in enrolled
        else:
            assert take.speaker == claimed and (take.chapter == enrolled[claimed].chapter) == same_chapter
            assert (take.microphone == enrolled[claimed].microphone) == (condition == "matched")
    takes = plan.enrolments + [claim.take for claim in plan.claims]
    assert not {take.speaker for take in plan.babble} & {take.speaker for take in takes}
    seconds = [(t.speaker, t.chapter, t.start + second) for t in takes for second in range(t.seconds)]
    assert len(seconds) == len(set(seconds))
    assert all(second < CHAPTERS[speaker][chapter] for speaker, chapter, second in seconds)


def test_a_small_corpus_is_refused():
    with pytest.raises(InputError, match="has 22 of the 194 other enrolled speakers"):
        draw_takes(dict([*CHAPTERS.items()][:90]), Design(), np.random.default_rng(0))


def test_babble_lies_the_stated_decibels_below_the_speech():
    speech, voice = (np.sin(2 * np.pi * hertz * np.arange(8000) / 8000) for hertz in (500, 1000))
    spectrum = np.abs(np.fft.rfft(record(speech, [7 * voice[:800]], np.ones(1), 18, np.random.default_rng(0))))
    assert 20 * np.log10(spectrum[500] / spectrum[1000]) == pytest.approx(18, abs=0.01)


def test_verdicts_follow_the_intervals():
    worse = np.array([10.0, 12, 8, 11, 9])
    assert results.margin(worse) == pytest.approx(2.776 * np.sqrt(2.5 / 5), abs=1e-3)
    assert results.compare(0.4 * worse, worse, 0.5) == ("ratio 0.40 ± 0.00", "yes")
    assert results.compare(0.6 * worse, worse, 0.5)[1] == "no"
    assert results.compare(0.48 * worse[::-1], worse, 0.5)[1] == "on average, but not clearly"
    assert results.compare(0 * worse, 0 * worse, 0.5)[1] == "not measurable"
    verdicts = [results.change(worse, after)[1] for after in (worse - 1, worse + 1, worse[::-1] - 0.1)]
    assert verdicts == ["yes", "no: worse", "no clear gain"]
