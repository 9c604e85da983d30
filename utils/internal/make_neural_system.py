#!/usr/bin/env python3
"""Check two ONNX models, copy them into a folder, and mark it as a system.

Example:
  make_neural_system.py --embedding=resnet34.onnx exp/neural
"""

from pathlib import Path
from typing import Annotated

from twowire.cli import log, run
from twowire.features.embedder import Framework
from twowire.storage.provided import locate, make_neural


def main(
    system_dir: Path,
    *,
    embedding: Annotated[str, "the embedding model, if not the pinned one"] = "",
    segmentation: Annotated[str, "the segmentation model, if not the pinned one"] = "",
    companion: Annotated[str, "a trained system whose vectors are added to the networks', or nothing"] = "starter",
    framework: Annotated[Framework, "who trained the embedding model, if it does not say"] = "",
    check: Annotated[bool, "first try the embedding model on known voices"] = True,
) -> None:
    models = [Path(file) if file else None for file in (embedding, segmentation)]
    manifest = make_neural(system_dir, models[0], models[1], locate(companion) if companion else None, framework, check)
    log(f"Made the system {system_dir}, whose id is {manifest.id}")


if __name__ == "__main__":
    run(main)
