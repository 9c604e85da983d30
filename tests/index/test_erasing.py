"""A customer asks to be deleted."""

import shutil
from pathlib import Path

import pytest
from helpers.archive import everything_in, read_csv

from twowire.api import Index, InputError
from twowire.index.calls.shards import read_calls
from twowire.reports.playback import FOLDER

OWN = [f"own21-{n}.wav" for n in range(3)]


@pytest.fixture
def results(centre):
    """Each call has a copy of its audio in each folder."""
    centre.add_person("thief", "thief0.wav")
    centre.search("out/search"), centre.link("out/links"), centre.check_accounts("out/accounts")
    for folder in Path("out").iterdir():
        (folder / FOLDER).mkdir(exist_ok=True)
        for file in centre.directory.files.all():
            (folder / FOLDER / f"{file.key}.wav").write_text(file.name)


def test_nothing_of_an_account_is_left_in_the_index_or_its_results(centre, results):
    stored = centre.directory
    calls = read_calls(stored, [stored.files.named(name).call for name in OWN], "any").values()
    traces = [b"AC21", b"own21", *(side.vector.tobytes() for call in calls for side in call.sides)]
    sheets = {path: read_csv(path) for path in Path("out").rglob("*.csv")}
    before = everything_in(Path("out"))
    planned = centre.forget(where="account=AC21", dry_run=True)
    assert everything_in(Path("out")) == before and all(x in everything_in(Path("index")) for x in traces)

    found = centre.forget(where=" Account = AC21")
    assert [name for name, _ in found.gone] == OWN and found.erased == planned.erased and not found.unreached
    assert not [x for x in traces if x in everything_in(Path("index")) + everything_in(Path("out"))]
    for path, rows in sheets.items():
        if path.name == "agent_voices.csv":  # each agent had one of the calls
            rows = [x | {name: str(int(x[name]) - 1) for name in ("calls", "accounts")} for x in rows]
        assert read_csv(path) == [x for x in rows if x["account"] != "AC21"]
    assert len([*Path("out").rglob("*.wav")]) == 3 * 50 and centre.forget(where=" Account = AC21").files == 0


def test_results_that_cannot_be_reached_are_named_and_an_analyst_s_notes_stay(centre, results):
    shutil.move("out/links", "elsewhere")
    Path("out/accounts/accounts.csv").write_text("file;account\nown21-0.wav;AC21\n")
    Path("out/search/matches.csv").write_text('my note,file\n"two\nlines",once1.wav\nrang back,own21-0.wav\n')
    found = centre.forget(where="account=AC21")
    assert [Path(name).name for name, _ in found.unreached] == ["accounts.csv", "links"]
    assert read_csv("out/search/matches.csv") == [{"my note": "two\nlines", "file": "once1.wav"}]


def test_results_lose_an_account_whose_calls_were_forgotten_earlier(centre, results):
    assert not centre.forget(calls=OWN, results=False).erased and b"AC21" in everything_in(Path("out"))
    centre.forget(where="account=AC21")
    assert b"AC21" not in everything_in(Path("out")) and b"own21" not in everything_in(Path("out"))


@pytest.mark.parametrize(
    "where, message",
    [("account=AC2", "no call in"), ("acount=AC21", "no column 'acount'"), ("account=", "expected a column")],
)
def test_a_mistyped_condition_forgets_nothing(centre, where, message):
    with pytest.raises(InputError, match=message):
        centre.forget(where=where)
    assert len(centre.files()) == 53


def test_a_step_can_write_again_where_rows_were_erased(centre, run, tmp_path):
    run("steps/check_accounts.sh", "index", "out", cwd=tmp_path)
    assert "accounts.csv: 3 rows" in run("steps/forget.sh", "index", "--where", "account=AC21", cwd=tmp_path).stdout
    assert "of 50 calls" in run("steps/check_accounts.sh", "index", "out", cwd=tmp_path).stderr


def test_an_account_is_forgotten_in_capitals_or_not(centre, sampled):
    Path("day.csv").write_text("file,account\nnew,ac21\n")
    centre.add_calls(sampled.write(Path("new.wav"), 10, 21), "day.csv")
    assert centre.forget(where="account=AC21").files == 4


def test_rows_go_by_their_audio_and_not_by_their_name(index, sampled):
    index.add_person("one", sampled.write(Path("other/c10.wav"), 1), summed=False)
    index.search("out")
    Path("calls/c11.wav").rename("calls/renamed.wav")
    sampled.write(Path("calls/c11.wav"), 9, 500)
    index.add_calls("calls")
    index.search("later")
    index.forget(calls=["other/c10.wav", "renamed.wav"], listed="forget")
    earlier, later = ({row["file"] for row in read_csv(f"{name}/matches.csv")} for name in ("out", "later"))
    assert "c10.wav" in earlier & later and "c11.wav" in later - earlier and "renamed.wav" not in later


def test_a_copy_of_an_index_leaves_the_original_s_results_alone_but_a_moved_one_does_not(centre, results):
    before = everything_in(Path("out"))
    with Index(shutil.copytree("index", "copy")) as copy:
        assert len(copy.forget(where="account=AC21").unreached) == 3 and everything_in(Path("out")) == before
    with Index(shutil.move("index", "moved")) as moved:
        assert not moved.forget(where="account=AC21").unreached and b"AC21" not in everything_in(Path("out"))


def test_a_person_leaves_every_result(centre, sampled):
    (
        centre.add_person("Mr Fraud", sampled.write(Path("mail.wav"), 0), summed=False),
        centre.add_person("B", "twice0.wav"),
    )
    centre.search("out/search"), centre.link("out/links"), centre.check_accounts("out/accounts")
    centre.forget(people="Mr Fraud")
    assert not [word for word in (b"Mr Fraud", b"mail.wav") if word in everything_in(Path("out"))]
    assert {row["person"] for row in read_csv("out/search/matches.csv")} == {"B"}
    assert "<h1>1 match.</h1>" in Path("out/search/report.html").read_text()
    assert "<h1>2 calls had a caller who is on your list." in Path("out/accounts/report.html").read_text()


def test_headlines_and_counts_stay_true(centre, results):
    centre.forget(calls=["thief1.wav", "twice1.wav"])
    counts = {row["file"]: (row["calls"], row["accounts"]) for row in read_csv("out/links/voices.csv")}
    assert (counts["thief2.wav"], counts["twice0.wav"], counts["own20-0.wav"]) == (("2", "2"), ("1", "1"), ("3", "1"))
    assert "<h1>7 callers rang more than once, 1 of them on" in Path("out/links/report.html").read_text()
    assert "<title>1 match.</title>" in Path("out/search/report.html").read_text()


def test_what_a_killed_search_left_goes_too(centre, results):
    for name in (
        "log/lock",
        "log/tables/vectors.ark",
        ".matches.csv.0123abcd.part",
        "log/search_index.sh.log",
        "log/mine",
    ):
        Path("out/search", name).parent.mkdir(exist_ok=True)
        Path("out/search", name).write_text("" if name in ("log/lock", "log/mine") else "own21-0.wav")
    centre.forget(calls="own21-0.wav")
    assert b"own21-0" not in everything_in(Path("out")) and Path("out/search/log/mine").exists()
