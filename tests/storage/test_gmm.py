import numpy as np
import pytest

from twowire.errors import InputError
from twowire.gmm.model import DiagGmm
from twowire.storage.gmm import read_gmm, write_gmm

GMM = DiagGmm(np.array([0.25, 0.75]), np.array([[1.0, -2], [0, 30]]), np.array([[0.5, 2], [1e-3, 4]]))
TEXT = "<DiagGMM> <GCONSTS> [ 0 ]\n<WEIGHTS> [ {} ]\n<MEANS_INVVARS> [\n {} ]\n<INV_VARS> [\n {} ]\n</DiagGMM>\n"


@pytest.mark.parametrize("binary", [True, False])
def test_a_gmm_reads_back_and_every_shorter_file_is_refused(tmp_path, binary):
    path = tmp_path / "final.ubm"
    write_gmm(path, GMM, binary)
    for name in ("weights", "means", "variances"):
        np.testing.assert_allclose(getattr(read_gmm(path), name), getattr(GMM, name), rtol=1e-6)
    data = path.read_bytes().rstrip()
    for size in range(len(data)):
        path.write_bytes(data[:size])
        with pytest.raises(InputError, match=r"final\.ubm"):
            read_gmm(path)


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        (("1", "1 2", "1"), "sizes"),
        (("1", "nan", "1"), "NaN"),
        (("1", "1", "0"), "not positive"),
        (("0.5", "1", "1"), "do not sum to 1"),
    ],
)
def test_an_impossible_gmm_is_refused(tmp_path, fields, cause):
    (tmp_path / "ubm").write_text(TEXT.format(*fields))
    with pytest.raises(InputError, match=cause):
        read_gmm(tmp_path / "ubm")
