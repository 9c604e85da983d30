import pytest
from helpers.archive import Sampled

from twowire.api import Index
from twowire.jobs import extraction
from twowire.storage.manifest import seal


@pytest.fixture
def sampled(monkeypatch, tmp_path):
    """Sampled vectors in place of analysed audio, and `calls/` with 40 calls.

    Speaker 0 is in the first three, 1 in the next two, and an agent, 9, in every other one of them all.
    """
    sampled = Sampled(128)
    monkeypatch.setattr(extraction, "extract", sampled.extract)
    monkeypatch.chdir(tmp_path)
    for number in range(40):
        caller = 0 if number < 3 else 1 if number < 5 else 100 + number
        sampled.write(tmp_path / f"calls/c{number:02}.wav", 200 + number if number % 2 else 9, caller)
    for number in range(3):
        sampled.write(tmp_path / f"known/k{number}.wav", 0, 300 + number)
    seal(tmp_path / "system", ("any",), "neural", "neural")
    return sampled


@pytest.fixture
def index(sampled):
    """Those calls, with speaker 0 on the list as `zero`."""
    with Index("index", "system") as index:
        index.add_calls("calls")
        index.add_person("zero", "known")
        yield index
