"""Audio that is declared wrongly: with another sample rate than its own, or as the other of G.711's two codings."""

from functools import cache, partial

import numpy as np

from twowire.analysis.call import Playing
from twowire.diarization.channels import mix
from twowire.embedding.quality import RATE
from twowire.features.resample import to_rate
from twowire.io.audio import Audio, g711
from twowire.io.audio.spool import gather, take
from twowire.io.kaldi.segments import TO_THE_END
from twowire.io.kaldi.sources import Source
from twowire.storage.extractor import load_speech_model
from twowire.types import Array

TRUE_RATES = 8000, 16000  # at which calls are recorded
CLIPS, CLIP_SECONDS = 5, 3  # the number and length of the clips that a call is judged from
CLEAR_FLATNESS = 0.6  # by which the other coding must be less flat
_FRAME, _PIECE = 256, 1 << 20


def mended(source: Source, audio: Audio) -> Playing:
    """Return a call's audio as it was meant to be played, with a note if that is not as it was declared."""
    if audio.rate == audio.own_rate and (declared := g711.coding_of(clips := _clips(audio.samples, audio.rate))):
        recode = partial(g711.as_the_other, declared=declared)
        if _flatness(recode(clips)) < _flatness(clips) - CLEAR_FLATNESS:
            starts = range(0, len(audio.samples), _PIECE)
            samples = gather((recode(take(audio.samples, at, at + _PIECE)) for at in starts), clips[0].size)
            note = f"declared as {declared}, but analysed as {g711.OTHER[declared]}, which it seems to be"
            return Playing(samples.reshape(audio.samples.shape), audio.rate, _joined(audio.note, note))
    return _at_natural_speed(source, audio)


def _flatness(samples: Array) -> float:
    """Return the mean log spectral flatness of the frames with sound. The wrong coding adds noise, which is flat."""
    frames = samples.T.ravel()[: samples.size // _FRAME * _FRAME].reshape(-1, _FRAME)
    frames = frames[np.count_nonzero(np.diff(np.sort(frames)), axis=1) > _FRAME / 6]  # the same ones in either coding
    power = np.abs(np.fft.rfft(frames * np.hanning(_FRAME))) ** 2 + 1
    return float(np.sum(np.log(power).mean(axis=1) - np.log(power.mean(axis=1))) / (len(power) + 1))


def _joined(*notes: str) -> str:
    return "; ".join(filter(None, notes))


def _at_natural_speed(source: Source, audio: Audio) -> Playing:
    """Return a call's audio, corrected if it clearly plays at the wrong speed.

    A call for which the user gave any times is left as it is.
    """
    hints, as_it_is = source.hints, Playing(audio.samples, audio.rate, audio.note)
    if hints.regions or hints.turns is not None or (hints.start, hints.end) != (0, TO_THE_END):
        return as_it_is

    @cache
    def slowed(speed: float) -> Array:
        return source.read(round(RATE * speed)).samples

    def clips(speed: float) -> Array:
        """The file is read again only if the first reading dropped a band that is now needed."""
        rate = round(audio.rate / speed)
        is_whole = rate >= RATE or audio.rate >= audio.own_rate
        return to_rate(mix(_clips(audio.samples, rate)), rate, RATE) if is_whole else mix(_clips(slowed(speed), RATE))

    speeds = {2.0, *(audio.own_rate / rate for rate in TRUE_RATES)} - {1.0}
    others = {speed: partial(clips, speed) for speed in sorted(speeds)}
    is_suspect = TRUE_RATES[0] < audio.own_rate < TRUE_RATES[1]
    if (speed := load_speech_model().likeliest_speed(clips(1), others, is_suspect)) == 1:
        return as_it_is
    fault = f"{speed:.3g} times too fast" if speed > 1 else f"{1 / speed:.3g} times too slowly"
    note = f"plays {fault}, and was analysed at its natural speed"
    return Playing(slowed(speed), RATE, _joined(audio.note, note), speed)


def _clips(samples: Array, rate: int) -> Array:
    """Return a few stretches from all over a call, end to end."""
    size = CLIP_SECONDS * rate
    starts = np.linspace(0, max(len(samples) - size, 0), min(CLIPS, len(samples) // size + 1)).astype(int)
    return np.concatenate([take(samples, start, start + size) for start in starts])
