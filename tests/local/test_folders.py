import re

import pytest

from local.summed.measure_folders import percent


def test_an_interval_follows_the_people_and_not_their_calls():
    """Ten of twenty people are always found: 1,000 calls say no more than twenty tosses of a coin."""
    value, low, high = map(int, re.findall(r"\d+", percent([(f"p{n}", n < 10) for n in range(20)] * 50)))
    assert value == 50
    assert (low, high) == pytest.approx((30, 70), abs=5)


def test_a_figure_that_never_varies_has_no_interval():
    assert percent([("a", False), ("b", False)]) == "0.0"
    assert percent([]) == ""
