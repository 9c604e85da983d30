#!/usr/bin/env python3
"""Copy a neural system's two models, adding whatever they lack of the metadata that sherpa-onnx needs.

Example:
  local/benchmark/sherpa_models.py neural exp/benchmark
"""

from pathlib import Path

from twowire.cli import run
from twowire.storage.manifest import SEGMENTATION
from twowire.storage.neural import EMBEDDING
from twowire.storage.provided import locate

SEGMENTATION_METADATA = {
    "num_speakers": 3,
    "powerset_max_classes": 2,
    "num_classes": 7,
    "sample_rate": 16000,
    "window_size": 160000,
    "receptive_field_size": 991,
    "receptive_field_shift": 270,
}
EMBEDDING_METADATA = {
    "framework": "3d-speaker",
    "language": "any",
    "sample_rate": 16000,
    "normalize_samples": 1,
    "feature_normalize_type": "global-mean",
}


def main(system_dir: str, models_dir: Path) -> None:
    import onnx

    for source, name, wanted in (
        (SEGMENTATION, "segmentation.onnx", SEGMENTATION_METADATA),
        (EMBEDDING, "embedding.onnx", EMBEDDING_METADATA),
    ):
        model = onnx.load(locate(system_dir) / source)
        size = model.graph.output[-1].type.tensor_type.shape.dim[-1].dim_value
        added = {key: str(value) for key, value in {**wanted, "output_dim": size}.items()}
        onnx.helper.set_model_props(model, added | {entry.key: entry.value for entry in model.metadata_props})
        onnx.save(model, models_dir / name)


if __name__ == "__main__":
    run(main)
