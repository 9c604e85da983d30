from itertools import product

import numpy as np
import pytest
from helpers.embeddings import World, roles, trained

from twowire.collection.enroll import EnrollOptions, enroll
from twowire.errors import InputError

DEFAULT = EnrollOptions()


def enrolments(cast, options=DEFAULT, count=20, sample=None):
    """Enrol models whose calls `cast` draws from a target and a partner; `sample` names one of those two."""
    for seed in range(count):
        world = World(100 + seed)
        target, partner = world.speaker(), world.speaker()
        calls = world.calls(*cast(target, partner))
        samples = {"target": [world.call("s", target), []], "partner": [[], world.call("s", partner)], None: []}
        yield enroll(trained(), calls, options, *samples[sample])


@pytest.mark.parametrize(
    ("objective", "backend"),
    [(None, None), ("cos", None), *product(["like-bar", "post", "post-bar"], ["plda", "htplda"])],
)
def test_sound_calls_of_one_two_or_three_sides_enrol_quietly(objective, backend):
    found = enrolments(lambda t, _: [(t,), (t, None), (t, None, None)], EnrollOptions(objective, backend), 40)
    assert sum(roles(e.target) == [0] * 3 and not e.warnings() for e in found) >= 36


@pytest.mark.parametrize("objective", ["like-bar", "cos"])
def test_a_call_without_the_target_is_left_out_and_named(objective):
    found = enrolments(lambda t, _: [(t, None), (None, None), (t, None), (t, None)], EnrollOptions(objective))
    assert sum(e.left_out == ["call01"] and roles(e.target) == [0] * 3 and e.status == "ok" for e in found) >= 17


@pytest.mark.parametrize(("calls", "least"), [(2, 10), (3, 17), (12, 17)])
def test_the_same_partner_throughout_is_ambiguous_and_both_voices_are_offered(calls, least):
    """With two calls the partner rests on one comparison, which is often too weak to raise the flag."""
    found = [e for e in enrolments(lambda t, p: [(t, p)] * calls) if e.status == "ambiguous"]
    assert sum(sorted(map(set, map(roles, [e.target, e.alternative])), key=min) == [{0}, {1}] for e in found) >= least
    assert all(e.target.posterior + e.alternative.posterior <= 1 + 1e-9 for e in found)


def test_a_partner_in_only_some_calls_is_no_rival():
    found = enrolments(lambda t, p: [(t, p)] * 3 + [(t, None)] * 3)
    assert sum(e.status == "ok" and set(roles(e.target)) == {0} for e in found) >= 19


@pytest.mark.parametrize("sample", ["target", "partner"])
@pytest.mark.parametrize("calls", [1, 3, 12])
def test_a_sample_of_either_voice_settles_it(sample, calls):
    found = enrolments(lambda t, p: [(t, p)] * calls, sample=sample)
    assert sum(e.status == "ok" and set(roles(e.target)) == {0} for e in found) >= 18


@pytest.mark.parametrize("sample", ["target", "partner"])
def test_a_voice_that_the_sample_contradicts_is_never_enrolled_quietly(sample):
    found = enrolments(lambda _, p: [(p, None)] * 3, sample=sample)
    assert sum(e.status != "ok" for e in found) >= 17


def test_calls_that_share_nobody_are_doubtful():
    assert sum(e.status == "doubtful" for e in enrolments(lambda *_: [(None, None)] * 3)) >= 12


def test_fifty_calls_with_five_strays():
    (found,) = enrolments(lambda t, _: [(t, None)] * 45 + [(None, None)] * 5, count=1)
    assert roles(found.target) == [0] * 45
    assert found.left_out == [f"call{n}" for n in range(45, 50)]


def test_plain_enrolment_takes_a_side_of_every_call_and_flags_nothing():
    for found in enrolments(lambda t, p: [(t, p)] * 3 + [(None, None)], EnrollOptions(plain=True), 3):
        assert len(found.target.sides) == 4
        assert not found.warnings()
        assert 0 < found.target.posterior < 1


def test_the_order_of_calls_and_sides_does_not_matter():
    world = World(0)
    calls = world.calls(*[(world.speaker(), world.speaker())] * 8)
    backwards = {name: calls[name][::-1] for name in reversed(calls)}
    assert enroll(trained(), calls, DEFAULT) == enroll(trained(), backwards, DEFAULT)


def test_identical_vectors_give_no_nan():
    call = World(0).call("a", None, None)
    found = enroll(trained(), {"a": call, "b": call}, EnrollOptions("like-bar", "htplda"))
    assert found.status == "ambiguous"
    assert np.isfinite(found.target.posterior)


def test_recordings_of_one_speaker_are_simply_taken():
    calls = World(0).calls((None,), (None,), (None,))
    for own in calls, {"call00": calls["call00"]}:
        assert len(enroll(trained(), own, EnrollOptions(summed=False)).target.sides) == len(own)


@pytest.mark.parametrize(
    ("sizes", "options", "cause"),
    [
        ([2], DEFAULT, "one call .call00. cannot show"),
        ([2, 0], DEFAULT, "one call"),
        ([0, 0], DEFAULT, "none of its calls"),
        ([1, 2], EnrollOptions(summed=False), "call01 has 2 sides"),
        ([2, 13], DEFAULT, "more than the 12"),
        ([1] * 501, DEFAULT, "more than the 500"),
    ],
)
def test_what_cannot_be_enrolled_is_refused_with_the_reason(sizes, options, cause):
    with pytest.raises(InputError, match=cause):
        enroll(trained(), World(0).calls(*[[None] * size for size in sizes]), options)


def test_a_partner_in_most_of_many_calls_does_not_displace_the_target():
    (found,) = enrolments(lambda t, p: [(t, p)] * 25 + [(t, None)] * 15, count=1)
    assert (found.status, set(roles(found.target))) == ("ok", {0})
