"""A model file with part of it zeroed, as a crashed disk or a broken copy leaves it, must never give a score."""

import shutil
from pathlib import Path

import pytest

from twowire.api import InputError, System
from twowire.storage.manifest import read_manifest, seal

VERSION1 = Path(__file__).parents[1] / "stored/version1"
MODELS = [path for path in sorted(VERSION1.glob("system/*/*")) if path.suffix != ".conf"]


@pytest.mark.parametrize("resealed", [False, True])
@pytest.mark.parametrize("model", MODELS, ids=lambda path: f"{path.parent.name}/{path.name}")
def test_a_zeroed_stretch_is_refused(model, resealed, tmp_path):
    folder = shutil.copytree(VERSION1 / "system", tmp_path / "system")
    if resealed:
        assert seal(folder, ("any",)).id == read_manifest(VERSION1 / "system").id
    data = bytearray(model.read_bytes())
    start = len(data) // 3 if model.suffix == ".ubm" else data.index(b"\n") + 1
    data[start : start + 64] = bytes(64)
    (folder / model.relative_to(VERSION1 / "system")).write_bytes(data)
    with pytest.raises(InputError, match="damaged"):
        system = System(folder)
        system.score(system.load(VERSION1 / "enroll")["model0000"], VERSION1 / "call.flac")


def test_a_kind_from_a_later_release_is_named(tmp_path):
    folder = shutil.copytree(VERSION1 / "system", tmp_path / "system")
    seal(folder, ("any",), diarizer="future")
    with pytest.raises(InputError, match="kind 'future', which needs a newer twowire"):
        System(folder).diarize(VERSION1 / "call.flac")
