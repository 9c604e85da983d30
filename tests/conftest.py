"""Fixtures that run the tools and steps as a user would, and that find the optional oracles."""

import os
import shutil
import sys
from pathlib import Path

import pytest
from filelock import FileLock
from helpers.programs import run_program
from helpers.slurm import cluster
from hypothesis import settings

from twowire.io import ownership
from twowire.io.content import file_digest

ROOT = Path(__file__).resolve().parent.parent

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=50)
settings.load_profile("seeded")
os.environ["PATH"] = os.pathsep.join(
    [
        *(str(ROOT / name) for name in ("bin", "utils/internal", "utils")),
        str(Path(sys.executable).parent),
        os.environ["PATH"],
    ]
)
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ["TWOWIRE_SYSTEM"] = "starter"  # so that no test depends on which models a machine can fetch
os.environ["PYTHONPATH"] = str(ROOT)


def pytest_addoption(parser):
    parser.addoption("--all", action="store_true", help="also run whole recipes, Slurm and Firefox")


def pytest_configure(config):
    config.addinivalue_line("markers", "slow: a whole recipe, or it needs Slurm or Firefox; run with --all")


def pytest_collection_modifyitems(config, items):
    """The steps take longest, so they go first, and the workers end together."""
    slow = {item for item in items if item.get_closest_marker("slow") and not config.getoption("--all")}
    config.hook.pytest_deselected(items=list(slow))
    items[:] = sorted((item for item in items if item not in slow), key=lambda item: item.path.parent.name != "steps")


def _run(program, *arguments, ok=True, **options):
    """Run a tool by name, or a script by its path from the root. With ok=False it must fail, with no traceback."""
    command = [str(ROOT / program) if "/" in str(program) else program, *map(str, arguments)]
    result = run_program(command, **options)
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
    _require((folder / "dev-clean").is_dir(), "TWOWIRE_LIBRISPEECH does not name a LibriSpeech folder with dev-clean")
    return folder.resolve()


@pytest.fixture(scope="session")
def shared(tmp_path_factory):
    """Return a function that has `make(folder)` fill a named folder once, for all of pytest's workers."""
    base = tmp_path_factory.getbasetemp()
    base = base.parent if "PYTEST_XDIST_WORKER" in os.environ else base

    def once(name, make):
        with FileLock(base / f"{name}.lock"):
            if not (base / f"{name}.made").exists():
                make(base / name)
                (base / f"{name}.made").touch()
        return base / name

    return once


@pytest.fixture(scope="session")
def synthetic(shared):
    """Synthetic voices: `corpus`, the data directories `train` and `held_out`, and a `task` of simulated calls."""

    def make(folder):
        _run("make-synthetic-corpus.py", "--train-speakers=30", "--test-speakers=8", "--chapters=2", folder / "corpus")
        _run("prepare-librispeech.py", folder / "corpus", folder / "train")
        _run("prepare-librispeech.py", folder / "corpus", folder / "held_out", "dev-clean")
        _run("simulate-task.py", folder / "held_out", folder / "task")

    return shared("synthetic", make)


@pytest.fixture(scope="session")
def tiny_system(shared):
    """A system that was trained on the synthetic voices with conf/tiny.conf. Do not change it."""

    def make(folder):
        for path in [*shutil.copytree(ROOT / "tests/tiny_system", folder).rglob("*")]:
            if path.is_file():
                ownership.mark(path, file_digest(path))  # as training leaves it

    return shared("tiny_system", make)


@pytest.fixture(scope="session")
def trained_system(shared, synthetic):
    """The same, trained by today's code, with its `work`."""
    options = "--config", ROOT / "conf/tiny.conf", "--nj", 1
    return shared("trained", lambda folder: _run("steps/train_system.sh", *options, synthetic / "train", folder))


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


@pytest.fixture(scope="session")
def embedding(librispeech):
    """The copy of the embedding model that is kept for tests."""
    path = librispeech.parents[1] / "models/campplus.onnx"
    _require(path.exists(), f"there is no {path}")
    return path


@pytest.fixture(scope="session")
def real(shared, embedding):
    """A neural system of that model and the hub's segmentation model."""
    return shared("neural", lambda folder: _run("steps/make_neural_system.sh", "--embedding", embedding, folder))
