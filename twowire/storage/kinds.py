"""How to load each kind of part that a manifest can name."""

from collections.abc import Callable
from pathlib import Path

from twowire.diarization.diarizer import Diarizer
from twowire.embedding.extractor import Extractor
from twowire.storage.diarizer import load_ivector_diarizer
from twowire.storage.extractor import load_ivector_extractor

DIARIZERS: dict[str, Callable[[Path], Diarizer]] = {"ivector": load_ivector_diarizer}
EXTRACTORS: dict[str, Callable[[Path, str], Extractor]] = {"ivector": load_ivector_extractor}
