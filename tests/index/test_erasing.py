"""A customer asks to be deleted."""

import shutil
from pathlib import Path

import pytest
from helpers.archive import everything_in, read_csv

from twowire.api import InputError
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
    assert all(read_csv(path) == [x for x in rows if x["account"] != "AC21"] for path, rows in sheets.items())
    assert len([*Path("out").rglob("*.wav")]) == 3 * 50 and centre.forget(where=" Account = AC21").files == 0


def test_results_that_cannot_be_reached_are_named_and_an_analyst_s_notes_stay(centre, results):
    shutil.move("out/links", "elsewhere")
    Path("out/accounts/accounts.csv").write_text("file;account\nown21-0.wav;AC21\n")
    Path("out/search/matches.csv").write_text('my note,file\n"two\nlines",once1.wav\nrang back,own21-0.wav\n')
    found = centre.forget(where="account=AC21")
    assert [Path(name).name for name, _ in found.unreached] == ["accounts.csv", "links"]
    assert read_csv("out/search/matches.csv") == [{"my note": "two\nlines", "file": "once1.wav"}]


def test_results_lose_an_account_whose_calls_were_forgotten_earlier(centre, results):
    assert not centre.forget(calls=OWN).erased and b"AC21" in everything_in(Path("out"))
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
