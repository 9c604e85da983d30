"""The two ONNX files of a neural system."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from twowire.diarization.neural import NeuralDiarizer
from twowire.diarization.windows import Segmenter
from twowire.embedding.xvectors import NeuralExtractor
from twowire.errors import blame
from twowire.features.embedder import Embedder, Framework
from twowire.features.graph import Graph
from twowire.io import journal, ownership
from twowire.io.content import file_digest
from twowire.io.log import warn
from twowire.io.options import read_config
from twowire.io.places import open_input, open_output, write_text
from twowire.seeding import rng_for
from twowire.storage import hub, model_check
from twowire.storage.manifest import SEGMENTATION
from twowire.turns import FRAMES_PER_SECOND

EMBEDDING = "any/final.onnx"
EMBEDDING_OPTIONS = "any/final.conf"  # only where the model's metadata would mislead
WESPEAKER_NAMES = "feats", "embs"
SHARED_DIM = 192  # of WeSpeaker's ECAPA-TDNN, and of 3D-Speaker's models, which others export under WeSpeaker's names


@dataclass(frozen=True)
class EmbeddingOptions:
    framework: Framework = ""


def load_neural_extractor(system: Path, gender: str) -> NeuralExtractor:
    return NeuralExtractor(_system_embedder(system))


def load_neural_diarizer(system: Path) -> NeuralDiarizer:
    return NeuralDiarizer(load_segmenter(system / SEGMENTATION), _system_embedder(system))


def load_checked_embedder(path: Path, framework: Framework = "", check: bool = True) -> Embedder:
    """Load a model that is not yet part of a system: work out what features it takes, and try it on known voices."""
    with blame(path):
        graph = _load_graph(path)
        embedder = Embedder(graph, framework or _guess_framework(path, graph))
        if check:
            model_check.require_sound(embedder)
    return embedder


def load_segmenter(path: Path) -> Segmenter:
    with blame(path):
        return Segmenter(_load_graph(path))


def save_models(
    system: Path, embedding: Path | None, segmentation: Path | None, framework: Framework = "", check: bool = True
) -> None:
    """Copy both models into a system, once both are seen to work. One that is not given is fetched."""
    fetched = hub.fetch([pin for pin, own in ((hub.EMBEDDING, embedding), (hub.SEGMENTATION, segmentation)) if not own])
    embedder = load_checked_embedder(embedding := embedding or next(fetched), framework, check)
    with blame(segmentation := segmentation or next(fetched)):
        segmenter = load_segmenter(segmentation)
        segmenter.posteriors(rng_for(0, "").standard_normal((1, 1, segmenter.rate // FRAMES_PER_SECOND), "float32"))
    for name, source in ((EMBEDDING, embedding), (SEGMENTATION, segmentation)):
        with open_output(system / name) as out:
            out.write(source.read_bytes())
    if embedder.framework != Embedder(_load_graph(embedding)).framework:
        write_text(system / EMBEDDING_OPTIONS, f"--framework={embedder.framework}\n")
    else:
        ownership.remove_stale(system / EMBEDDING_OPTIONS)


def _guess_framework(path: Path, graph: Graph) -> Framework:
    """WeSpeaker's own exports have no metadata, but are known by the names of their input and output."""
    if graph.metadata.keys() & {"framework", "normalize_samples"} or graph.names != WESPEAKER_NAMES:
        return ""
    if graph.output_shape[-1] != SHARED_DIM:
        return "wespeaker"
    ours, theirs = (model_check.margin(Embedder(graph, name)) for name in ("3d-speaker", "wespeaker"))
    guess: Framework = "wespeaker" if theirs > ours + model_check.LEAST_MARGIN else "3d-speaker"
    other = "3d-speaker" if guess == "wespeaker" else "wespeaker"
    warn(f"{path}: it does not say who made it, and is taken for a model of {guess}; if not, give --framework {other}")
    return guess


def _system_embedder(system: Path) -> Embedder:
    options = EmbeddingOptions()
    if journal.exists(system / EMBEDDING_OPTIONS):
        options = read_config(system / EMBEDDING_OPTIONS, options)
    with blame(system / EMBEDDING):
        return Embedder(_load_graph(system / EMBEDDING), options.framework)


def _load_graph(path: Path) -> Graph:
    journal.note_file("read", path)
    return _graph(path, file_digest(path))


@lru_cache(maxsize=2)  # the diarizer and the extractor share the embedding model
def _graph(path: Path, _content: str) -> Graph:
    with open_input(path) as stream:
        return Graph(stream.read())
