"""Mel filter banks and cepstra with Kaldi's options and Kaldi's results."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Annotated, Literal, NamedTuple

import numpy as np
import scipy

from twowire.errors import InputError
from twowire.features.resample import to_rate
from twowire.seeding import rng_for
from twowire.turns import FRAMES_PER_SECOND
from twowire.types import Array

BLOCK_FRAMES = 512  # enough to hide the cost of each call, few enough for the cache
DITHER_SAMPLES = 1 << 15  # drawn at once, so that a long recording is not held a third time
MAX_FRAME_SAMPLES = 4096  # far above any frame of speech
LINEAR_BINS = 40
LOG_FLOOR = float(np.finfo(np.float32).eps)

WindowType = Literal["povey", "hamming", "hanning", "blackman", "rectangular"]


@dataclass(frozen=True)
class MfccOptions:
    """The options of Kaldi's compute-mfcc-feats, with its defaults, and one of our own at the end."""

    sample_frequency: Annotated[float, "rate in Hz at which audio is analysed; other rates are resampled"] = 16000.0
    frame_length: Annotated[float, "frame length in milliseconds"] = 25.0
    frame_shift: Annotated[float, "frame shift in milliseconds"] = 10.0
    snip_edges: Annotated[bool, "keep only whole frames; if false, reflect the signal at its ends"] = True
    dither: Annotated[float, "standard deviation of added noise, on the 16-bit scale"] = 1.0
    remove_dc_offset: Annotated[bool, "subtract each frame's mean"] = True
    preemphasis_coefficient: Annotated[float, "coefficient of the pre-emphasis filter"] = 0.97
    window_type: Annotated[WindowType, "analysis window"] = "povey"
    round_to_power_of_two: Annotated[bool, "pad frames to a power of two"] = True
    num_mel_bins: Annotated[int, "number of triangular mel filters"] = 23
    low_freq: Annotated[float, "lower edge of the filters in Hz"] = 20.0
    high_freq: Annotated[float, "upper edge in Hz; if not positive, an offset from the Nyquist frequency"] = 0.0
    num_ceps: Annotated[int, "number of cepstra, C0 included"] = 13
    cepstral_lifter: Annotated[float, "liftering constant; 0 turns it off"] = 22.0
    use_energy: Annotated[bool, "replace C0 with the log energy"] = True
    raw_energy: Annotated[bool, "measure energy before pre-emphasis and windowing"] = True
    energy_floor: Annotated[float, "floor on the energy, before the logarithm"] = 0.0
    num_linear_ceps: Annotated[int, "append this many cepstra, from C1, of filters evenly spaced in Hz"] = 0

    def __post_init__(self) -> None:
        if not all(math.isfinite(value) for value in vars(self).values() if isinstance(value, float)):
            raise InputError("MFCC options must be finite numbers")
        if not 0 <= self.low_freq < self.top_freq <= self.sample_frequency / 2:
            raise InputError(
                f"--low-freq={self.low_freq:g} and --high-freq={self.high_freq:g} "
                f"give no band below half of --sample-frequency={self.sample_frequency:g}"
            )
        if not 2 <= self.frame_samples <= MAX_FRAME_SAMPLES:
            raise InputError(f"--frame-length gives {self.frame_samples} samples; 2 to {MAX_FRAME_SAMPLES} are allowed")
        if self.shift_samples < 1:
            raise InputError(f"--frame-shift={self.frame_shift:g} is less than one sample; it is in milliseconds")
        if not 1 <= self.num_ceps <= self.num_mel_bins:
            raise InputError(f"--num-ceps={self.num_ceps} must lie between 1 and --num-mel-bins={self.num_mel_bins}")
        if self.num_mel_bins > self.frame_samples or not _mel_filters(self).any(axis=0).all():
            raise InputError(f"--num-mel-bins={self.num_mel_bins} leaves a filter empty; use fewer, or longer frames")
        if not 0 <= self.num_linear_ceps < LINEAR_BINS:
            raise InputError(f"--num-linear-ceps={self.num_linear_ceps} must lie between 0 and {LINEAR_BINS - 1}")

    @property
    def rate(self) -> int:
        return round(self.sample_frequency)

    @property
    def dim(self) -> int:
        return self.num_ceps + self.num_linear_ceps

    @property
    def frame_samples(self) -> int:
        return int(self.sample_frequency * 0.001 * self.frame_length)

    @property
    def shift_samples(self) -> int:
        return int(self.sample_frequency * 0.001 * self.frame_shift)

    @property
    def fft_size(self) -> int:
        return 1 << (self.frame_samples - 1).bit_length() if self.round_to_power_of_two else self.frame_samples

    @property
    def top_freq(self) -> float:
        return self.high_freq if self.high_freq > 0 else self.sample_frequency / 2 + self.high_freq

    def num_frames(self, num_samples: int) -> int:
        if self.snip_edges:
            return max(0, 1 + (num_samples - self.frame_samples) // self.shift_samples)
        return (num_samples + self.shift_samples // 2) // self.shift_samples


def check_frame_shift(options: MfccOptions) -> None:
    """Turns and durations count frames at one fixed rate."""
    if options.frame_shift * FRAMES_PER_SECOND != 1000:
        raise InputError(f"--frame-shift={options.frame_shift:g}: the steps need frames 10 ms apart")


def compute_mfcc(samples: Array, options: MfccOptions, rng: "np.random.Generator") -> Array:
    """Return float32 cepstra (frames, dim) of samples (n,) on the 16-bit scale; no rows if they are too few.

    Dither is uniform and added once to the signal, where Kaldi draws Gaussian noise for each overlapping frame.
    Its power and spectrum are the same, at a tenth of the cost.
    """
    cepstra = np.empty((options.num_frames(len(samples)), options.dim), np.float32)
    if len(cepstra) == 0:
        return cepstra
    dct = _matrices(options).dct
    for rows, banks, measured in _analyse(samples, options, rng):
        out = cepstra[rows]
        np.matmul(banks, dct, out=out)
        if options.use_energy:
            out[:, 0] = np.log(np.maximum(np.vecdot(measured, measured), max(LOG_FLOOR, options.energy_floor)))
    return cepstra


def compute_fbank(samples: Array, options: MfccOptions, rng: "np.random.Generator") -> Array:
    """As `compute_mfcc`, but stop at the log mel energies (frames, num_mel_bins), as Kaldi's compute-fbank-feats."""
    energies = np.empty((options.num_frames(len(samples)), options.num_mel_bins), np.float32)
    if len(energies):
        for rows, banks, _ in _analyse(samples, options, rng):
            energies[rows] = banks[:, : options.num_mel_bins]
    return energies


def mfcc_of_call(samples: Array, rate: int, options: MfccOptions) -> Array:
    """As `compute_mfcc`, from any rate. The dither is always the same, so a call's name cannot change its score."""
    return compute_mfcc(to_rate(samples, rate, options.rate), options, rng_for(0, ""))


def _analyse(samples: Array, options: MfccOptions, rng: "np.random.Generator") -> Iterator[tuple[slice, Array, Array]]:
    """Yield, for each block of frames, its rows, the log energy in each filter, and the samples that C0 measures.

    Frames are padded to the size of the FFT at once, since NumPy is twice as fast on arrays without gaps.
    """
    frames, size = _cut_frames(samples, options, rng)[: options.num_frames(len(samples))], options.frame_samples
    window, filters, _ = _matrices(options)
    buffers = np.zeros((2, min(len(frames), BLOCK_FRAMES), options.fft_size), np.float32)
    for start in range(0, len(frames), BLOCK_FRAMES):
        rows = slice(start, start + BLOCK_FRAMES)
        block = frames[rows]
        centred, shaped = buffers[:, : len(block)]
        offsets = np.einsum("tn->t", block)[:, None] / size if options.remove_dc_offset else 0
        np.subtract(block, offsets, out=centred[:, :size])
        _emphasise(centred, options.preemphasis_coefficient, shaped)
        shaped *= window[: len(block)]
        parts = scipy.fft.rfft(shaped).view(np.float32)
        np.square(parts, out=parts)
        banks = (parts[:, ::2] + parts[:, 1::2]) @ filters
        yield rows, np.log(np.maximum(banks, LOG_FLOOR)), centred if options.raw_energy else shaped


def _emphasise(frames: Array, share: float, out: Array) -> None:
    """Subtract from each sample a share of the one before it; a frame's first sample stands in for its own."""
    np.multiply(frames.ravel()[:-1], share, out=out.ravel()[1:])
    out[:, 0] = share * frames[:, 0]
    np.subtract(frames, out, out=out)


def _cut_frames(samples: Array, options: MfccOptions, rng: "np.random.Generator") -> Array:
    """Return a view (at least num_frames, frame_samples) of the dithered signal."""
    signal, size = np.asarray(samples, np.float32), options.frame_samples
    if options.snip_edges:
        signal = signal.copy()
    else:
        signal = np.pad(signal, size, mode="symmetric")[size + options.shift_samples // 2 - size // 2 :]
    if options.dither:
        for piece in np.array_split(signal, 1 + len(signal) // DITHER_SAMPLES):
            noise = rng.random(len(piece), np.float32)
            noise -= 0.5
            noise *= options.dither * math.sqrt(12)
            piece += noise
    return np.lib.stride_tricks.sliding_window_view(signal, size)[:: options.shift_samples]


class _Matrices(NamedTuple):
    window: Array  # padded to the size of the FFT, and repeated for each frame of a block
    filters: Array
    dct: Array


@lru_cache(maxsize=4)
def _matrices(options: MfccOptions) -> _Matrices:
    filters, dct = _mel_filters(options), _dct(options.num_mel_bins, options.num_ceps) * _lifter(options)
    if extra := options.num_linear_ceps:
        filters = np.hstack([filters, _triangles(options, LINEAR_BINS, np.asarray)])
        linear_dct = _dct(LINEAR_BINS, 1 + extra)[:, 1:]
        dct = np.block([[dct, np.zeros((len(dct), extra))], [np.zeros((LINEAR_BINS, options.num_ceps)), linear_dct]])
    filters = np.pad(filters, ((0, 1), (0, 0)))  # as in Kaldi, the highest frequency is not used
    window = np.zeros((BLOCK_FRAMES, options.fft_size))
    window[:, : options.frame_samples] = _window(options.window_type, options.frame_samples)
    return _Matrices(*(matrix.astype(np.float32) for matrix in (window, filters, dct)))


def _window(kind: WindowType, size: int) -> Array:
    return {
        "povey": np.hanning(size) ** 0.85,
        "hamming": np.hamming(size),
        "hanning": np.hanning(size),
        "blackman": np.blackman(size),
        "rectangular": np.ones(size),
    }[kind]


def _mel_filters(options: MfccOptions) -> Array:
    return _triangles(options, options.num_mel_bins, lambda hertz: 1127 * np.log1p(hertz / 700))


def _triangles(options: MfccOptions, count: int, scale: Callable[[Array], Array]) -> Array:
    """Return filters (fft_size / 2, count) that are evenly spaced, and straight, on a scale of frequency."""
    bins = scale(np.arange(options.fft_size // 2) * options.sample_frequency / options.fft_size)
    low, high = scale(np.array([options.low_freq, options.top_freq]))
    edges, spacing = np.linspace(low, high, count + 2, retstep=True)
    return np.maximum(0, 1 - np.abs(bins[:, None] - edges[1:-1]) / spacing)


def _dct(size: int, count: int) -> Array:
    """Return the first columns (size, count) of the orthonormal DCT-II."""
    orders = np.arange(count)
    return np.cos(np.pi / size * np.outer(np.arange(size) + 0.5, orders)) * np.sqrt(np.where(orders, 2, 1) / size)


def _lifter(options: MfccOptions) -> Array | float:
    lifter = options.cepstral_lifter
    return 1 + lifter / 2 * np.sin(np.pi * np.arange(options.num_ceps) / lifter) if lifter else 1.0
