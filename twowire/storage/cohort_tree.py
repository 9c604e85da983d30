"""Files of speaker models, and the one file that holds a cohort tree.

Everything known about the enrolled voices is in that file, and a change replaces it whole. A reader therefore needs
no lock, an interrupted change leaves the old tree, and a removed speaker survives nowhere.
"""

import glob
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import NamedTuple

import numpy as np

from twowire.cohort_tree.stack import GmmStack
from twowire.cohort_tree.tree import CohortTree
from twowire.errors import InputError
from twowire.features.mfcc import MfccOptions
from twowire.io import locks
from twowire.io.places import Place
from twowire.storage import store
from twowire.types import Array

MODELS, TREE = "set of speaker models", "cohort tree"
VERSION = 1


class Origin(NamedTuple):
    """What some models were trained on: the MFCC options, and each speaker's fingerprint."""

    options: MfccOptions
    fingerprints: Mapping[str, Array]

    def require(self, options: MfccOptions, whose: Place) -> None:
        """Refuse other MFCC options than the models were trained with."""
        for name, own in asdict(self.options).items():
            if (other := getattr(options, name)) != own:
                flag = "--" + name.replace("_", "-")
                raise InputError(f"{whose}: has {flag}={other}, but the enrolled models were made with {flag}={own}")


def save_models(place: Place, models: GmmStack, origin: Origin) -> None:
    """Write models, which are in the order of their fingerprints."""
    _save(place, MODELS, list(origin.fingerprints), origin, vars(models))


def load_models(places: Sequence[Place]) -> tuple[GmmStack, Origin]:
    """Read and join files of models. A tree stands for the models at its leaves."""
    files = [store.load(place, (MODELS, TREE), version=VERSION) for place in places]
    origins = [_origin(file) for file in files]
    for place, origin in zip(places, origins, strict=True):
        origins[0].require(origin.options, place)
    for speaker, count in Counter(name for origin in origins for name in origin.fingerprints).most_common(1):
        if count > 1:
            raise InputError(f"speaker {speaker} has a model in {count} of the files {' '.join(map(str, places))}")
    stacks = [_stack(file) for file in files if file.meta["speakers"]]
    fingerprints = {speaker: values for origin in origins for speaker, values in origin.fingerprints.items()}
    return GmmStack.join(stacks or [GmmStack.of([])]), Origin(origins[0].options, fingerprints)


def save_tree(path: Path, tree: CohortTree, origin: Origin) -> None:
    """Replace the tree. Hold `locked` around the reading and the writing."""
    arrays = {"ancestors": tree.ancestors, "distances": tree.distances}
    for level, stack in enumerate(tree.nodes):
        arrays |= {f"{name}{level or ''}": array for name, array in vars(stack).items()}
    _save(path, TREE, tree.speakers, origin, arrays, method=tree.method)


def load_tree(path: Path) -> tuple[CohortTree, Origin]:
    """Map a tree into memory, so that the jobs on one machine share it."""
    file = store.load(path, TREE, version=VERSION)
    ancestors = file.arrays["ancestors"]
    nodes = [_stack(file, level) for level in range(ancestors.shape[1])]
    tree = CohortTree(file.meta["speakers"], nodes, ancestors, file.arrays["distances"], file.meta["method"])
    return tree, _origin(file)


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Wait until no other process is changing the tree, and delete the half-written copies of any that were killed."""
    path = path.resolve()
    with locks.holding(Path(f"{path}.lock"), path):
        for partial in path.parent.glob(f".{glob.escape(path.name[:50])}.????????.part"):
            partial.unlink()
        yield


def _save(
    place: Place, kind: str, speakers: Sequence[str], origin: Origin, arrays: Mapping[str, Array], **meta: str
) -> None:
    arrays = {"fingerprints": np.array([origin.fingerprints[speaker] for speaker in speakers]), **arrays}
    store.save(place, kind, arrays, version=VERSION, speakers=list(speakers), mfcc=asdict(origin.options), **meta)


def _origin(file: store.Stored) -> Origin:
    fingerprints = dict(zip(file.meta["speakers"], file.arrays["fingerprints"], strict=True))
    return Origin(MfccOptions(**file.meta["mfcc"]), fingerprints)


def _stack(file: store.Stored, level: int = 0) -> GmmStack:
    return GmmStack(*(file.arrays[f"{name}{level or ''}"] for name in ("weights", "means", "variances")))
