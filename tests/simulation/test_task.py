from collections import Counter

import numpy as np
import pytest

from twowire.errors import InputError
from twowire.simulation.task import Utterance, cut_parts, plan_models, plan_tests, plan_trials

GENDERS = {f"s{n}": "fm"[n % 2] for n in range(10)}


def make_clips(speakers=GENDERS, sessions=2, utterances=20):
    return [
        Utterance(f"{s}-{d}-{n:02d}", s, str(d), 11)
        for s in speakers
        for d in range(sessions)
        for n in range(utterances)
    ]


def test_sides_last_thirty_seconds_whatever_the_order_of_the_clips():
    sides = cut_parts(make_clips())
    assert sides == cut_parts(make_clips()[::-1])
    assert {len(side.utterances) for side in sides} == {3}
    assert all(
        utterance.startswith(f"{side.speaker}-{side.session}") for side in sides for utterance in side.utterances
    )


def test_short_sessions_get_shorter_sides():
    assert len(plan_models(cut_parts(make_clips(utterances=4)), np.random.default_rng(0))) == 20


def test_the_target_is_the_only_speaker_in_more_than_one_call_of_a_model():
    for calls in plan_models(cut_parts(make_clips()), np.random.default_rng(0)).values():
        assert sorted(Counter(side.speaker for pair in calls for side in pair).values()) == [1, 1, 1, 3]
        assert len({target.utterances for target, _ in calls}) == 3


def test_trials_are_labelled_truly_and_share_no_speech_with_the_enrolment():
    sides, rng = cut_parts(make_clips()), np.random.default_rng(0)
    models, tests = plan_models(sides, rng), plan_tests(sides, rng)
    trials = list(plan_trials(models, tests, GENDERS))
    assert 0 < sum(trial.is_target for trial in trials) < len(trials) / 2
    for model, call, channel, is_target in trials:
        speaker, pair = models[model][0][0].speaker, tests[call]
        assert is_target == (speaker in [side.speaker for side in pair]) == (pair[channel].speaker == speaker)
        assert GENDERS[pair[channel].speaker] == GENDERS[speaker]
        assert not {side[:2] for side in pair} & {side[:2] for enrolled in models[model] for side in enrolled}


@pytest.mark.parametrize(
    ("utterances", "cause"), [(make_clips("abc"), "too few"), (make_clips(sessions=1), "two sessions")]
)
def test_speech_that_cannot_make_a_task_is_refused(utterances, cause):
    with pytest.raises(InputError, match=cause):
        plan_models(cut_parts(utterances), np.random.default_rng(0))
