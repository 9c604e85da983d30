from itertools import islice

import numpy as np
import pytest

from local.summed.enrollment_cases import plan_cases
from twowire.errors import InputError
from twowire.simulation.task import Part

SIDES = [Part(f"s{s}", f"day{d}", (f"{s}-{d}-{n}",)) for s in range(8) for d in range(2) for n in range(4)]


@pytest.mark.parametrize("one_session", [True, False])
def test_each_case_breaks_only_the_assumption_it_is_meant_to(one_session):
    for case in islice(plan_cases(SIDES, 3, one_session, np.random.default_rng(0)), 20):
        targets, partners = zip(*case.sound, strict=True)
        (target_sample,), (partner_sample,) = case.samples
        assert {side.speaker for side in targets} == {target_sample.speaker}
        assert len({*targets, target_sample}) == 4
        assert len({side.session for side in targets}) == (1 if one_session else 2)
        assert not one_session or target_sample.session != targets[0].session
        assert len({side.speaker for side in (target_sample, *partners, *case.stray)}) == 6
        assert {partner.speaker for _, partner in case.same_partner} == {partner_sample.speaker}
        assert len(dict(case.recordings())) == 8


def test_too_few_speakers_are_refused():
    with pytest.raises(InputError, match="but 5 have"):
        next(plan_cases(SIDES[:40], 3, True, np.random.default_rng(0)))
