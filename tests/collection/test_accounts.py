"""Accounts and roles, on sampled voices. Agents 0 to 4 are known, and any other number is a new voice."""

import itertools

import numpy as np
import pytest

from twowire.backend.verifier import UNTRAINED
from twowire.collection import roles
from twowire.collection.archive import Archive, Batch, Clues, Notes, Sought
from twowire.collection.decisions import ACCOUNT_ANSWERS
from twowire.collection.enroll import Voice
from twowire.collection.fitting import fit
from twowire.enrollment.sides import Block, Side

HOLDER, THIEF, NEW, OTHER, MACHINE = range(100, 105)


class Centre:
    def __init__(self, seed):
        self.rng = np.random.default_rng(seed)
        self.voices = self.rng.normal(size=(200, 256))
        model = fit(UNTRAINED, [Block.of([self.side(n % 5), self.side(10 + n)] for n in range(80))])
        staff = {f"A{n}": [[self.side(n) for _ in range(5)]] for n in range(5)}
        self.archive = Archive(UNTRAINED, model, staff, logged=staff)

    def side(self, number):
        return Side("", "", self.voices[number] + 0.5 * self.rng.normal(size=256), 20)

    def batch(self, calls, weights=None, preludes=()):
        """A call is its agent's name in the log, and then its speakers."""
        sides = [[self.side(number) for number in call[1:]] for call in calls]
        is_prelude = np.isin([number for call in calls for number in call[1:]], preludes)
        weights = np.zeros(len(is_prelude)) if weights is None else np.array(weights, float)
        return Batch.of(sides, Clues([call[:1] for call in calls], weights, is_prelude))

    def judge(self, calls, notes=Notes(), **clues):
        batch = self.batch(calls, **clues)
        found = self.archive.check_accounts([range(len(calls))], lambda: [batch], notes)
        return [ACCOUNT_ANSWERS[answer] for answer in found["answer"]]


@pytest.fixture(params=range(4))
def centre(request):
    return Centre(request.param)


def test_each_call_is_scored_against_the_other_calls_of_its_account_s_commonest_voice(centre):
    rng, model = centre.rng, centre.archive.model
    accounts = [(20 + 3 * n + rng.choice(3, rng.integers(1, 7), p=[0.7, 0.2, 0.1])).tolist() for n in range(60)]
    speakers, sizes = np.concatenate(accounts), [*map(len, accounts)]
    batch, numbers = centre.batch([("", n) for n in speakers]), np.split(np.arange(sum(sizes)), np.cumsum(sizes)[:-1])
    sides = model.describe(batch.block)
    for verdict in Archive(UNTRAINED, model).check_accounts(numbers, lambda: [batch]):
        call, own = verdict["call"], accounts[verdict["account"]]
        usual = max(own, key=own.count)  # of equals, the first
        others = (speakers == usual) & (np.arange(len(speakers)) != call)
        expected = "first" if not others.any() else "same" if speakers[call] == usual else "different"
        assert ACCOUNT_ANSWERS[verdict["answer"]] == expected
        if others.any():
            ratio = model.every_ratio(sides.mixed(others[None] * 1.0), sides.take([call])).item()
            assert verdict["score"] == pytest.approx(np.logaddexp(ratio, -20), abs=0.05) or ratio < -15
            assert verdict["probability"] == pytest.approx(1 / (1 + np.exp(-ratio) / 9), abs=1e-3)
            assert others[verdict["usual"]]


def test_roles_are_the_sum_over_every_cast():
    rng, sizes = np.random.default_rng(0), np.array([1, 2, 3, 4])
    agent, caller = rng.lognormal(size=(2, 10))
    found = np.array(roles._cast(np.arange(4).repeat(sizes), agent, caller, 0.3))
    for own in np.split(np.arange(10), np.cumsum(sizes)[:-1]):
        casts = {
            (one, other): (roles.NO_AGENT if one is None else agent[one]) * (0.3 if other is None else caller[other])
            for one, other in itertools.permutations([None, *own], 2)
        }
        for role, side in itertools.product(range(2), own):
            naive = sum(weight for cast, weight in casts.items() if cast[role] == side) / sum(casts.values())
            assert found[role, side] == pytest.approx(naive)


@pytest.mark.parametrize("name", ["new", "A0"], ids=["a new name", "a known name with another voice"])
@pytest.mark.parametrize("weights", [(0, 0, 0, 0), (1.4, 0, 1.4, 0), (0, 1.4, 0, 1.4)])
def test_two_calls_of_one_agent_need_a_second_shared_voice(centre, name, weights):
    assert "same" not in centre.judge([(name, NEW, HOLDER), (name, NEW, THIEF)], weights=weights)
    assert centre.judge([(name, NEW, HOLDER), (name, NEW, HOLDER)], weights=weights) == ["same"] * 2


def test_a_new_agent_who_took_every_call_is_not_the_usual_voice(centre):
    callers = [HOLDER] * 4 + [THIEF] * 2
    assert centre.judge([("new", NEW, caller) for caller in callers]) == ["same"] * 4 + ["different"] * 2


@pytest.mark.parametrize("greeting", [("new", NEW), ("other", OTHER), ("A1", 1), ("", 1), ("", OTHER)])
def test_a_live_call_has_no_verdict_before_the_caller_speaks(centre, greeting):
    assert centre.judge([("new", NEW, HOLDER), greeting], Notes(new=[1], live=[1]))[-1] == "unsure"


def test_a_prompt_is_not_the_caller(centre):
    calls = [("new", MACHINE, NEW, HOLDER), ("other", MACHINE, OTHER, THIEF)]
    assert "same" not in centre.judge(calls, preludes=[MACHINE])


def test_swapped_channels_neither_hide_a_listed_person_nor_vouch_for_an_impostor(centre):
    calls, on_the_caller = [("A0", HOLDER, 0), ("A0", HOLDER, 0), ("A0", THIEF, 0)], [3.9, 0] * 3
    assert centre.judge(calls, weights=on_the_caller) == ["same", "same", "different"]
    watchlist = centre.archive.watchlist([Sought([Voice([centre.side(THIEF)], 1)])])
    for agent in 0, NEW:
        batch = centre.batch([("", THIEF, agent)], [3.9, 0])
        plain = batch._replace(clues=Clues.none(batch.block))
        assert watchlist.score(batch)["score"] == pytest.approx(watchlist.score(plain)["score"], abs=0.1)
        assert watchlist.score(batch)["score"] > 8


def test_an_agent_who_rings_as_a_caller_is_not_taken_for_the_call_s_agent(centre):
    [known, off_duty] = calls = [[centre.side(number) for number in call] for call in ((0, HOLDER), (NEW, 0))]
    found = centre.archive.callers(calls, Clues([["A0"], ["new"]], np.zeros(4), np.zeros(4, bool)))
    assert found[0] == known[1:] and off_duty[1] in found[1]


def test_the_files_of_one_call_have_one_vote_and_one_verdict(centre):
    history = [("A0", 0, HOLDER), ("A1", 1, HOLDER)]
    parts, legs = [("A2", 2, THIEF)] * 3, [("new", NEW), ("new", HOLDER)]
    found = centre.judge(history + parts + legs, Notes({2: "a", 3: "a", 4: "a", 5: "b", 6: "b"}))
    assert found == ["same"] * 2 + ["different"] * 3 + ["same"] * 2


@pytest.mark.parametrize("counts", [(9, 4), (150, 40)])
def test_an_account_has_one_history_however_long(centre, counts):
    calls = [(f"A{n % 5}", n % 5, caller) for n, caller in enumerate(np.repeat([HOLDER, THIEF], counts))]
    assert centre.judge(calls) == np.repeat(["same", "different"], counts).tolist()


def test_a_replay_is_never_the_usual_voice_and_a_new_call_never_outvotes_the_history(centre):
    assert centre.judge([("A0", 0, HOLDER), ("A1", 1, HOLDER)], Notes(replays=[1])) == ["first", "unsure"]
    assert centre.judge([("A0", 0, HOLDER), ("A1", 1, THIEF), ("A2", 2, THIEF)], Notes(new=[2]))[-1] == "different"


def test_a_score_falls_smoothly_from_a_person_to_a_rejected_voice(centre):
    person, rejected = centre.side(HOLDER), centre.side(THIEF)
    watchlist = centre.archive.watchlist([Sought([Voice([person], 1)], [rejected])])
    path = [
        [Side("", "", (1 - x) * centre.voices[HOLDER] + x * centre.voices[THIEF], 20)] for x in np.linspace(0, 1, 201)
    ]
    [scores] = watchlist.score(Batch.of(path))["score"]
    assert scores[0] > 10 and abs(scores[100] - np.log(10)) < 3 and scores[-1] < 0 and abs(np.diff(scores)).max() < 1
