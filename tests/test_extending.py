"""The objective and the back end that docs/development.md adds do work."""

import re

import numpy as np
import pytest
from helpers.embeddings import World, roles, trained

from twowire.backend import held_out
from twowire.backend.base import Backend, Model, every_trial
from twowire.backend.kinds import KINDS, Kind
from twowire.backend.training import BackendOptions
from twowire.backend.verifier import Method
from twowire.collection.enroll import EnrollOptions, enroll
from twowire.enrollment.selection import OBJECTIVES, Objective
from twowire.storage.backends import load_verifier, save_verifier


@pytest.fixture
def shown(root):
    names = {"np": np, "Model": Model, "Backend": Backend}
    for code in re.findall(r"```python\n([^`]*)```", (root / "docs/development.md").read_text("utf-8")):
        exec(code, names)
    return names


def test_an_objective(shown, monkeypatch):
    monkeypatch.setitem(OBJECTIVES, "evidence", Objective(shown["evidence"]))
    voice = (world := World(0)).speaker()
    found = enroll(trained(), world.calls(*[(voice, None)] * 3), EnrollOptions("evidence", plain=True))
    assert roles(found.target) == [0, 0, 0]


def test_a_back_end(shown, monkeypatch, tmp_path):
    monkeypatch.setitem(KINDS, "distance", Kind(shown["Distance"], shown["train_distance"]))
    save_verifier(tmp_path, held_out.train_verifier(World(1).labelled(), BackendOptions(num_iters=1)))
    verifier, world = load_verifier(tmp_path), World(2)
    enrolled, tests = np.array(
        [[world.vector(voice), world.vector(voice)] for voice in [world.speaker() for _ in range(50)]]
    ).swapaxes(0, 1)
    scores = every_trial(verifier.scorer(method := Method("distance", True), enrolled[:, None], tests), 50, 50)
    assert np.mean(scores.argmax(axis=1) == np.arange(50)) > 0.8 and abs(np.median(scores)) < 3
    assert method in verifier.calibrations
