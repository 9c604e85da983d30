import numpy as np
import pytest

from twowire.errors import InputError
from twowire.storage import store

ARRAYS = {"strided": np.arange(12.0).reshape(3, 4).T, "small": np.ones(3, "f2"), "none": np.zeros((0, 2), "i1")}


def test_a_model_comes_back_from_a_file_or_a_pipe(tmp_path):
    content_id = store.save(tmp_path / "m", "model", ARRAYS, name="é")
    for place in (tmp_path / "m", f"cat {tmp_path}/m |"):
        stored = store.load(place, "model")
        assert (stored.id, stored.meta) == (content_id, {"name": "é"})
        for name, array in ARRAYS.items():
            np.testing.assert_array_equal(stored.arrays[name], array, strict=True)
    assert store.save(tmp_path / "m", "model", ARRAYS | {"small": np.zeros(3, "f2")}, name="é") != content_id


def test_a_model_cut_at_any_byte_is_refused(tmp_path):
    store.save(tmp_path / "m", "model", ARRAYS)
    data = (tmp_path / "m").read_bytes()
    for size in range(len(data)):
        with pytest.raises(InputError):
            store.parse(data[:size], "m", "model")


def test_other_kinds_newer_versions_and_python_objects_are_refused(tmp_path):
    store.save(tmp_path / "m", "model", ARRAYS, version=2)
    with pytest.raises(InputError, match="holds a model, not a tree"):
        store.load(tmp_path / "m", "tree")
    with pytest.raises(InputError, match="version 2 needs a newer twowire"):
        store.load(tmp_path / "m", "model")
    with pytest.raises(InputError, match="damaged"):
        store.parse((tmp_path / "m").read_bytes().replace(b"<f8", b"|O8"), "m", "model", version=2)
