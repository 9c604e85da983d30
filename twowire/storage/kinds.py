"""How to load each kind of part that a manifest can name."""

from collections.abc import Callable
from pathlib import Path

from twowire.diarization.diarizer import Diarizer
from twowire.embedding.extractor import Extractor
from twowire.storage.diarizer import load_ivector_diarizer
from twowire.storage.extractor import load_ivector_extractor
from twowire.storage.kaldi_extractor import load_kaldi_extractor
from twowire.storage.neural import load_neural_diarizer, load_neural_extractor
from twowire.storage.paper_diarizer import load_paper_diarizer

DIARIZERS: dict[str, Callable[[Path], Diarizer]] = {
    "ivector": load_ivector_diarizer,
    "neural": load_neural_diarizer,
    "paper": load_paper_diarizer,
}
EXTRACTORS: dict[str, Callable[[Path, str], Extractor]] = {
    "ivector": load_ivector_extractor,
    "kaldi": load_kaldi_extractor,
    "neural": load_neural_extractor,
}
