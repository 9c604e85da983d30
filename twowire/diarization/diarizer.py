"""What every kind of diarizer offers."""

from typing import Protocol

from twowire.errors import InputError
from twowire.features.sound import Sound
from twowire.turns import Turn
from twowire.types import Array

SPEAKER_LIMIT = 20


class Diarizer(Protocol):
    @property
    def rate(self) -> int:
        """The sample rate at which it listens."""

    def diarize(
        self, sound: Sound, num_speakers: int | None = None, regions: Array | None = None, usual: int = 2
    ) -> list[Turn]:
        """Return the turns in time order. They overlap where people do.

        Speakers are named "1", "2", ... as they first appear; they are counted unless `num_speakers` is given.
        With `regions` (k, 2), nothing outside those stretches of seconds is heard. A count departs from the `usual`
        one only on good evidence.
        """


def check_count(num_speakers: int | None) -> None:
    if num_speakers is not None and not 1 <= num_speakers <= SPEAKER_LIMIT:
        raise InputError(f"the number of speakers must lie between 1 and {SPEAKER_LIMIT}, not {num_speakers}")
