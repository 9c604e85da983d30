"""The fitted model of an archive, for each gender. It holds a sample of the archive's voiceprints."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from twowire.backend.verifier import Verifier
from twowire.collection.background import Background
from twowire.collection.fitting import fit
from twowire.collection.model import Collection
from twowire.enrollment.sides import Block
from twowire.errors import InputError, blame
from twowire.storage import store
from twowire.types import Array

KIND, SAMPLE_KIND = "model of an archive", "sample of a collection"  # release 0.2.0 stored only some sides' vectors
_NUMBERS = "calls", "usual_left", "baseline", "spread", "level"


def save_collections(path: Path, collections: Mapping[str, Collection], system_id: str) -> None:
    arrays, models = pack_collections(collections)
    store.save(path, KIND, arrays, system_id=system_id, models=models)


def pack_collections(collections: Mapping[str, Collection]) -> tuple[dict[str, Array], dict[str, Any]]:
    arrays, models = dict[str, Array](), {}
    for gender, model in collections.items():
        own = model.sample._asdict() | {"labels": model.labels, "witness": _witness(model.verifier, model.sample)}
        own |= {f"{name}{n}": x for n, each in enumerate(model.background) for name, x in each._asdict().items()}
        arrays |= {f"{gender}/{name}": array for name, array in own.items()}
        models[gender] = {name: getattr(model, name) for name in _NUMBERS} | {"views": len(model.background)}
    return arrays, models


def load_collections(path: Path, verifiers: Mapping[str, Verifier], *system_ids: str) -> dict[str, Collection]:
    """Refuse a model that was fitted with another system, or with other back ends."""
    stored = store.load(path, (KIND, SAMPLE_KIND))
    if (found := stored.meta["system_id"]) not in system_ids:
        raise InputError(f"{path}: made with another system ({found}) than this one ({system_ids[0]})")
    if stored.kind == SAMPLE_KIND:
        return {gender: _fit_to_sides(verifiers[gender], vectors) for gender, vectors in stored.arrays.items()}
    with blame(path):
        return unpack_collections(stored.arrays, stored.meta["models"], verifiers)


def unpack_collections(
    arrays: Mapping[str, Array], models: Mapping[str, Any], verifiers: Mapping[str, Verifier]
) -> dict[str, Collection]:
    collections = {}
    for gender, numbers in models.items():
        own = {
            name.removeprefix(f"{gender}/"): array for name, array in arrays.items() if name.startswith(f"{gender}/")
        }
        sample = Block(*(own[name] for name in Block._fields))
        verifier = verifiers[gender].for_dimension(sample.vectors.shape[1])
        if (now := _witness(verifier, sample)).shape != own["witness"].shape or abs(now - own["witness"]).max() > 1e-3:
            raise InputError("made with other back ends than this system now has; make it again")
        if "views" in numbers:
            parts = [Background(own[f"mean{n}"], own[f"axis{n}"]) for n in range(numbers.pop("views"))]
            collections[gender] = Collection(verifier, sample, labels=own["labels"], background=parts, **numbers)
        else:  # release 0.3.0 had another model, of the same sample
            collections[gender] = replace(fit(verifier, [sample]), calls=numbers["calls"])
    return collections


def _fit_to_sides(verifier: Verifier, vectors: Array) -> Collection:
    count = len(vectors)
    block = Block(np.ones(count, int), vectors, np.full(count, np.inf), np.zeros(count, bool))
    return fit(verifier.for_dimension(vectors.shape[1]), [block])


def _witness(verifier: Verifier, sample: Block) -> Array:
    """Return a value that shows whether the back ends have changed. The system's id does not, after adaptation."""
    return np.hstack(verifier.views(sample.vectors[:1]))
