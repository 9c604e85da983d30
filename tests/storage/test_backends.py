import numpy as np
import pytest
from helpers.embeddings import World, trained

from twowire.backend.calibration import Conditions
from twowire.backend.plda import Plda
from twowire.errors import InputError
from twowire.storage.backends import load_verifier, save_backend, save_verifier
from twowire.storage.plda import read_plda, write_plda


def test_a_stored_verifier_scores_as_before(tmp_path):
    save_verifier(tmp_path, trained())
    vectors, conditions = World(0).labelled(3, 2).vectors, Conditions(np.array([2]), np.array([9.0]), np.array([1.0]))

    def ratios(verifier, method):
        slope, offset = verifier.calibrations[method].affine(conditions)
        return slope * verifier.scorer(method, [vectors[:2]], vectors)(np.zeros(6, dtype=int), np.arange(6)) + offset

    for method in trained().calibrations:
        np.testing.assert_allclose(ratios(load_verifier(tmp_path), method), ratios(trained(), method), atol=1e-3)


def test_a_calibration_left_from_other_back_ends_is_refused(tmp_path):
    save_verifier(tmp_path, trained())
    save_backend(tmp_path / "plda.backend", trained(1.0).backends["plda"])
    with pytest.raises(InputError, match="made for other back ends"):
        load_verifier(tmp_path)


@pytest.mark.parametrize("binary", [True, False])
def test_a_plda_cut_at_any_byte_is_refused(tmp_path, binary):
    write_plda(tmp_path / "plda", Plda(np.ones(2), np.eye(2), np.ones(2)), binary)
    whole = (tmp_path / "plda").read_bytes()
    for size in range(len(whole) - 1):
        (tmp_path / "cut").write_bytes(whole[:size])
        with pytest.raises(InputError, match="cut"):
            read_plda(tmp_path / "cut")
