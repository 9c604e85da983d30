"""The two ONNX files of a neural system."""

from functools import lru_cache
from pathlib import Path

from twowire.diarization.neural import NeuralDiarizer
from twowire.diarization.windows import Segmenter
from twowire.embedding.xvectors import NeuralExtractor
from twowire.features.embedder import Embedder
from twowire.features.graph import Graph
from twowire.io import journal
from twowire.io.archives import blame
from twowire.io.content import file_digest
from twowire.io.places import open_input, open_output
from twowire.seeding import rng_for
from twowire.storage import hub
from twowire.turns import FRAMES_PER_SECOND

EMBEDDING, SEGMENTATION = "any/final.onnx", "diarizer/final.onnx"


def load_neural_extractor(system: Path, gender: str) -> NeuralExtractor:
    return NeuralExtractor(load_embedder(system / EMBEDDING))


def load_neural_diarizer(system: Path) -> NeuralDiarizer:
    return NeuralDiarizer(load_segmenter(system / SEGMENTATION), load_embedder(system / EMBEDDING))


def load_embedder(path: Path) -> Embedder:
    with blame(path):
        return Embedder(_load_graph(path))


def load_segmenter(path: Path) -> Segmenter:
    with blame(path):
        return Segmenter(_load_graph(path))


def save_models(system: Path, embedding: Path | None, segmentation: Path | None) -> None:
    """Copy both models into a system, once both are seen to work. One that is not given is fetched."""
    fetched = hub.fetch([pin for pin, own in ((hub.EMBEDDING, embedding), (hub.SEGMENTATION, segmentation)) if not own])
    rng = rng_for(0, "")
    with blame(embedding := embedding or next(fetched)):
        load_embedder(embedding).embed(rng.standard_normal(16000, "float32"))
    with blame(segmentation := segmentation or next(fetched)):
        segmenter = load_segmenter(segmentation)
        segmenter.posteriors(rng.standard_normal((1, 1, segmenter.rate // FRAMES_PER_SECOND), "float32"))
    for name, source in ((EMBEDDING, embedding), (SEGMENTATION, segmentation)):
        with open_output(system / name) as out:
            out.write(source.read_bytes())


def _load_graph(path: Path) -> Graph:
    journal.note_file("read", path)
    return _graph(path, file_digest(path))


@lru_cache(maxsize=2)  # the diarizer and the extractor share the embedding model
def _graph(path: Path, _content: str) -> Graph:
    with open_input(path) as stream:
        return Graph(stream.read())
