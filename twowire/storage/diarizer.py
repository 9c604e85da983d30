"""The diarizer on disk, and the tables that say what is already known about each recording."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from twowire.diarization.activity import VoiceCounter
from twowire.diarization.ivectors import SPEAKER_LIMIT, Diarizer
from twowire.diarization.network import Network
from twowire.diarization.variability import diagonalise
from twowire.errors import InputError
from twowire.io import tables
from twowire.io.lists import TO_THE_END
from twowire.io.log import skip
from twowire.io.places import Place
from twowire.io.rttm import read_rttm
from twowire.io.text import parse_number, read_keyed_lines
from twowire.storage import store
from twowire.storage.total_variability import load_ubm_and_extractor
from twowire.turns import FRAMES_PER_SECOND, Turn
from twowire.types import Array

COUNTER, WITHIN = "voice counter", "within-speaker covariance"


def save_counter(place: Place, counter: VoiceCounter) -> None:
    layers = {f"layer{index}": layer for index, layer in enumerate(counter.network.layers)}
    store.save(place, COUNTER, {"deviations": counter.deviations, **layers})


def save_within(place: Place, within: Array) -> None:
    store.save(place, WITHIN, {"within": within})


def load_diarizer(folder: Path) -> Diarizer:
    """Read the four `final` files that steps/train_diarizer.sh leaves."""
    deviations, *layers = store.load(folder / "final.counter", COUNTER).arrays.values()
    ubm, model = load_ubm_and_extractor(folder / "final.ubm", folder / "final.ie")
    within = store.load(folder / "final.within", WITHIN).arrays["within"]
    if len(deviations) != ubm.dim or len(within) != model.rank:
        raise InputError(f"{folder}: its models were not trained together")
    return Diarizer(VoiceCounter(Network(layers), deviations), ubm, *diagonalise(model, within))


def read_speaker_counts(place: Place) -> dict[str, int]:
    """Read reco2num_spk."""
    counts = {}
    for number, key, count in read_keyed_lines(place):
        if count not in map(str, range(1, SPEAKER_LIMIT + 1)):
            raise InputError(f"{place}, line {number}: expected 1 to {SPEAKER_LIMIT} speakers, found '{count}'")
        counts[key] = int(count)
    return counts


def read_regions(place: Place) -> dict[str, Array]:
    """Read lines of `recording start end start end...` as seconds (regions, 2). An end may be TO_THE_END."""
    regions = {}
    for number, key, rest in read_keyed_lines(place):
        times = np.array([parse_number(field, place, number) for field in rest.split()])
        times[1::2][times[1::2] == TO_THE_END] = np.inf
        if len(times) % 2 or not np.all((times[::2] >= 0) & (times[::2] <= times[1::2])):
            raise InputError(f"{place}, line {number}: expected pairs of a start and a later end, in seconds")
        regions[key] = times.reshape(-1, 2)
    return regions


def region_mask(regions: Array, num_frames: int) -> Array:
    """Return which frames lie in any of the regions, (num_frames,) bool."""
    mask = np.zeros(num_frames, dtype=bool)
    for start, stop in np.rint(np.minimum(regions, num_frames / FRAMES_PER_SECOND) * FRAMES_PER_SECOND).astype(int):
        mask[start:stop] = True
    return mask


def read_labelled_calls(feats_rspecifier: str, rttm: Place) -> Iterator[tuple[str, Array, list[Turn]]]:
    """Yield each call's key, features and true turns. A call that the RTTM does not mention is skipped."""
    turns = read_rttm(rttm)
    for key, mfcc in tables.read_matrices(feats_rspecifier):
        if key in turns and mfcc.size:
            yield key, mfcc, turns[key]
        else:
            skip(key, f"no turns in {rttm}" if mfcc.size else "no frames")
