import os

import pytest
from helpers.graphs import embedding_model
from threadpoolctl import threadpool_info, threadpool_limits

from twowire.features.graph import Graph
from twowire.threads import one_blas_thread


def blas_threads():
    return {library["num_threads"] for library in threadpool_info() if library["user_api"] == "blas"}


@pytest.mark.parametrize("given, by_launcher, expected", [("", "", 1), ("2", "", 2), ("2", "2", 1)])
def test_blas_gets_one_thread_for_a_while_unless_the_user_chose(monkeypatch, given, by_launcher, expected):
    import scipy.linalg  # noqa: F401

    monkeypatch.setattr(os, "sched_getaffinity", lambda _: {0, 1}, raising=False)
    monkeypatch.setenv("TWOWIRE_THREADS", by_launcher)
    monkeypatch.setenv("OMP_NUM_THREADS", given)
    with threadpool_limits(2, user_api="blas"):
        with one_blas_thread():
            assert blas_threads() == {expected}
        assert blas_threads() == {2}


def test_the_networks_keep_to_the_cpu_mask(monkeypatch):
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: {4, 5, 9}, raising=False)
    assert Graph(embedding_model())._session.get_session_options().intra_op_num_threads == 3
