import pytest


@pytest.mark.slow
def test_enrolment_is_measured_from_audio(run, synthetic, tiny_system, tmp_path):
    run("local/measure_enrollment.sh", "--nj", 1, "--num-cases", 4, tiny_system, synthetic / "held_out", tmp_path)
    lines = (tmp_path / "results").read_text().splitlines()
    rates = {what: float(rate) for rate, what in (line.split(maxsplit=1) for line in lines)}
    assert rates["sound: every call right"] >= 75
    assert rates["same partner: flagged, both voices offered"] >= 50
    assert rates["same partner: misled by either sample"] <= 25
