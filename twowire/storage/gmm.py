"""Diagonal GMMs in Kaldi's own format, binary or text."""

import numpy as np

from twowire.errors import InputError
from twowire.gmm.model import DiagGmm
from twowire.io import codec
from twowire.io.archives import blame
from twowire.io.places import Place, open_input, open_output
from twowire.types import Array

_FIELDS = ("<GCONSTS>", "<WEIGHTS>", "<MEANS_INVVARS>", "<INV_VARS>")


def read_gmm(place: Place) -> DiagGmm:
    with blame(place), open_input(place) as stream:
        binary = codec.read_binary_mark(stream)
        codec.expect_token(stream, "<DiagGMM>")
        arrays = []
        for token in _FIELDS:
            codec.expect_token(stream, token)
            arrays.append(codec.read_array(stream, binary).astype(np.float32).astype(np.float64))
        codec.expect_token(stream, "</DiagGMM>")
        constants, weights, scaled_means, precisions = arrays
        if precisions.ndim != 2 or scaled_means.shape != precisions.shape or weights.shape != precisions.shape[:1]:
            raise InputError("the sizes of the GMM's weights, means and variances disagree")
        if not all(np.isfinite(array).all() for array in arrays[1:]) or (precisions <= 0).any():
            raise InputError("the GMM holds NaN, infinity or a variance that is not positive")
        if (weights < 0).any() or abs(weights.sum() - 1) > 0.01:
            raise InputError("the GMM's weights are negative or do not sum to 1")
        gmm = DiagGmm(weights, scaled_means / precisions, 1 / precisions)
        # The format has no checksum, but its constants follow from all the rest. Text may have been edited by hand.
        if binary and not _agree(constants, gmm):
            raise InputError("damaged: the GMM's constants do not follow from its weights, means and variances")
        return gmm


def _agree(constants: Array, gmm: DiagGmm) -> bool:
    used = gmm.weights > 1e-20
    return constants.shape == used.shape and np.allclose(constants[used], _constants(gmm)[used], 1e-3, 1e-2)


def _constants(gmm: DiagGmm) -> Array:
    return gmm.component_scores(np.zeros((1, gmm.dim)))[0]


def write_gmm(place: Place, gmm: DiagGmm, binary: bool = True) -> None:
    precisions = 1 / gmm.variances
    constants = _constants(gmm)
    with open_output(place) as out:
        out.write(codec.BINARY_MARK + b"<DiagGMM> " if binary else b"<DiagGMM> \n")
        for token, array in zip(_FIELDS, (constants, gmm.weights, gmm.means * precisions, precisions), strict=True):
            out.write(f"{token} ".encode() + codec.encode_array(array.astype(np.float32), binary))
        out.write(b"</DiagGMM> " if binary else b"</DiagGMM> \n")
