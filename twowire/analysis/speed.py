"""Files whose header gives the wrong sample rate, so that they play too fast or too slowly."""

from functools import cache, partial

import numpy as np

from twowire.analysis.call import Playing
from twowire.diarization.channels import mix
from twowire.embedding.quality import RATE
from twowire.features.resample import to_rate
from twowire.io.audio import Audio, read_recording
from twowire.io.audio.spool import take
from twowire.io.kaldi.lists import TO_THE_END
from twowire.io.kaldi.sources import Source
from twowire.storage.extractor import load_speech_model
from twowire.types import Array

TRUE_RATES = 8000, 16000  # at which calls are recorded
CLIPS, CLIP_SECONDS = 5, 3  # the number and length of the clips that the speed is judged from


def at_natural_speed(source: Source, audio: Audio) -> Playing:
    """Return a call's audio, corrected if it clearly plays at the wrong speed.

    A call for which the user gave any times is left as it is.
    """
    hints, as_it_is = source.hints, Playing(audio.samples, audio.rate, audio.note)
    if not audio.own_rate or hints.regions or hints.turns is not None or (hints.start, hints.end) != (0, TO_THE_END):
        return as_it_is

    @cache
    def slowed(speed: float) -> Array:
        return read_recording(source.place, round(RATE * speed), hints.channel).samples

    def clips(speed: float) -> Array:
        """The file is read again only if the first reading dropped a band that is now needed."""
        rate = round(audio.rate / speed)
        return (
            _clips(audio.samples, rate) if rate >= RATE or audio.rate >= audio.own_rate else _clips(slowed(speed), RATE)
        )

    speeds = {2.0, *(audio.own_rate / rate for rate in TRUE_RATES)} - {1.0}
    others = {speed: partial(clips, speed) for speed in sorted(speeds)}
    if (speed := load_speech_model().likeliest_speed(clips(1), others)) == 1:
        return as_it_is
    fault = f"{speed:.3g} times too fast" if speed > 1 else f"{1 / speed:.3g} times too slowly"
    note = f"plays {fault}, and was analysed at its natural speed"
    return Playing(slowed(speed), RATE, "; ".join(filter(None, [audio.note, note])), speed)


def _clips(samples: Array, rate: int) -> Array:
    """Return a few stretches from all over a call, end to end, at RATE."""
    size = CLIP_SECONDS * rate
    starts = np.linspace(0, max(len(samples) - size, 0), min(CLIPS, len(samples) // size + 1)).astype(int)
    return to_rate(mix(np.concatenate([take(samples, start, start + size) for start in starts])), rate, RATE)
