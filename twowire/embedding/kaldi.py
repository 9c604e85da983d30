"""An `Extractor` that Kaldi trained, with the front end of its sid/extract_ivectors.sh."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

import numpy as np

from twowire.embedding.extractor import Speech
from twowire.embedding.masks import lone_side, split_sides
from twowire.errors import InputError
from twowire.features.cmvn import sliding_cmvn
from twowire.features.deltas import add_deltas
from twowire.features.mfcc import MfccOptions, mfcc_of_call
from twowire.features.sound import Sound
from twowire.gmm.full import FullGmm, Pruning
from twowire.ivector.kaldi import KaldiVariability
from twowire.ivector.memory import extraction_bytes
from twowire.turns import Turn, to_masks
from twowire.types import Array

CMN_WINDOW = 300
RAW_LEVEL = 3  # standard deviations; about 7 in raw features, and under 1 once a mean is subtracted


@dataclass(frozen=True)
class KaldiOptions(Pruning):
    """With the options of Kaldi's add-deltas and compute-vad, and those programs' defaults."""

    apply_cmn: Annotated[bool, "subtract a sliding mean, as the option of that name did in training"] = True
    delta_order: Annotated[int, "time derivatives to append"] = 2
    delta_window: Annotated[int, "frames on each side that a derivative spans"] = 2
    vad_energy_threshold: Annotated[float, "log energy above which a frame is loud"] = 5.0
    vad_energy_mean_scale: Annotated[float, "share of the mean log energy that is added to it"] = 0.5
    vad_frames_context: Annotated[int, "frames on each side that vote"] = 0
    vad_proportion_threshold: Annotated[float, "share of them that must be loud"] = 0.6

    def __post_init__(self) -> None:
        super().__post_init__()
        if not 0 <= self.vad_frames_context <= 1000:
            raise InputError("--vad-frames-context must lie between 0 and 1000")

    def voiced(self, energies: Array) -> Array:
        """Return compute-vad's decisions, (T,) bool, for log energies (T,)."""
        if not len(energies):
            return np.zeros(0, dtype=bool)
        loud = energies > self.vad_energy_threshold + self.vad_energy_mean_scale * energies.mean()
        reach = self.vad_frames_context
        votes, voters = (np.convolve(x, np.ones(2 * reach + 1))[reach : reach + len(x)] for x in (loud, loud | True))
        return np.asarray(votes >= voters.astype(np.float32) * np.float32(self.vad_proportion_threshold))


def was_trained_with_cmn(ubm: FullGmm) -> bool:
    """Kaldi does not record it, but the UBM shows it. The first feature is the level of the speech, which lies far
    above 0 unless a mean was taken from it.
    """
    levels, mean = ubm.means[:, 0], ubm.weights @ ubm.means[:, 0]
    variance = ubm.weights @ ((levels - mean) ** 2 + np.linalg.inv(ubm.precisions)[:, 0, 0])
    return bool(abs(mean) < RAW_LEVEL * np.sqrt(variance))


@dataclass(frozen=True)
class KaldiExtractor:
    """Kaldi expects one speaker to a channel.

    In a summed call, it is given everything but the other speakers' turns.
    """

    mfcc: MfccOptions
    options: KaldiOptions
    ubm: FullGmm
    model: KaldiVariability

    @property
    def rate(self) -> int:
        return self.mfcc.rate

    @property
    def batch_size(self) -> int:
        return self.model.batch_size if self.model.whitened.is_large else 1

    @property
    def memory(self) -> int:
        return extraction_bytes(*self.model.whitened.loadings.shape) + 4 * self.ubm.precisions.nbytes

    def listen(self, sound: Sound, turns: Sequence[Turn] | None) -> list[Speech]:
        mfcc = mfcc_of_call(sound.at(self.rate), self.rate, self.mfcc)
        feats = add_deltas(mfcc, self.options.delta_order, self.options.delta_window)
        if turns is None:
            [side] = lone_side(self.options.voiced(mfcc[:, 0]))
            return [Speech(side.turns, side.seconds, self._stats(feats, side.mask))]
        masks = to_masks(turns, len(mfcc))
        voices = sum(masks.values())
        channels = {name: voices == mask for name, mask in masks.items()}
        voiced = np.zeros(len(mfcc), dtype=bool)
        for channel in channels.values():
            voiced[channel] = self.options.voiced(mfcc[channel, 0])
        sides = [(side, channels[side.turns[0].speaker]) for side in split_sides(turns, voiced)]
        return [Speech(side.turns, side.seconds, self._stats(feats[own], side.mask[own])) for side, own in sides]

    def embed(self, sides: Sequence[Speech]) -> Array:
        return self.model.extract(np.stack([side.summary for side in sides]))

    def _stats(self, feats: Array, voiced: Array) -> Array:
        feats = sliding_cmvn(feats, CMN_WINDOW, center=True) if self.options.apply_cmn else feats
        return self.ubm.stats(feats[voiced], self.options)
