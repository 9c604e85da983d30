"""An index as its first format version wrote it, with the starter and from synthetic voices, must open whole."""

import shutil
from pathlib import Path

from twowire.api import Index

STORED = Path(__file__).parent


def test_an_index_can_be_searched_added_to_and_forgotten_from(tmp_path):
    with Index(shutil.copytree(STORED / "version2/index", tmp_path / "index"), create=False) as index:
        assert index.people() == [("agent", "ok", True, 1, 0, 0), ("target", "ok", False, 4, 1, 1)]
        rows = {row.file: row for row in index.search(tmp_path / "out")}
        assert rows["first.wav"][3:] == ("yes", "1.4 15.6 39.1", "confirmed", {"date": "2025-03-01", "agent": "One"})
        assert {name for name, row in rows.items() if row.start_times} == {"first.wav", "1.wav", "deep/with.wav"}
        assert rows["without.wav"].note == "rejected" and rows["broken.wav"].decision == "unscored" and len(rows) == 6

        assert index.add_calls(STORED / "version1/call.flac").analysed == 1
        assert index.forget(before="2025-03-03").files == 2
        assert [row.file for row in index.search() if row.start_times] == ["1.wav"] and index.people()[1].calls == 3
