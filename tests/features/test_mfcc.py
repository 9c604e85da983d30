import numpy as np
import pytest
import scipy.fft

from twowire.errors import InputError
from twowire.features.mfcc import MfccOptions, compute_fbank, compute_mfcc

TELEPHONE = {"sample_frequency": 8000, "num_ceps": 20, "high_freq": 3700}


def mfcc(samples, seed=0, **options):
    return compute_mfcc(samples, MfccOptions(**TELEPHONE | options), np.random.default_rng(seed))


def textbook_mfcc(frame):
    frame = frame - frame.mean()
    emphasised = frame - 0.97 * np.append(frame[0], frame[:-1])
    window = (0.5 - 0.5 * np.cos(2 * np.pi * np.arange(200) / 199)) ** 0.85
    power = np.abs(np.fft.rfft(emphasised * window, 256)) ** 2
    mels = 1127 * np.log(1 + np.array([20, 3700, *np.fft.rfftfreq(256, 1 / 8000)]) / 700)
    edges = np.linspace(mels[0], mels[1], 25)
    energies = [power @ np.interp(mels[2:], edges[i : i + 3], [0, 1, 0]) for i in range(23)]
    cepstra = scipy.fft.dct(np.log(energies), norm="ortho")[:20] * (1 + 11 * np.sin(np.pi * np.arange(20) / 22))
    edges = np.linspace(20, 3700, 42)
    energies = [power @ np.interp(np.fft.rfftfreq(256, 1 / 8000), edges[i : i + 3], [0, 1, 0]) for i in range(40)]
    return [np.log(frame @ frame), *cepstra[1:], *scipy.fft.dct(np.log(energies), norm="ortho")[1:]]


@pytest.mark.parametrize("linear", [0, 24])
def test_matches_the_textbook_steps_across_blocks(linear):
    samples = 500 + 3000 * np.random.default_rng(0).standard_normal(24000)
    expected = [textbook_mfcc(samples[start : start + 200]) for start in range(0, len(samples) - 199, 80)]
    np.testing.assert_allclose(
        mfcc(samples, dither=0, num_linear_ceps=linear), np.array(expected)[:, : 20 + linear], atol=2e-3
    )


@pytest.mark.parametrize("size", [200, 201])
def test_frames_of_even_and_odd_length_match_an_fft_under_a_window_with_raised_ends(size):
    frame = 3000 * np.random.default_rng(0).standard_normal(size)
    options = MfccOptions(**TELEPHONE, frame_length=size / 8 + 0.01, window_type="hamming", dither=0, raw_energy=False)
    centred = frame - frame.mean()
    shaped = (centred - 0.97 * np.append(centred[0], centred[:-1])) * np.hamming(size)
    mels = 1127 * np.log(1 + np.array([20, 3700, *np.fft.rfftfreq(256, 1 / 8000)]) / 700)
    edges, power = np.linspace(mels[0], mels[1], 25), np.abs(np.fft.rfft(shaped, 256)) ** 2
    energies = [power @ np.interp(mels[2:], edges[i : i + 3], [0, 1, 0]) for i in range(23)]
    np.testing.assert_allclose(compute_fbank(frame, options, None)[0], np.log(energies), atol=1e-4)
    assert compute_mfcc(frame, options, None)[0, 0] == pytest.approx(np.log(shaped @ shaped), abs=1e-4)


@pytest.mark.parametrize(
    ("num_samples", "snip_edges", "num_frames"),
    [(0, True, 0), (199, True, 0), (200, True, 1), (280, True, 2), (39, False, 0), (40, False, 1), (120, False, 2)],
)
def test_counts_the_frames_of_a_few_milliseconds(num_samples, snip_edges, num_frames):
    cepstra = mfcc(np.arange(num_samples), snip_edges=snip_edges)
    assert cepstra.shape == (num_frames, 20)
    assert np.isfinite(cepstra).all()


@pytest.mark.parametrize("samples", [np.zeros(800), np.full(800, 32767), np.tile([32767, -32768], 400)])
def test_silence_and_clipping_are_finite_without_dither(samples):
    assert np.isfinite(mfcc(samples, dither=0)).all()


def test_dither_has_the_stated_power_and_follows_the_seed():
    silence = np.zeros(80000, np.float32)
    cepstra = mfcc(silence, dither=2.0)
    assert np.exp(cepstra[:, 0]).mean() == pytest.approx(4 * 199, rel=0.02)
    assert np.array_equal(cepstra, mfcc(silence, dither=2.0))
    assert not np.array_equal(cepstra, mfcc(silence, seed=1, dither=2.0))
    assert not silence.any()


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ({"high_freq": 7600}, "--high-freq"),
        ({"frame_length": 0.025}, "--frame-length"),
        ({"frame_length": 1e6}, "--frame-length"),
        ({"frame_shift": 0.01}, "--frame-shift"),
        ({"num_ceps": 30}, "--num-ceps"),
        ({"num_mel_bins": 150}, "--num-mel-bins"),
        ({"num_linear_ceps": 40}, "--num-linear-ceps"),
        ({"dither": float("inf")}, "finite"),
    ],
)
def test_impossible_options_are_refused_by_name(options, named):
    with pytest.raises(InputError, match=named):
        MfccOptions(**TELEPHONE | options)
