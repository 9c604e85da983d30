import shutil
from contextlib import suppress
from pathlib import Path

import pytest
from helpers.archive import everything_in, matched

from twowire.api import Index, InputError
from twowire.index.calls import adding
from twowire.storage.manifest import seal

ZERO = ["c00.wav", "c01.wav", "c02.wav"]
DAMAGE = {
    "deleted": Path.unlink,
    "emptied": lambda path: path.write_bytes(b""),
    "cut": lambda path: path.write_bytes(path.read_bytes()[:-4]),
    "changed": lambda path: path.write_bytes(path.read_bytes()[:-4] + bytes(4)),
}


@pytest.fixture
def used(index):
    """The index, with metadata, marks and a forgotten call."""
    Path("meta.csv").write_text("file,account\nc00.wav,AC1\n")
    index.add_calls("calls", "meta.csv")
    index.add_person("one", "calls/c03.wav", at=6)
    index.mark([("zero", "c00.wav", True), ("zero", "c21.wav", False)])
    index.forget(calls="c30.wav")
    return index


def held(index):
    rows = [(*row[:2], round(row.score, 3), *row[3:-2], row.alert, round(row.probability, 3)) for row in index.search()]
    return rows, index.people(), index.files()


@pytest.mark.parametrize("name", ["any/ivector.ark", "rttm", "reco2side"])
@pytest.mark.parametrize("damage", DAMAGE)
def test_damage_is_named_and_not_scored_and_repair_gives_back_everything(used, name, damage):
    before = held(used)
    for path in Path("index/sides").glob(f"*/{name}"):
        DAMAGE[damage](path)
    for attempt in used.search, lambda: used.forget(calls="c05.wav"):
        with pytest.raises(InputError, match=r"missing or damaged; run steps/repair_index\.sh"):
            attempt()
    assert used.repair().analysed == 42 and held(used) == before
    assert used.add_calls("calls").analysed == 0


def test_lost_fingerprints_and_greetings_cost_no_call_even_without_the_audio(used):
    before = held(used)
    shutil.rmtree("calls")
    for path in Path("index/repeats"), *Path("index/sides").glob("*/fingerprints.ark"):
        path.write_text("x")
    assert used.repair().analysed == 0 and held(used) == before and used.forget(calls="c05.wav").files == 1


def test_what_cannot_be_repaired_waits_for_its_audio(used):
    before = held(used)
    shutil.rmtree("index/sides")
    Path("calls").rename("unmounted")
    assert len(used.repair().problems) == 39
    assert [person[:2] for person in used.people()] == [("one", "unenrolled"), ("zero", "ok")]
    Path("unmounted").rename("calls")
    used.add_calls("calls")
    assert held(used) == before


@pytest.mark.parametrize(
    "content, message", [(b"", "empty, so the index's people"), (b"not a database" * 99, "file is not a database")]
)
def test_a_ruined_catalogue_is_refused_and_no_shard_is_touched(index, content, message):
    Path("index/catalogue.sqlite").write_bytes(content)
    before = everything_in(Path("index"))
    with pytest.raises(InputError, match=rf"catalogue\.sqlite: {message}"):
        Index("index", "system")
    assert everything_in(Path("index")) == before


def test_a_change_of_system_keeps_everything_and_leaves_the_old_index_alone(used):
    Path("other").mkdir()
    Path("other/mfcc.conf").write_text("--num-ceps=9\n")
    seal(Path("other"), ("any",), "neural", "neural")
    Path("calls/c01.wav").rename("calls/renamed.wav")
    used.add_calls("calls")
    before = held(used)
    assert used.change_system("other", "moved").analysed == 42 and held(used) == before
    with Index("moved", "other") as moved:
        assert held(moved) == before and moved.add_calls("calls").analysed == 0
        assert matched(moved.search(), "zero") == ["c00.wav", "c02.wav", "renamed.wav"]
        moved.mark([("zero", "c22.wav", False)])
    assert "another index" in used.forget(calls="c05.wav").unreached[0].reason
    with pytest.raises(InputError, match="moved: already an index, with changes of its own"):
        used.change_system("other", "moved")


@pytest.mark.parametrize("is_killed", [False, True])
def test_what_is_done_during_a_move_reaches_the_new_index(used, sampled, monkeypatch, is_killed):
    def meanwhile(*arguments):
        monkeypatch.setattr(adding, "find_replays", find_replays)
        used.search("out"), used.forget(where="account=AC1"), used.mark([("zero", "c01.wav", True)])
        used.add_calls(sampled.write(Path("late.wav"), 9, 0))
        if is_killed:
            raise KeyboardInterrupt

    shutil.copytree("system", "other")
    find_replays = adding.find_replays
    monkeypatch.setattr(adding, "find_replays", meanwhile)
    with suppress(KeyboardInterrupt):
        used.change_system("other", "moved")
    sampled.analysed.clear()
    used.change_system("other", "moved")
    assert sampled.analysed == ["late.wav"] * is_killed
    with Index("moved") as moved:
        assert held(moved) == held(used) and moved.history()[:-1] == used.history()
        assert moved.history()[-1].action == "changed system"
        assert not [word for word in (b"AC1", b"c00.wav") if word in everything_in(Path("moved"))]
        moved.forget(calls="c10.wav")
    assert b"c10.wav" not in everything_in(Path("out"))


@pytest.mark.parametrize("damage", ["a newline", "deleted"])
def test_vectors_that_cannot_be_made_again_are_kept(used, damage):
    before = held(used)
    shutil.rmtree("calls"), shutil.rmtree("known")
    for path in Path("index/sides").glob("*/rttm"):
        path.unlink() if damage == "deleted" else path.write_text(path.read_text() + "\n")
    assert not used.repair().problems and held(used) == before and used.forget(calls="c05.wav").files == 1


def test_damaged_vectors_without_their_audio_are_dropped_only_by_force(used):
    shutil.rmtree("calls")
    for path in Path("index/sides").glob("*/any/ivector.ark"):
        DAMAGE["cut"](path)
    before = everything_in(Path("index"))
    with pytest.raises(InputError, match="audio of 39 calls in it is gone"):
        used.repair()
    assert everything_in(Path("index")) == before and len(used.repair(force=True).problems) == 39


@pytest.mark.parametrize("damage", ["deleted", "emptied", "cut", "changed"])
def test_damaged_views_are_worked_out_again(used, damage):
    before, views = held(used), list(Path("index").glob("sides/*/any/views.*"))
    for path in views:
        DAMAGE[damage](path)
    assert views and held(used) == before
