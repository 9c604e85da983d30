"""The systems that twowire provides by name, and which is the default."""

import os
from pathlib import Path
from typing import NamedTuple

from twowire.errors import InputError
from twowire.features.embedder import Framework
from twowire.features.graph import NoRuntimeError, import_runtime
from twowire.io import journal, locks, ownership
from twowire.io.log import warn
from twowire.io.places import concatenate
from twowire.storage import hub, neural
from twowire.storage.backends import CALIBRATION
from twowire.storage.manifest import (
    COMPANIONS,
    FILE,
    SEGMENTATION,
    STARTER,
    Manifest,
    read_manifest,
    seal,
    system_files,
)

VARIABLE = "TWOWIRE_SYSTEM"


class Default(NamedTuple):
    """The name of the default system, with a warning for the user if that is not `neural`."""

    name: str
    caveat: str = ""


def choose_default() -> Default:
    """Return `neural` if it can run and its models can be had, and otherwise, with a warning, `starter`."""
    if name := os.environ.get(VARIABLE):
        return Default(name)
    try:
        import_runtime()
        locate("neural")
    except (NoRuntimeError, hub.FetchError, OSError) as error:
        caveat = f"The starter system is used, which makes two to three times the errors of `neural`: {error}"
        warn(caveat)
        return Default("starter", caveat)
    return Default("neural")


def locate(name: str | Path) -> Path:
    """Return the folder of a system. One of the user's own wins over the one that twowire provides under that name."""
    if name not in ("starter", "neural") or journal.exists(Path(name, FILE)):
        return Path(name)
    if name == "starter":
        return STARTER
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    path = cache / "twowire" / f"neural-{hub.EMBEDDING.sha256[:8]}-{hub.SEGMENTATION.sha256[:8]}"
    if not (path / FILE).exists() or not read_manifest(path).companions:
        models = [path / name for name in (neural.EMBEDDING, SEGMENTATION)]
        if not (path / FILE).exists():
            models = list(hub.fetch([hub.EMBEDDING, hub.SEGMENTATION]))
        path.mkdir(parents=True, exist_ok=True)
        with locks.holding(path / "lock", path), journal.paused():  # the cache is no step's output
            make_neural(path, models[0], models[1])
    return path


def make_neural(
    path: Path,
    embedding: Path | None = None,
    segmentation: Path | None = None,
    companion: Path | None = STARTER,
    framework: Framework = "",
    check: bool = True,
) -> Manifest:
    """Make a system of two ONNX files, fetching whichever is not given, and of a trained system as its `companion`."""
    if any(file.suffix not in (".onnx", ".conf") for file in path.glob("*/final.*")):
        raise InputError(f"{path}: holds a trained system; name another folder")
    if companion and (read_manifest(companion).genders != ("any",) or not (companion / "any" / CALIBRATION).exists()):
        raise InputError(f"{companion}: a companion must have back ends, and must not be gender-dependent")
    neural.save_models(path, embedding, segmentation, framework, check)
    copy = path / COMPANIONS / "1"
    wanted = {name: companion / name for name in system_files(companion)} if companion else {}
    for name in set(system_files(copy)) - wanted.keys():
        ownership.remove_stale(copy / name)
    for name, source in wanted.items():
        concatenate(copy / name, source)
    return seal(path, ("any",), "neural", "neural", [copy] if companion else [])
