"""Back ends, their calibration and their cohort on disk: the files of one gender of a system."""

import dataclasses
import io
from pathlib import Path

import numpy as np

from twowire.backend.base import Backend
from twowire.backend.calibration import Calibration
from twowire.backend.kinds import KINDS
from twowire.backend.plda import KaldiPlda
from twowire.backend.preprocessing import Preprocessing
from twowire.backend.verifier import Method, Verifier
from twowire.errors import InputError, blame
from twowire.io.places import Place, open_input
from twowire.storage import store
from twowire.storage.plda import decode_plda

BACKEND, CALIBRATION, COHORT = "back end", "calibration", "cohort"


def save_backend(place: Place, backend: Backend) -> str:
    """Write a back end of any kind, and return its content id."""
    preprocessing, model = backend.preprocessing, backend.model
    arrays = {"centre": preprocessing.mean, "projection": preprocessing.projection, **model.arrays()}
    name = next(name for name, kind in KINDS.items() if kind.model is type(model))
    # Single precision is ample for parameters, and halves a system that is to be shipped.
    compact = {name: array.astype(np.float32) for name, array in arrays.items()}
    return store.save(place, BACKEND, compact, length_norm=preprocessing.length_norm, model=name)


def load_backend(place: Place) -> Backend:
    return _backend(store.load(place, BACKEND), place)


def load_any_backend(place: Place, normalize_length: bool = True) -> Backend:
    """Read one of our back ends, or a PLDA in Kaldi's format, which is to `normalize_length` as Kaldi's programs do."""
    with open_input(place) as stream:
        data = stream.read()
    if data.startswith(store.MAGIC):
        if not normalize_length:
            raise InputError(f"--normalize-length is for Kaldi's PLDA; {place} normalises as it was trained to")
        return _backend(store.parse(data, place, BACKEND), place)
    with blame(place):
        plda = decode_plda(io.BufferedReader(io.BytesIO(data)))
    unchanged = Preprocessing(np.zeros(len(plda.mean)), np.eye(len(plda.mean)), length_norm=False)
    return Backend(unchanged, KaldiPlda(**plda.arrays()) if normalize_length else plda)


def _backend(stored: store.Stored, place: Place) -> Backend:
    arrays = {name: array.astype(np.float64) for name, array in stored.arrays.items()}
    # Files from before release 0.4 do not name their model.
    name = stored.meta.get("model", "htplda" if "dofs" in arrays else "plda" if "psi" in arrays else "lda")
    if name not in KINDS:
        raise InputError(f"{place}: this twowire has no back end of the kind '{name}'")
    preprocessing = Preprocessing(arrays.pop("centre"), arrays.pop("projection"), stored.meta["length_norm"])
    return Backend(preprocessing, KINDS[name].model.from_arrays(arrays))


def save_verifier(folder: Path, verifier: Verifier) -> None:
    """Write <kind>.backend, cohort and, last, the calibration, which names the files that it was made for."""
    ids = [save_backend(folder / f"{kind}.backend", backend) for kind, backend in verifier.backends.items()]
    ids.append(store.save(folder / COHORT, COHORT, {"vectors": verifier.cohort.astype(np.float32)}))
    calibrations = verifier.calibrations.values()
    arrays = {
        field.name: np.array([getattr(calibration, field.name) for calibration in calibrations])
        for field in dataclasses.fields(Calibration)
    }
    store.save(folder / CALIBRATION, CALIBRATION, arrays, methods=list(verifier.calibrations), made_for=ids)


def load_verifier(folder: Path) -> Verifier:
    cohort, stored = store.load(folder / COHORT, COHORT), store.load(folder / CALIBRATION, CALIBRATION)
    kinds = dict.fromkeys(kind for kind, _ in stored.meta["methods"])
    backends = {kind: store.load(folder / f"{kind}.backend", BACKEND) for kind in kinds}
    if stored.meta["made_for"] != [each.id for each in (*backends.values(), cohort)]:
        raise InputError(f"{folder / CALIBRATION}: made for other back ends; run the step that wrote {folder} again")
    calibrations = {
        Method(*method): Calibration(**{name: array[number] for name, array in stored.arrays.items()})
        for number, method in enumerate(stored.meta["methods"])
    }
    return Verifier(
        {kind: _backend(each, folder) for kind, each in backends.items()}, calibrations, cohort.arrays["vectors"]
    )
