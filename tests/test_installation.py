import configparser
import os
import re
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

import twowire

ROOT = Path(__file__).parent.parent
TOOLS = sorted(path.name for path in ROOT.glob("bin/*.py"))
STEPS = sorted(str(path.relative_to(ROOT)) for path in (*ROOT.glob("steps/*.sh"), *ROOT.glob("local/*.sh")))


def test_setup_lists_every_tool_and_package():
    setup = configparser.ConfigParser()
    setup.read(ROOT / "setup.cfg")
    packages = {".".join(path.parent.relative_to(ROOT).parts) for path in ROOT.glob("twowire/**/__init__.py")}
    assert setup["options"]["scripts"].split() == [f"bin/{tool}" for tool in TOOLS]
    assert set(setup["options"]["packages"].split()) == packages | {"twowire.layout"}


@pytest.mark.parametrize("name", TOOLS + STEPS)
def test_help_has_an_example_and_loads_nothing_slow(run, name):
    result = run(name, "--help", env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
    assert "Usage: " in result.stdout and name in result.stdout.partition("Example")[2] and "--config" in result.stdout
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert not imported & {"scipy.linalg", "scipy.signal", "scipy.sparse", "scipy.special", "matplotlib", "kaldiio"}


def test_only_the_codec_imports_kaldiio_and_nothing_unpickles():
    sources = {
        path: path.read_text() for folder in ("twowire", "bin", "utils") for path in ROOT.glob(f"{folder}/**/*.py")
    }
    assert [path.name for path, text in sources.items() if "from kaldiio" in text or "import kaldiio" in text] == [
        "codec.py"
    ]
    assert not [path for path, text in sources.items() if "import pickle" in text or "allow_pickle=True" in text]


@pytest.mark.slow
def test_a_wheel_works_outside_the_checkout(tmp_path, run, synthetic):
    source, environment, work = tmp_path / "source", tmp_path / "env", tmp_path / "my work"
    shutil.copytree(ROOT, source, ignore=shutil.ignore_patterns(".*", "exp", "data", "build", "*.egg-info"))
    clean = {"env": {"PATH": os.defpath}, "cwd": tmp_path}
    run(sys.executable, "-m", "build", "--no-isolation", source, **clean)
    run(sys.executable, "-m", "venv", "--without-pip", environment, **clean)
    # Dependencies are borrowed from the running environment, so that the test needs no network.
    (next(environment.glob("lib/*/site-packages")) / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    wheel = next(source.glob("dist/*.whl"))
    run(environment / "bin/python", "-m", "pip", "install", "--no-deps", "--ignore-installed", wheel, **clean)
    shutil.rmtree(source)

    init = environment / "bin/twowire-init.py"
    run(init, work, **clean)
    run("utils/subset_data_dir.sh", "--num-utts=1", synthetic / "task/test", tmp_path / "data")
    subprocess.run(["steps/diarize.sh", "starter", "../data", "exp"], check=True, env=clean["env"], cwd=work)
    assert (work / "exp/rttm").read_text().startswith("SPEAKER")

    assert "Carnegie Mellon" in next(environment.glob("lib/*/site-packages/twowire-*/**/NOTICE")).read_text("utf-8")
    assert (work / "demo.sh").read_bytes() == (ROOT / "demo.sh").read_bytes() and os.access(work / "run.sh", os.X_OK)

    (work / ".twowire-release").unlink()
    said = run(work / "steps/diarize.sh", "starter", "../data", "exp", ok=False, env=clean["env"], cwd=work).stderr
    assert "run twowire-init.py --update" in said and said.count("\n") == 1
    (work / "steps/verify.sh").write_text("mine")
    (work / "cmd.sh").write_text("mine")
    assert "--update" in run(init, work, ok=False, **clean).stderr
    run(init, "--update", work, **clean)
    assert (work / "cmd.sh").read_text() == "mine" and (work / "steps/verify.sh").read_text() != "mine"


def test_the_index_of_tools_is_current(run):
    assert run("utils/list_tools.py").stdout == (ROOT / "docs/tools.md").read_text("utf-8")


def test_a_missing_package_is_met_with_the_step_that_installs_it(run, tmp_path):
    (tmp_path / "xxhash.py").write_text("import a_newer_package")
    said = run(
        "steps/compare.sh", "README.md", "README.md", ok=False, cwd=ROOT, env=os.environ | {"PYTHONPATH": str(tmp_path)}
    ).stderr
    assert said == "ERROR (analyst.py) the package a_newer_package is missing; run utils/install.sh again\n"


def test_the_version_is_that_of_the_changelog_and_the_citation():
    assert re.search(r"^## (\S+)", (ROOT / "CHANGELOG.md").read_text("utf-8"), re.MULTILINE)[1] == twowire.__version__
    assert f"\nversion: {twowire.__version__}\n" in (ROOT / "CITATION.cff").read_text("utf-8")
