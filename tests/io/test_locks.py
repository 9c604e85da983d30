import errno
import fcntl
from concurrent.futures import ThreadPoolExecutor

import pytest
from helpers.waiting import wait_until

from twowire.api import Index, InputError
from twowire.io import locks


def test_a_second_holder_waits_and_says_so(tmp_path, caplog):
    def hold():
        with locks.holding(tmp_path / "lock", tmp_path):
            return True

    with ThreadPoolExecutor(1) as pool:
        with locks.holding(tmp_path / "lock", tmp_path):
            second = pool.submit(hold)
            wait_until(lambda: f"Waiting for another run to finish with {tmp_path}" in caplog.text)
            assert not second.done()
        assert second.result(timeout=60)


@pytest.mark.parametrize("number", [errno.ENOLCK, errno.ENOSYS, errno.EOPNOTSUPP])
def test_a_file_system_without_locks_is_refused_in_plain_words(tmp_path, monkeypatch, number):
    def refuse(*_):
        raise OSError(number, "No locks available")

    monkeypatch.setattr(fcntl, "flock", refuse)
    with pytest.raises(InputError, match="index: this file system cannot lock files"):
        Index(tmp_path / "index")
