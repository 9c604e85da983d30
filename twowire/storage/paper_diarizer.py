"""The paper's diarizer on disk, as steps/train_paper_diarizer.sh leaves it."""

from pathlib import Path

from twowire.diarization.paper import PaperDiarizer
from twowire.storage.extractor import read_mfcc_options
from twowire.storage.total_variability import load_ubm_and_extractor


def load_paper_diarizer(system: Path) -> PaperDiarizer:
    folder = system / "diarizer"
    options = read_mfcc_options(folder / "final.conf")
    return PaperDiarizer(options, *load_ubm_and_extractor(folder / "final.ubm", folder / "final.ie"))
