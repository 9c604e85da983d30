"""From raw cepstra and one speaker's frames to the features that speakers are verified on."""

import re
from dataclasses import dataclass
from typing import Annotated

from twowire.errors import InputError
from twowire.features.cmvn import sliding_cmvn
from twowire.features.deltas import add_deltas
from twowire.types import Array


@dataclass(frozen=True)
class SpeakerFeatureOptions:
    """The defaults are the paper's front end."""

    columns: Annotated[str, "columns of the raw features to use, from 0, such as 0,20-48"] = "0-19"
    delta_order: Annotated[int, "time derivatives to append"] = 2
    delta_window: Annotated[int, "frames on each side that a derivative spans"] = 3
    cmn_window: Annotated[int, "frames of the speaker's speech over which the mean is removed"] = 300

    def __post_init__(self) -> None:
        if not re.fullmatch(r"\d{1,4}(-\d{1,4})?(,\d{1,4}(-\d{1,4})?)*", self.columns) or not all(self.ranges):
            raise InputError(f"--columns: expected numbers and rising ranges, such as 0,20-48, found '{self.columns}'")

    @property
    def ranges(self) -> list[range]:
        ends = [part.split("-") for part in self.columns.split(",")]
        return [range(int(pair[0]), int(pair[-1]) + 1) for pair in ends]


def speaker_features(mfcc: Array, mask: Array, options: SpeakerFeatureOptions) -> Array:
    """Return prepared features (frames in the mask, D) from raw cepstra (T, K) and a speaker's frames, (T,) bool.

    Derivatives see each frame's true neighbours. The mean sees only the speaker's own frames, joined end to end,
    because in a summed call the other voice has come down another line.
    """
    columns = [column for span in options.ranges for column in span]
    if max(columns) >= mfcc.shape[1]:
        raise InputError(f"--columns={options.columns} reaches beyond the features' {mfcc.shape[1]} columns")
    feats = add_deltas(mfcc.take(columns, axis=1), options.delta_order, options.delta_window)[mask]
    feats[:, : len(columns)] = sliding_cmvn(feats[:, : len(columns)], options.cmn_window, center=True)
    return feats
