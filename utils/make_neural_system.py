#!/usr/bin/env python3
"""Check two ONNX models, copy them into a folder, and mark it as a system.

Example:
  make_neural_system.py --embedding=resnet34.onnx exp/neural
"""

from pathlib import Path
from typing import Annotated

from twowire.cli import log, run
from twowire.storage.manifest import make_neural


def main(
    system_dir: Path,
    *,
    embedding: Annotated[str, "the embedding model, if not the pinned one"] = "",
    segmentation: Annotated[str, "the segmentation model, if not the pinned one"] = "",
) -> None:
    manifest = make_neural(system_dir, *(Path(file) if file else None for file in (embedding, segmentation)))
    log(f"Made the system {system_dir}, whose id is {manifest.id}")


if __name__ == "__main__":
    run(main)
