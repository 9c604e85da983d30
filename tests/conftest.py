"""Fixtures that run the tools and steps as a user would, and that find the optional oracles."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from helpers.slurm import cluster
from hypothesis import settings

ROOT = Path(__file__).resolve().parent.parent

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=50)
settings.load_profile("seeded")
os.environ["PATH"] = os.pathsep.join([str(ROOT / "bin"), str(Path(sys.executable).parent), os.environ["PATH"]])
os.environ["PYTHONPATH"] = str(ROOT)


def _run(program, *arguments, ok=True, **options):
    """Run a tool by its name, or a script by its path from the root. With ok=False it must fail, without a traceback."""
    command = [str(ROOT / program) if "/" in str(program) else program, *map(str, arguments)]
    result = subprocess.run(command, capture_output=True, **{"text": True, "timeout": 900} | options)
    assert (result.returncode == 0) == ok, result.stderr
    assert "Traceback" not in str(result.stderr), result.stderr
    return result


def _require(found, reason):
    """Skip without an optional program or corpus; where TWOWIRE_REQUIRE_ALL is set, as in CI, fail instead."""
    if not found:
        (pytest.fail if os.environ.get("TWOWIRE_REQUIRE_ALL") else pytest.skip)(reason)
    return found


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture(scope="session")
def run():
    return _run


@pytest.fixture(scope="session")
def program():
    """Return a function that finds a program on PATH, or skips the test."""
    return lambda name: _require(shutil.which(name), f"{name} is not installed")


@pytest.fixture(scope="session")
def kaldi():
    """The folder of Kaldi's programs."""
    folder = Path(os.environ.get("TWOWIRE_KALDI", ROOT / ".kaldi" / "bin"))
    _require((folder / "compute-mfcc-feats").exists(), "Kaldi is not in .kaldi/bin or TWOWIRE_KALDI")
    return folder


@pytest.fixture(scope="session")
def librispeech():
    """A LibriSpeech folder with dev-clean."""
    folder = Path(os.environ.get("TWOWIRE_LIBRISPEECH", ""))
    if not (folder / "dev-clean").is_dir():
        pytest.skip("TWOWIRE_LIBRISPEECH does not name a LibriSpeech folder with dev-clean")
    return folder.resolve()


@pytest.fixture(scope="session")
def slurm(program, tmp_path_factory):
    """A running cluster, which slurm.py then uses."""
    for name in ("munged", "slurmctld", "slurmd", "sbatch"):
        program(name)
    _require(os.geteuid() == 0, "only root can start Slurm")
    with cluster(tmp_path_factory.mktemp("slurm"), os.environ):
        yield


@pytest.fixture(scope="session")
def page(program):
    """A page in headless Chromium."""
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program("chromium"))
        yield browser.new_page()
        browser.close()
