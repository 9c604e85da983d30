from pathlib import Path

import pytest
from helpers.archive import Sampled

from twowire.api import Index
from twowire.index.calls import analysing
from twowire.index.checks import checker
from twowire.index.results import comparing
from twowire.storage.manifest import seal
from twowire.storage.system_dir import SystemDir


@pytest.fixture
def sampled(monkeypatch, tmp_path):
    """Sampled vectors in place of analysed audio, and `calls/` with 40 calls.

    Speaker 0 is in the first three, 1 in the next two, and an agent, 9, in every other one of them all.
    """
    sampled = Sampled(128)
    monkeypatch.setattr(analysing, "run_jobs", sampled.run_jobs)
    monkeypatch.setattr(SystemDir, "extractors", {"any": None})
    for module in checker, comparing:
        monkeypatch.setattr(module, "analyse_together", sampled.analyse_together)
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


@pytest.fixture
def centre(sampled):
    """Agents 10 to 12 take turns. Callers 20 to 25 ring three times each, on their own accounts, and 30 others once.

    Speaker 0 rings on three accounts, first of all on caller 20's, and speaker 1 twice on one, to the same agent.
    """
    rows = ["file,date,agent,account"]
    calls = [("thief0", 0, "AC20"), ("thief1", 0, "X1"), ("thief2", 0, "X2"), ("twice0", 1, "X3")]
    calls += [(f"own{caller}-{n}", caller, f"AC{caller}") for caller in range(20, 26) for n in range(3)]
    calls += [(f"once{n}", 100 + n, f"ONE{n}") for n in range(29)] + [("twice1", 1, "X3"), ("once29", 129, "ONE29")]
    for number, (name, caller, account) in enumerate(calls):
        sampled.write(Path(f"centre/{name}.wav"), 10 + number % 3, caller)
        rows.append(f"{name}.wav,2026-12-{1 + number // 2:02},A{10 + number % 3},{account}")
    Path("centre.csv").write_text("\n".join(rows))
    with Index("index", "system") as index:
        index.add_calls("centre", "centre.csv")
        yield index
