import numpy as np
import pytest
import scipy.linalg
from helpers.embeddings import World

from twowire.backend.kinds import train_backends
from twowire.backend.lda import estimate_lda
from twowire.backend.products import product_scorer
from twowire.backend.scatter import Scatter
from twowire.backend.training import BackendOptions, TrainingSet
from twowire.errors import InputError


def test_lda_solves_the_generalised_eigenproblem():
    data = World(0).labelled(40, 5)
    means = np.repeat(data.vectors.reshape(40, 5, -1).mean(axis=1), 5, axis=0)
    within = (data.vectors - means).T @ (data.vectors - means) / 160
    expected = scipy.linalg.eigh(np.cov(means.T), within)[1].T[::-1][:6]
    found = estimate_lda(Scatter.of(data.vectors, data.speakers), 6, ridge=0)
    np.testing.assert_allclose(found * np.sign(np.vecdot(found, expected))[:, None], expected, atol=1e-8)


def test_lda_that_need_not_cut_keeps_the_directions_in_which_only_new_speakers_differ():
    data = World(0).labelled(5, 40)
    scatter, dim = Scatter.of(data.vectors, data.speakers), data.vectors.shape[1]
    assert len(estimate_lda(scatter, dim - 1, ridge=0)) == 4
    whole = estimate_lda(scatter, dim, ridge=0)
    np.testing.assert_allclose(whole @ scatter.within @ whole.T / scatter.within_dof, np.eye(dim), atol=1e-8)


def test_an_uncut_plda_leaves_the_cut_lda_as_it_is():
    data = World(0).labelled(5, 40)
    alone, beside = (TrainingSet(data.vectors, data.speakers, BackendOptions(8, dim)).lda(8) for dim in (None, 1000))
    assert beside.apply(data.vectors).shape == (200, 4)
    np.testing.assert_allclose(beside.apply(data.vectors), alone.apply(data.vectors))


@pytest.mark.parametrize("trials", [10, 700, 20000])
def test_products_are_the_same_for_sparse_and_dense_trials(trials):
    rng = np.random.default_rng(0)
    left, right = rng.normal(size=(2, 300, 5))
    rows, columns = rng.integers(300, size=(2, trials))
    np.testing.assert_allclose(product_scorer(left, right)(rows, columns), (left @ right.T)[rows, columns])


@pytest.mark.parametrize("case", ["few speakers", "few vectors", "singles", "constant", "tiny scale"])
def test_awkward_data_train_soundly(case):
    rng = np.random.default_rng(0)
    counts = {"few speakers": [20] * 10, "few vectors": [2] * 12, "singles": [1] * 100 + [4] * 5}.get(case, [5] * 60)

    def observe(voices):
        vectors = voices + 0.3 * rng.normal(size=voices.shape)
        if case == "constant":
            vectors[:, :3], vectors[:, 3] = 7, vectors[:, 4]
        return (vectors * (1e-9 if case == "tiny scale" else 1)).astype(np.float32)

    speakers = np.repeat(np.arange(len(counts)), counts)
    vectors, new = observe(rng.normal(size=(len(counts), 40))[speakers]), rng.normal(size=(50, 40))
    for backend in train_backends(vectors, speakers, BackendOptions()).values():
        scores = backend.score_all(list(observe(new)[:, None]), np.vstack([observe(new), backend.preprocessing.mean]))
        assert np.isfinite(scores).all()
        assert (scores.argmax(axis=1) == np.arange(50)).mean() > 0.85


@pytest.mark.parametrize(
    ("vectors", "speakers", "cause"),
    [
        (np.eye(4), [0, 0, 0, 0], "at least 2 speakers"),
        (np.eye(4), [0, 1, 2, 3], "every speaker has one vector"),
        (np.eye(2)[[0, 0, 1, 1]], [0, 0, 1, 1], "all equal"),
        (np.full((6, 3), 0.1), [0, 0, 0, 1, 1, 1], "all equal"),
        (np.full((4, 3), np.nan), [0, 0, 1, 1], "NaN"),
    ],
)
def test_unusable_data_stop_with_the_cause(vectors, speakers, cause):
    with pytest.raises(InputError, match=cause):
        train_backends(vectors, np.array(speakers), BackendOptions())


def test_scores_do_not_depend_on_the_order_of_the_training_vectors():
    data = World(0).labelled(30, 4)
    shuffled = data.take(np.random.default_rng(0).permutation(120))
    one, other = (train_backends(own.vectors, own.speakers, BackendOptions()) for own in (data, shuffled))
    for kind in one:
        scores = [own[kind].score_all([data.vectors[:3]], data.vectors) for own in (one, other)]
        np.testing.assert_allclose(*scores, atol=1e-3)


def test_the_papers_heavy_tailed_plda_finds_its_factors_in_the_whole_vectors():
    rng = np.random.default_rng(0)
    loading, mixing = rng.normal(0, 1, (3, 12)), rng.normal(0, 0.2, (12, 12)) + np.eye(12)
    speakers = np.repeat(np.arange(1500), 6)
    noise = rng.normal(size=(9000, 12)) / np.sqrt(rng.gamma(3, 1 / 3, (9000, 1)))
    vectors = 5 + (rng.normal(size=(1500, 3)) @ loading)[speakers] + noise @ mixing
    backend = train_backends(vectors, speakers, BackendOptions(lda_dim=2, speaker_factors=3))["htplda"]
    model, back = backend.model, np.linalg.inv(backend.model.gaussian.transform)
    np.testing.assert_allclose(backend.preprocessing.apply(vectors), vectors - vectors.mean(axis=0), atol=1e-9)
    assert len(model.psi) == 3 and 5 < model.residual_dof < 7
    for found, true in [(back @ back.T, mixing.T @ mixing), (back * model.gaussian.psi @ back.T, loading.T @ loading)]:
        assert np.linalg.norm(found - true) < 0.12 * np.linalg.norm(true)
