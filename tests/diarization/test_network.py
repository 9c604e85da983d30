from itertools import repeat

import numpy as np
import pytest

from twowire.diarization import network
from twowire.diarization.network import Network, train


def test_gradients_match_finite_differences():
    rng = np.random.default_rng(0)
    net = Network([layer.astype(float) for layer in Network.random(3, 5, 3, rng).layers])
    frames, labels = rng.normal(size=(80, 3)), rng.integers(3, size=80)
    for layer, gradient in zip(net.layers, net.gradients(frames, labels)[1], strict=True):
        step = 1e-7 * rng.normal(size=layer.shape)
        before = net.gradients(frames, labels)[0]
        layer += step
        assert net.gradients(frames, labels)[0] - before == pytest.approx(np.sum(gradient * step), rel=1e-3)


@pytest.mark.parametrize("length", [1, 3, 200, 401])
def test_blocks_do_not_show_in_the_result(length, monkeypatch):
    rng = np.random.default_rng(1)
    net, frames = Network.random(4, 8, 3, rng), rng.standard_normal((length, 4), np.float32)
    whole = net.log_posteriors(frames)
    monkeypatch.setattr(network, "BLOCK", 40)
    assert whole.shape == (length, 3) and np.allclose(np.exp(whole).sum(axis=1), 1, atol=1e-5)
    assert np.allclose(net.log_posteriors(frames), whole, atol=1e-5)


def test_it_learns_a_rule_that_needs_context():
    rng = np.random.default_rng(2)
    frames = np.repeat(rng.choice([-1, 1], (2000, 1)), 4, axis=0).astype(np.float32)
    labels = (np.roll(frames, 12) != np.roll(frames, -8)).ravel().astype(int)
    net = Network.random(1, 16, 2, rng)
    train(net, repeat((frames[:4000], labels[:4000])), 400)
    assert np.mean(net.log_posteriors(frames[4000:]).argmax(axis=1) == labels[4000:]) > 0.97
