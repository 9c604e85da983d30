#!/usr/bin/env python3
"""Fit the model of an archive to its sides directories, without labels. <system-dir> may be `cosine`.

score-calls.py --collection, search-calls.py and link-sides.py take the result. It holds up to 400 calls' voiceprints.

Example:
  fit-collection.py starter exp/collection exp/sides_2025 exp/sides_2026
"""

from pathlib import Path

from twowire.cli import log, run
from twowire.cli.archive import SidesDirs
from twowire.collection.archive import Archive
from twowire.errors import InputError
from twowire.storage.collections import save_collections


def main(
    system_dir: str,
    collection_out: Path,
    *sides_dirs: Path,
) -> None:
    calls, models = SidesDirs(system_dir, sides_dirs), {}
    for gender, verifier in calls.system.verifiers.items():
        if not (model := Archive.fit(verifier, calls.batches(gender))):
            raise InputError(f"{sides_dirs[0]}: there is no usable recording in it")
        models[gender] = model
        log(
            f"{len(model.sample.sizes)} of {model.calls} calls have about {model.voices} voices. Strangers' "
            f"likeness spreads by {model.spread:.3f}, and one person's is about {model.level:.2f}"
        )
    save_collections(collection_out, models, calls.system.id)


if __name__ == "__main__":
    run(main)
