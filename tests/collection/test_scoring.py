import numpy as np
import pytest
from helpers.embeddings import World, trained
from scipy.special import logsumexp

from twowire.collection.enroll import Voice
from twowire.collection.scoring import CallScorer, ScoreOptions
from twowire.enrollment.sides import Block, vectors_of
from twowire.evaluation.detection import cllr


def score_all(verifier, speakers, calls, options):
    rows, columns = np.indices((len(speakers), len(calls)))
    scores, sides = CallScorer(verifier, [Voice(sides, 1) for sides in speakers], Block.of(calls), options).score(
        rows.ravel(), columns.ravel()
    )
    return scores.reshape(rows.shape), sides.reshape(rows.shape)


@pytest.mark.parametrize("combine", [None, "max"])
@pytest.mark.parametrize("kind", ["lda", "plda", "htplda"])
def test_raw_scores_are_eqs_9_to_11(kind, combine):
    world, backend = World(0), trained().backends[kind]
    speakers = [world.call("e", *[world.speaker()] * count) for count in (3, 1)]
    calls = [world.call("t", *[None] * count) for count in (2, 1, 3)]
    scores, sides = score_all(trained(), speakers, calls, ScoreOptions(kind, combine, calibrate=False))
    for row, column in np.ndindex(scores.shape):
        enrolled, tests = (backend.project(vectors_of(own)) for own in (speakers[row], calls[column]))
        if kind == "lda":
            each = (enrolled @ tests.T).sum(axis=0)
        else:
            parts = [(np.vstack([enrolled, test]), enrolled, test[None]) for test in tests]
            each = np.array([[backend.model.coherence(part[None]).item() for part in own] for own in parts]) @ [
                1,
                -1,
                -1,
            ]
        expected = logsumexp(each) - np.log(len(each)) if combine is None and kind != "lda" else each.max()
        assert scores[row, column] == pytest.approx(expected, abs=1e-3)
        assert sides[row, column] == each.argmax()


@pytest.mark.parametrize("kind", ["lda", "plda"])
@pytest.mark.parametrize(("count", "seconds", "sides"), [(3, 30, 2), (1, 30, 2), (3, 2, 2), (1, 0.3, 1), (16, 30, 4)])
def test_calibrated_scores_beat_saying_nothing_in_every_condition(kind, count, seconds, sides):
    world = World(6, 1.0)
    voices = [world.speaker() for _ in range(150)]
    speakers = [world.call("e", *[voice] * count) for voice in voices]
    calls = [world.call("t", voice, *[None] * (sides - 1), seconds=seconds) for voice in voices]
    scores, _ = score_all(trained(1.0), speakers, calls, ScoreOptions(backend=kind, independent=True))
    targets, others = np.diag(scores), scores[~np.eye(150, dtype=bool)]
    best = min(cllr(a * targets + b, a * others + b) for a in (0.5, 1, 2) for b in (-1, 0, 1))
    assert cllr(targets, others) < min(1, best + 0.06)
