import numpy as np
import pytest

from twowire.backend.verifier import UNTRAINED
from twowire.collection.accounts import Callers, UsualVoices
from twowire.collection.batches import Batch
from twowire.collection.decisions import ACCOUNT_ANSWERS
from twowire.collection.fitting import fit
from twowire.collection.roles import Agents, Clues
from twowire.enrollment.sides import Block, Side


@pytest.mark.parametrize("seed", range(5))
def test_each_call_is_scored_against_the_other_calls_of_its_account_s_commonest_voice(seed):
    rng = np.random.default_rng(seed)
    voices = rng.normal(size=(200, 256))
    accounts = [(3 * n + rng.choice(3, rng.integers(1, 7), p=[0.7, 0.2, 0.1])).tolist() for n in range(60)]
    speakers = np.concatenate(accounts)
    block = Block.of([Side("", "", voices[n] + 0.4 * rng.normal(size=256), 20)] for n in speakers)
    model = fit(UNTRAINED, [block])
    sides = model.describe(block)
    callers = Callers.find(model, Agents(model, {}), Batch(speakers, block, Clues.none(block), speakers))
    verdicts = UsualVoices(model, callers, speakers // 3).judge_own()
    for call, (speaker, verdict) in enumerate(zip(speakers, verdicts, strict=True)):
        own = accounts[speaker // 3]
        usual = max(own, key=own.count)  # of equals, the first
        others = (speakers == usual) & (np.arange(len(speakers)) != call)
        expected = "first" if not others.any() else "same" if speaker == usual else "different"
        assert ACCOUNT_ANSWERS[verdict["answer"]] == expected
        if others.any():
            ratio = model.every_ratio(sides.mixed(others[None] * 1.0), sides.take([call])).item()
            assert verdict["score"] == pytest.approx(ratio, abs=1e-3) and others[verdict["usual"]]
            assert verdict["probability"] == pytest.approx(1 / (1 + np.exp(-ratio) / 9), abs=1e-3)
