"""What an index learns from its call log, how it measures itself, and a budget of alerts."""

from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from helpers.archive import read_csv

from twowire.api import Index, InputError
from twowire.index.archive import IndexArchive


@pytest.fixture
def hard(sampled, monkeypatch):
    """Forty callers ring three times each, on four days. Their voices vary so much that many calls are missed."""
    exact = sampled.vectors

    def vectors(path):
        return exact(path) + np.random.default_rng(list(path.read_bytes())).normal(0, 1.15, (2, 128)).astype("f4")

    monkeypatch.setattr(sampled, "vectors", vectors)
    rows = ["file,date,agent,account,site"]
    for n in range(120):
        sampled.write(Path(f"hard/c{n:03}.wav"), 10 + n % 3, 100 + n % 40)
        rows.append(
            f"c{n:03},2026-12-0{1 + n // 30},A{n % 3},AC{n % 40},{'=north' if n % 2 else 'south' if n else 'rare'}"
        )
    Path("hard.csv").write_text("\n".join(rows))
    with Index("index", "system") as index:
        index.add_calls("hard", "hard.csv")
        yield index


def list_everyone(index, number=40):
    for n in range(number):
        index.add_person(f"P{n}", f"c{n:03}.wav", at=6)


def test_the_log_rescales_every_score_alike_and_the_page_says_so(hard):
    list_everyone(hard, 2)
    scale, with_log = IndexArchive(hard.directory).scale, hard.search("out")
    assert "corrected by 40 accounts with several calls" in Path("out/report.html").read_text("utf-8")
    Path("none.csv").write_text("file,account\n" + "".join(f"c{n:03},\n" for n in range(120)))
    hard.add_calls("hard", "none.csv")
    without = hard.search("out")
    assert scale.slope != 1 and [row.score for row in with_log] == pytest.approx(
        scale(np.array([row.score for row in without])), abs=1e-4
    )
    assert "not on accounts or marks" in Path("out/report.html").read_text("utf-8")


def test_the_evaluation_agrees_with_a_real_search_and_breaks_it_down(hard):
    figures = hard.evaluate("out", "Site")
    list_everyone(hard)
    trials = [
        (x, int(x.file[1:4]) % 40 == int(x.person[1:])) for x in hard.search() if not x.note.startswith("a known")
    ]
    true = {
        "found": np.mean([row.decision == "yes" for row, is_target in trials if is_target]),
        "right": np.mean([is_target for row, is_target in trials if row.decision == "yes"]),
    }
    assert 0.2 < true["found"] < 0.95
    for each in (x for x in figures if x.figure in true and x.threshold == "yes" and not x.column):
        assert each.low <= true.pop(each.figure) <= each.high and each.high - each.low < 0.45
    assert not true and {row["value"] for row in read_csv("out/evaluation.csv")} == {"", "'=north", "south"}
    page = Path("out/evaluation.html").read_text("utf-8")
    assert (
        page.count("<img") == 2
        and "Not shown: 1 value" in page
        and figures.headline.replace("`", "") in page.replace("&#39;", "'")
    )
    [alerts] = (x for x in hard.evaluate() if (x.figure, x.threshold) == ("alerts a day from the list", "yes"))
    assert alerts.estimate == sum(row.decision == "yes" for row, _ in trials) / 4


def test_too_few_labels_are_said_to_be_so(centre):
    figures = centre.evaluate("out")
    assert figures.headline.startswith("There are too few labels") and "the index has 7" in figures.headline
    assert {each.figure for each in figures} == {"alerts a day from account checks"}


def test_a_budget_keeps_each_day_s_likeliest_and_counts_the_cost(hard):
    list_everyone(hard, 20)
    everything, rows = hard.search("all"), hard.search("out", alerts_per_day=2)
    alerts = [row for row in everything if row.alert]
    matches = sum(row.decision == "yes" for row in alerts)
    assert everything.headline.startswith(f"{matches} matches in 120 files, and {len(alerts) - matches} are unsure")
    kept, deferred = ([x for x in rows if x.alert and (x.decision == "deferred") == is_out] for is_out in (False, True))
    assert Counter(x.metadata["date"] for x in kept) == {
        day: min(n, 2) for day, n in Counter(x.metadata["date"] for x in alerts).items()
    }
    assert all(
        x.probability >= y.probability for x in kept for y in deferred if x.metadata["date"] == y.metadata["date"]
    )
    cost = sum(row.probability for row in deferred)
    assert (
        f"{len(deferred)} more are deferred, beyond 2 a day; that is expected to cost {cost:.1f} true" in rows.headline
    )
    assert hard.search(new=True, alerts_per_day=2) == kept and not hard.search(new=True, alerts_per_day=2)
    assert len(hard.search(new=True)) == len(deferred)
    with pytest.raises(InputError, match="at least 1"):
        hard.search(alerts_per_day=0)


def test_a_marked_alert_has_had_its_share_of_the_day(centre):
    centre.add_person("thief", "thief2.wav")
    first, second = (row for row in centre.search(alerts_per_day=1) if row.alert)
    assert (first.decision, second.decision) == ("yes", "deferred")
    centre.mark([("thief", first.file, True)])
    assert [row.decision for row in centre.search(alerts_per_day=1) if row.file == second.file] == ["deferred"]


def test_a_budget_of_account_alerts(centre, sampled):
    for n in range(3):
        sampled.write(Path(f"more/m{n}.wav"), 10, 500 + n)
    Path("more.csv").write_text(
        "file,date,agent,account\n" + "".join(f"m{n},2026-12-30,A10,AC2{n + 1}\n" for n in range(3))
    )
    centre.add_calls("more", "more.csv")
    rows = centre.check_accounts("out", alerts_per_day=2)
    assert [x.decision for x in rows if x.file.startswith("m")] == ["different", "different", "deferred"]
    assert "1 more is deferred, beyond 2 a day; that is expected to cost 1.0 calls by someone else" in rows.headline
