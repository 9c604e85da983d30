import numpy as np
import pytest

from twowire.backend.fusion import Fused
from twowire.backend.preprocessing import unit_length
from twowire.backend.verifier import UNTRAINED
from twowire.collection.background import join
from twowire.system import System


def test_the_cosine_of_two_sides_is_the_weighted_mean_of_the_parts():
    starter = System("starter").verifiers["any"]
    fused, vectors = Fused.of(UNTRAINED, starter), np.random.default_rng(0).normal(size=(2, 50 + starter.dim))
    parts = unit_length(vectors[:, :50]), *starter.views(vectors[:, 50:])
    expected = np.dot([0.6, 0.4], [one @ other for one, other in parts])
    assert np.dot(*join(fused.views(vectors), (), fused.weights)[0]) == pytest.approx(expected, abs=1e-6)
