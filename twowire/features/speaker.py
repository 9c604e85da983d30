"""From raw MFCCs and one speaker's frames to the features that speakers are verified on."""

from dataclasses import dataclass
from typing import Annotated

from twowire.features.cmvn import sliding_cmvn
from twowire.features.deltas import add_deltas
from twowire.types import Array


@dataclass(frozen=True)
class SpeakerFeatureOptions:
    delta_order: Annotated[int, "time derivatives to append"] = 1
    delta_window: Annotated[int, "frames on each side that a derivative spans"] = 2
    cmn_window: Annotated[int, "frames of the speaker's speech over which the mean is removed"] = 300


def speaker_features(mfcc: Array, mask: Array, options: SpeakerFeatureOptions) -> Array:
    """Return ready features (frames in the mask, D) from MFCCs (T, K) and a speaker's frames, (T,) bool."""
    feats = add_deltas(mfcc, options.delta_order, options.delta_window)[mask]
    return sliding_cmvn(feats, options.cmn_window, center=True)
