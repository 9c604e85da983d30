"""The i-vector diarizer on disk, and the calls that it is trained on."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from twowire.diarization.activity import VoiceCounter
from twowire.diarization.ivectors import FrameDiarizer, IvectorDiarizer
from twowire.diarization.network import Network
from twowire.diarization.variability import diagonalise
from twowire.errors import InputError
from twowire.io import journal
from twowire.io.kaldi import tables
from twowire.io.kaldi.rttm import read_rttm
from twowire.io.log import skip
from twowire.io.places import Place
from twowire.storage import store
from twowire.storage.extractor import read_mfcc_options
from twowire.storage.total_variability import load_ubm_and_extractor
from twowire.turns import Turn
from twowire.types import Array

COUNTER, WITHIN = "voice counter", "within-speaker covariance"


def save_counter(place: Place, counter: VoiceCounter) -> None:
    layers = {f"layer{index}": layer for index, layer in enumerate(counter.network.layers)}
    store.save(place, COUNTER, {"deviations": counter.stds, **layers})


def save_within(place: Place, within: Array) -> None:
    store.save(place, WITHIN, {"within": within})


def load_ivector_diarizer(system: Path) -> IvectorDiarizer:
    options = read_mfcc_options(mfcc_config(system / "diarizer"))
    return IvectorDiarizer(replace(options, num_linear_ceps=0), load_frame_diarizer(system / "diarizer"))


def mfcc_config(folder: Path) -> Path:
    """Return a diarizer's options. One without a final.conf of its own was trained on its system's features."""
    return folder / "final.conf" if journal.exists(folder / "final.conf") else folder.parent / "mfcc.conf"


def load_frame_diarizer(folder: Path) -> FrameDiarizer:
    """Read the four models that steps/train_diarizer.sh leaves."""
    stds, *layers = store.load(folder / "final.counter", COUNTER).arrays.values()
    ubm, model = load_ubm_and_extractor(folder / "final.ubm", folder / "final.ie")
    within = store.load(folder / "final.within", WITHIN).arrays["within"]
    if len(stds) != ubm.dim or len(within) != model.rank:
        raise InputError(f"{folder}: its models were not trained together")
    return FrameDiarizer(VoiceCounter(Network(layers), stds), ubm, *diagonalise(model, within))


def read_labelled_calls(feats_rspecifier: str, rttm: Place) -> Iterator[tuple[str, Array, list[Turn]]]:
    """Yield each call's key, features and true turns. A call that the RTTM does not mention is skipped."""
    turns = read_rttm(rttm)
    for key, mfcc in tables.read_matrices(feats_rspecifier):
        if key in turns and mfcc.size:
            yield key, mfcc, turns[key]
        else:
            skip(key, f"no turns in {rttm}" if mfcc.size else "no frames")
