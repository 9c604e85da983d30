"""What was learnt of a collection: the sample of its vectors, by gender, from which all the rest follows."""

from collections.abc import Mapping
from pathlib import Path

from twowire.errors import InputError
from twowire.storage import store
from twowire.types import Array

KIND = "sample of a collection"


def save_samples(path: Path, samples: Mapping[str, Array], system_id: str) -> None:
    store.save(path, KIND, samples, system_id=system_id)


def load_samples(path: Path, system_id: str, *other_ids: str) -> dict[str, Array]:
    stored = store.load(path, KIND)
    if stored.meta["system_id"] not in (system_id, *other_ids):
        raise InputError(f"{path}: made with another system ({stored.meta['system_id']}) than this one ({system_id})")
    return stored.arrays
