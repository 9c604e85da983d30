"""Back ends, their calibration and their cohort on disk: the files of one gender of a system."""

import dataclasses
from pathlib import Path

import numpy as np

from twowire.backend.base import KINDS, Backend, Model
from twowire.backend.calibration import Calibration
from twowire.backend.cosine import Cosine
from twowire.backend.htplda import HeavyTailedPlda
from twowire.backend.plda import Plda
from twowire.backend.preprocessing import Preprocessing
from twowire.backend.verifier import Method, Verifier
from twowire.errors import InputError
from twowire.io.places import Place
from twowire.storage import store

BACKEND, CALIBRATION, COHORT = "back end", "calibration", "cohort"


def save_backend(place: Place, backend: Backend) -> str:
    """Write a back end of any kind, and return its content id."""
    preprocessing, model = backend.preprocessing, backend.model
    arrays = {"centre": preprocessing.mean, "projection": preprocessing.projection}
    if isinstance(model, HeavyTailedPlda):
        arrays["dofs"] = np.array([model.speaker_dof, model.residual_dof])
        model = model.gaussian
    if isinstance(model, Plda):
        arrays |= dataclasses.asdict(model)
    # Single precision is ample for parameters, and halves a system that is to be shipped.
    compact = {name: array.astype(np.float32) for name, array in arrays.items()}
    return store.save(place, BACKEND, compact, length_norm=preprocessing.length_norm)


def load_backend(place: Place) -> Backend:
    return _backend(store.load(place, BACKEND))


def _backend(stored: store.Stored) -> Backend:
    arrays = {name: array.astype(np.float64) for name, array in stored.arrays.items()}
    model: Model = Cosine()
    if "psi" in arrays:
        gaussian = Plda(arrays["mean"], arrays["transform"], arrays["psi"])
        model = HeavyTailedPlda(gaussian, *arrays["dofs"].tolist()) if "dofs" in arrays else gaussian
    return Backend(Preprocessing(arrays["centre"], arrays["projection"], stored.meta["length_norm"]), model)


def save_verifier(folder: Path, verifier: Verifier) -> None:
    """Write <kind>.backend, cohort and, last, the calibration, which names the files that it was made for."""
    ids = [save_backend(folder / f"{kind}.backend", verifier.backends[kind]) for kind in KINDS]
    ids.append(store.save(folder / COHORT, COHORT, {"vectors": verifier.cohort.astype(np.float32)}))
    calibrations = verifier.calibrations.values()
    arrays = {
        field.name: np.array([getattr(calibration, field.name) for calibration in calibrations])
        for field in dataclasses.fields(Calibration)
    }
    store.save(folder / CALIBRATION, CALIBRATION, arrays, methods=list(verifier.calibrations), made_for=ids)


def load_verifier(folder: Path) -> Verifier:
    backends = {kind: store.load(folder / f"{kind}.backend", BACKEND) for kind in KINDS}
    cohort, stored = store.load(folder / COHORT, COHORT), store.load(folder / CALIBRATION, CALIBRATION)
    if stored.meta["made_for"] != [each.id for each in (*backends.values(), cohort)]:
        raise InputError(f"{folder / CALIBRATION}: made for other back ends; run the step that wrote {folder} again")
    calibrations = {
        Method(*method): Calibration(**{name: array[number] for name, array in stored.arrays.items()})
        for number, method in enumerate(stored.meta["methods"])
    }
    return Verifier({kind: _backend(each) for kind, each in backends.items()}, calibrations, cohort.arrays["vectors"])
