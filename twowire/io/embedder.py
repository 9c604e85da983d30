"""The files of a system that turn speech into vectors."""

from pathlib import Path

from twowire.cli.options import read_config
from twowire.features.speaker import SpeakerFeatureOptions
from twowire.io.extractor import load_ubm_and_extractor
from twowire.ivector.embedder import Embedder


def load_embedder(folder: Path) -> Embedder:
    """Read final.conf, final.ubm and final.ie from one gender's folder of a system."""
    options = read_config(folder / "final.conf", SpeakerFeatureOptions())
    return Embedder(options, *load_ubm_and_extractor(folder / "final.ubm", folder / "final.ie"))
