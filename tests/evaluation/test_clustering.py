from twowire.evaluation.clustering import wrong_calls
from twowire.turns import Turn

REFERENCE = {call: [Turn(0, 4, "ann"), Turn(3, 9, other)] for call, other in zip("abc", "xyz", strict=True)}


def test_a_call_is_wrong_when_the_other_speaker_or_nobody_was_chosen():
    chosen = {"a": [Turn(0, 4.5, "m")], "b": [Turn(2, 9, "m"), Turn(0, 2, "other")]}
    assert wrong_calls(REFERENCE, chosen, {"m": "abc"}, {"m": "ann"}) == {"m": 2}


def test_one_call_can_serve_two_models():
    chosen = {"a": [Turn(0, 3, "m"), Turn(4, 9, "n")]}
    assert wrong_calls(REFERENCE, chosen, {"m": "a", "n": "a"}, {"m": "ann", "n": "x"}) == {"m": 0, "n": 0}


def test_models_that_the_reference_cannot_judge_are_left_out():
    assert wrong_calls(REFERENCE, {}, {"m": "ad", "n": "ab", "o": "a"}, {"m": "ann", "n": "x"}) == {}
