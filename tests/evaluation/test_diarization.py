import re
import subprocess

import numpy as np
import pytest

from twowire.evaluation.diarization import add_errors, diarization_errors, main_speaker
from twowire.turns import Turn


def random_turns(rng, speakers):
    times = {speaker: np.sort(rng.choice(6000, 16, replace=False)).reshape(-1, 2) / 100 for speaker in speakers}
    return [Turn(start, end, speaker) for speaker in speakers for start, end in times[speaker].tolist()]


def test_each_kind_of_error_on_a_worked_example():
    reference = [Turn(0, 10, "a"), Turn(8, 20, "b")]
    output = [Turn(1, 12, "2"), Turn(12, 23, "1")]
    assert diarization_errors(reference, output, regions=[(0, 30)]) == (22, 3, 3, 2)
    assert diarization_errors(reference, output) == (22, 3, 0, 2)
    assert diarization_errors(reference, output, collar=0.5, score_overlap=False) == (16, 0.5, 0, 1.5)


def test_nested_turns_of_one_speaker_count_once():
    assert diarization_errors([Turn(0, 10, "a"), Turn(2, 3, "a")], [Turn(0, 10, "x"), Turn(4, 5, "x")]).rate == 0


def test_empty_sides():
    assert diarization_errors([Turn(1, 3, "a")], []) == (2, 2, 0, 0)
    assert diarization_errors([], [Turn(1, 3, "a")], regions=[(0, 2)]) == (0, 0, 1, 0)
    assert diarization_errors([], []) == add_errors([]) == (0, 0, 0, 0)
    assert main_speaker([Turn(1, 3, "a")], []) is None


@pytest.mark.parametrize("collar", [0, 0.25])
@pytest.mark.parametrize("score_overlap", [True, False])
@pytest.mark.parametrize("regions", [None, [(5, 20.5), (30, 70)]])
def test_agrees_with_md_eval(tmp_path, program, collar, score_overlap, regions):
    rng = np.random.default_rng(0)
    calls = {f"c{n}": (random_turns(rng, "abc"[: 2 + n % 2]), random_turns(rng, "wxyz"[: 1 + n % 4])) for n in range(8)}
    for index, name in enumerate(["ref", "out"]):
        lines = [
            f"SPEAKER {call} 1 {start:.2f} {end - start:.2f} <NA> <NA> {speaker} <NA>\n"
            for call, pair in calls.items()
            for start, end, speaker in pair[index]
        ]
        (tmp_path / name).write_text("".join(lines))
    (tmp_path / "uem").write_text("".join(f"{call} 1 {a} {b}\n" for call in calls for a, b in regions or []))
    options = ["-c", str(collar)] + ["-1"] * (not score_overlap) + ["-u", "uem"] * bool(regions)
    command = [program("sctk"), "md-eval", "-r", "ref", "-s", "out", *options]
    printed = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True).stdout

    labels = "SCORED SPEAKER TIME", "MISSED SPEAKER TIME", "FALARM SPEAKER TIME", "SPEAKER ERROR TIME"
    expected = [float(re.search(rf"{label} =\s*([\d.]+)", printed)[1]) for label in labels]
    ours = add_errors(diarization_errors(*pair, collar, score_overlap, regions) for pair in calls.values())
    assert ours == pytest.approx(expected, abs=0.011)
