import numpy as np
import pytest

from twowire.backend import fusion
from twowire.backend.base import every_trial
from twowire.backend.fusion import Fused, FusedCollection
from twowire.backend.preprocessing import unit_length
from twowire.backend.verifier import UNTRAINED
from twowire.system import System


@pytest.fixture(scope="module")
def starter():
    return System("starter").verifiers["any"]


def test_the_cosine_of_two_views_is_the_weighted_mean_of_the_parts(starter):
    vectors = np.random.default_rng(0).normal(size=(2, 50 + starter.dim))
    parts = unit_length(vectors[:, :50]), unit_length(starter.view(vectors[:, 50:]))
    expected = np.dot([0.6, 0.4], [one @ other for one, other in parts])
    assert np.dot(*Fused.of(UNTRAINED, starter).view(vectors)) == pytest.approx(expected)


def test_strangers_get_z_scores_whatever_they_share_and_a_clear_match_bridges_to_a_faint_one(starter, monkeypatch):
    rng, dim = np.random.default_rng(0), 192 + starter.dim
    room, strangers, (voice, day) = 3 * rng.normal(size=dim), rng.normal(size=(300, dim)), rng.normal(size=(2, dim))
    sample = room + np.vstack([voice + day, 0.1 * voice + day, strangers])
    collection = FusedCollection(Fused.of(UNTRAINED, starter), "plda", sample)
    [scores] = every_trial(collection.scorer([room + voice[None]], sample), 1, len(sample))
    assert scores[2:].mean() == pytest.approx(0, abs=0.3) and scores[2:].std() == pytest.approx(1, abs=0.2)
    monkeypatch.setattr(fusion, "CLEAR_MATCH", np.inf)
    [alone] = collection.score_sample([room + voice[None]])
    assert scores[0] == alone[0] > 4 > alone[1] and scores[1] > 4
