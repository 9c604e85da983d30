"""The benchmark runs and fills its tables. Its timings are not judged here."""

import numpy as np
import pytest

from twowire.io import audio
from twowire.simulation.voices import random_voice, speak


@pytest.mark.slow
def test_rows_are_timed_and_tabulated(run, kaldi, program, tmp_path):
    program("time")
    rng = np.random.default_rng(0)
    for key in "ab":
        audio.write_wav(tmp_path / f"{key}.wav", speak(random_voice("f", rng), 20, 8000, rng), 8000)
    (tmp_path / "wav.scp").write_text("".join(f"{key} {tmp_path}/{key}.wav\n" for key in "ab"))
    options = ["--kaldi", kaldi, "--num-recordings", 2, "--repeats", 1, "--rows", "mfcc extract mfcc_scaling"]
    output = run("local/benchmark.sh", *options, tmp_path, tmp_path / "work dir").stdout
    assert output == (tmp_path / "work dir/results.md").read_text()
    rows = [line.strip("| ").split(" | ") for line in output.splitlines() if line.startswith(("| MFCC", "| Features"))]
    assert [len(row) for row in rows] == [8, 8, 7]
    assert all(float(row[3]) > 0 for row in rows)


def test_an_unknown_row_is_refused_before_any_work(run, tmp_path):
    result = run("local/benchmark.sh", "--rows", "mfc", tmp_path, tmp_path / "work", ok=False)
    assert "there is no row 'mfc'" in result.stderr
    assert not (tmp_path / "work").exists()
