"""Telling whether some MFCCs were made with given options, which an archive does not record.

In a pause, a cepstrum jitters from frame to frame by an amount that depends on the filters' widths, the frame's length
and the lifter, and hardly on the noise's colour or level. So the jitter of white noise shows what to expect.
"""

from collections.abc import Iterable

import numpy as np
import scipy

from twowire.errors import InputError
from twowire.features.mfcc import MfccOptions, mfcc_of_call
from twowire.seeding import rng_for
from twowire.types import Array

LAG = 3  # frames, so that the two do not overlap
QUIET_SHARE = 0.15
LEAST_FRAMES = 1000
MOST_LOG_RATIO = 0.3  # real calls stay within 0.15; 16 kHz filters give -0.5, and 30 in place of 23 give 0.4


def require_options(recordings: Iterable[Array], options: MfccOptions) -> None:
    """Refuse raw MFCCs (T, D) that other options made. A slight change of the band or of C0 goes unnoticed."""
    noise = 100 * rng_for(0, "").standard_normal(60 * options.rate, np.float32)
    expected = np.cov(_changes(mfcc_of_call(noise, options.rate, options), options).T)
    log_ratios = []
    for mfcc in recordings:
        if mfcc.size and mfcc.shape[1] not in (options.num_ceps, options.num_ceps + options.num_mel_bins, options.dim):
            raise InputError(f"they have {mfcc.shape[1]} columns, not {options.num_ceps}")
        if len(mfcc) >= LEAST_FRAMES:
            louder = np.maximum(mfcc[LAG:, 0], mfcc[:-LAG, 0])
            found = np.cov(_changes(mfcc, options)[louder <= np.quantile(louder, QUIET_SHARE)].T)
            if (ratio := np.median(scipy.linalg.eigvalsh(found, expected))) > 1e-6:  # undithered silence has none
                log_ratios.append(np.log(ratio))
    if log_ratios and abs(np.median(log_ratios)) > MOST_LOG_RATIO:
        raise InputError("their pauses show another sample rate, other filters or another lifter")


def _changes(mfcc: Array, options: MfccOptions) -> Array:
    return mfcc[LAG:, 1 : options.num_ceps] - mfcc[:-LAG, 1 : options.num_ceps]
