"""The demonstration, and then the analyst's tutorial, which must print what the manual shows."""

import csv
import doctest
import re
import subprocess
from collections import Counter

import pytest

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def work(run, tmp_path_factory):
    run("twowire-init.py", folder := tmp_path_factory.mktemp("tutorial"))
    assert "4 matches in 31 files" in run(folder / "demo.sh", cwd=folder).stderr
    return folder


def sheet(path):
    return list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))


def test_the_demonstration_finds_just_the_fraudster_s_calls(work):
    truth = sheet(work / "data/demo/truth.csv")
    found = {row["file"] for row in sheet(work / "exp/demo/results/matches.csv") if row["decision"] == "yes"}
    assert found == {row["file"] for row in truth if (row["role"], row["folder"]) == ("F1", "calls")}


def test_regulars_keep_to_one_account_and_fraudsters_do_not(work):
    pairs = {(row["role"], row["speaker"], row["account"]) for row in sheet(work / "data/demo/truth.csv")}
    for (role, _), accounts in Counter(pair[:2] for pair in pairs).items():
        assert (accounts == 1) == (role in ("regular", "once"))


def test_the_analyst_s_tutorial(work, root, monkeypatch):
    monkeypatch.setenv("HOME", str(work))
    (work / "Downloads").mkdir()
    (work / "Downloads/marks-results.csv").write_text("person,file,mark\nCaller A,2026-12-23/c015.wav,confirmed\n")
    page = (root / "docs/tutorial-analyst.md").read_text("utf-8")
    blocks = re.findall(r"((?:^    steps/.*\n)+)\n```text\n([^`]*)```", page, re.MULTILINE)
    assert sum(commands.count("steps/") for commands, _ in blocks) == page.count("    steps/")
    for commands, shown in blocks:
        done = subprocess.run(["bash", "-ec", f"exec 2>&1\n{commands}"], cwd=work, capture_output=True, text=True)
        assert doctest.OutputChecker().check_output(shown, done.stdout, doctest.ELLIPSIS), done.stdout


def test_the_researcher_s_pipes(root, synthetic, trained_system, tmp_path):
    for name, target in ("data", synthetic), ("exp/system", trained_system):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).symlink_to(target)
    [script] = re.findall(r"```bash\n([^`]*)```", (root / "docs/tutorial-researcher.md").read_text("utf-8"))
    printed = subprocess.check_output(["bash", "-eo", "pipefail", "-c", script], cwd=tmp_path, text=True)
    assert printed.startswith("EER% ") and float(printed.split()[1]) < 10
