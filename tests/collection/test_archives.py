"""Decisions without labels, on sampled vectors from sites that the back end never heard."""

import functools
from dataclasses import replace

import numpy as np
import pytest

from twowire.backend.held_out import train_verifier
from twowire.backend.labelled import Labelled
from twowire.backend.training import BackendOptions
from twowire.backend.verifier import UNTRAINED
from twowire.collection.decisions import NO, YES, Priors, decide
from twowire.collection.enroll import Enrollment, EnrollOptions, Voice, enroll
from twowire.collection.fitting import fit
from twowire.collection.matches import match_calls
from twowire.collection.people import People
from twowire.collection.scoring import ScoreOptions
from twowire.embedding.quality import Quality
from twowire.enrollment.sides import Block, Side
from twowire.evaluation.detection import DecisionOptions

DIM = 100
CLIPPED = Quality(30, 0.2, 3800, 0, 1)


class Site:
    """Everything recorded here shares one offset, which is as large as a voice."""

    def __init__(self, seed, size=1.0):
        self.rng = np.random.default_rng(seed)
        self.offset, self.count = size * self.rng.normal(size=DIM), 0

    def speaker(self):
        return self.rng.normal(size=DIM)

    def side(self, speaker=None):
        speaker, self.count = self.speaker() if speaker is None else speaker, self.count + 1
        return Side(f"s{self.count}", "", self.offset + speaker + 0.7 * self.rng.normal(size=DIM), 30.0)

    def calls(self, count, first=None, second=None):
        return [[self.side(first), self.side(second)] for _ in range(count)]

    def enrolment(self, person):
        return Enrollment(Voice([self.side(person) for _ in range(3)], 1.0, [self.side() for _ in range(3)]))


@functools.cache
def trained():
    site, names = Site(0, size=0), np.repeat(np.arange(300), 5).astype(str)
    vectors = np.array([site.side(voice).vector for voice in [site.speaker() for _ in range(300)] for _ in range(5)])
    keys, unknown = np.arange(len(names)).astype(str), np.full(len(names), "")
    data = Labelled(vectors, names, keys, keys, unknown, np.full(len(names), 30.0))
    return train_verifier(data, BackendOptions(num_iters=2))


@pytest.fixture(params=["trained", "untrained"])
def verifier(request):
    return trained() if request.param == "trained" else UNTRAINED


def search(verifier, enrolment, calls, costs=None, **options):
    return [own[0] for own in match_calls(verifier, enrolment, calls, costs, ScoreOptions(**options))]


def rates(verifier, folder, repeats=10, **options):
    """Return the shares of `yes` among the calls with the person, and among those without."""
    hits, others = [], []
    for seed in range(1, repeats + 1):
        site = Site(seed)
        person = site.speaker()
        own, rest = folder(site, person)
        answers = [match.decision == "yes" for match in search(verifier, site.enrolment(person), own + rest, **options)]
        hits, others = hits + answers[: len(own)], others + answers[len(own) :]
    return np.mean(hits or [1]), np.mean(others or [0])


FOLDERS = {
    "none": lambda site, person: ([], site.calls(100)),
    "one in a hundred": lambda site, person: (site.calls(1, person), site.calls(99)),
    "half": lambda site, person: (site.calls(30, person), site.calls(30)),
    "all": lambda site, person: (site.calls(30, person), []),
    "one agent": lambda site, person: (site.calls(3, person), site.calls(20) + site.calls(80, site.speaker())),
    "two sites": lambda site, person: (site.calls(3, person), site.calls(50) + Site(99).calls(50)),
    "a small site in a large one": lambda site, person: (site.calls(2, person), site.calls(6) + Site(99).calls(100)),
    "ten calls": lambda site, person: (site.calls(2, person), site.calls(8)),
}


@pytest.mark.parametrize("folder", FOLDERS)
def test_a_site_is_not_taken_for_a_person(verifier, folder):
    found, false = rates(verifier, FOLDERS[folder])
    assert found >= (0.3 if "small" in folder else 0.9) and false <= 0.002


def test_without_learning_a_site_is_taken_for_a_person():
    assert rates(trained(), lambda site, person: ([], site.calls(50)), independent=True)[1] > 0.02


def test_an_independent_score_is_the_same_in_any_folder():
    site = Site(1)
    enrolment, calls = site.enrolment(site.speaker()), site.calls(30)
    alone, among = (search(trained(), enrolment, own, independent=True)[0].score for own in (calls[:1], calls))
    assert alone == pytest.approx(among)


def test_scores_do_not_depend_on_the_order_of_calls(verifier):
    site = Site(1)
    enrolment, calls = site.enrolment(site.speaker()), site.calls(400)
    forwards, backwards = ([match.score for match in search(verifier, enrolment, own)] for own in (calls, calls[::-1]))
    np.testing.assert_allclose(forwards, backwards[::-1], atol=1e-6)


@pytest.mark.parametrize("calls", [1, 2, 20])
def test_a_match_among_too_few_voices_is_unsure_and_says_what_to_add(verifier, calls):
    site = Site(1)
    person = site.speaker()
    for match in search(verifier, site.enrolment(person), site.calls(calls, person, site.speaker())):
        assert match.decision == "unsure" and "add ten or so calls" in match.reason and match.probability < 0.67


@pytest.mark.parametrize("share", [0.5, 0.8, 0.95, 1])
@pytest.mark.parametrize("calls", [20, 60])
def test_a_person_who_fills_the_voicemails_is_never_a_no(share, calls):
    site = Site(1, size=0.3)
    person, own = site.speaker(), round(share * calls)
    enrolment = Enrollment(Voice([site.side(person)], 1.0))
    found = search(trained(), enrolment, [[site.side(person if n < own else None)] for n in range(calls)])
    assert "no" not in {match.decision for match in found[:own]}
    assert "yes" not in {match.decision for match in found[own:]}


def test_a_woman_among_men_is_not_taken_for_other_women(verifier):
    found, false = [], []
    for seed in range(1, 11):
        site = Site(seed)
        men = 0.6 * site.speaker()
        women = [0.75 * site.speaker() - men for _ in range(4)]
        calls = [[site.side(woman), site.side(men + site.speaker())] for woman in women]
        calls += [[site.side(men + 0.75 * site.speaker()) for _ in "ab"] for _ in range(100)]
        own, *others = search(verifier, site.enrolment(women[0]), calls)[:4]
        found, false = [*found, own.decision], false + [match.decision for match in others]
    assert "no" not in found and false.count("yes") <= 1  # of 30; one pair drew a cosine of 0.67


@pytest.mark.parametrize("calls", [100, 10_000])
def test_with_the_person_in_no_call_a_search_rarely_has_a_yes(calls):
    site = Site(1)
    block = Block.of(site.calls(calls))
    people = People(fit(UNTRAINED, [block]), [site.enrolment(site.speaker()).target for _ in range(50)])
    ratios = np.logaddexp(*people.score_all(block).reshape(50, calls, 2).transpose(2, 0, 1)).ravel() - np.log(2)
    rows = np.arange(50).repeat(calls)
    probabilities = Priors.learn(rows, ratios, np.full(50, calls), calls).probabilities(rows, ratios)
    answers = decide(ratios, probabilities, None, False)
    assert len(set(rows[answers == YES])) <= 5 and np.mean(answers != NO) <= 0.015


@pytest.mark.parametrize(("change", "reason"), [({"seconds": 1.0}, "too little"), ({"quality": CLIPPED}, "too poor")])
def test_audio_that_cannot_rule_the_person_out_is_unsure_and_says_why(change, reason):
    site = Site(1)
    person = site.speaker()
    faint = [site.side(0.4 * person + site.speaker()) for _ in range(20)]
    calls = [[side] for side in faint] + [[replace(side, **change)] for side in faint] + site.calls(100)
    found = search(UNTRAINED, site.enrolment(person), calls)
    changed = [after for before, after in zip(found[:20], found[20:40], strict=True) if before.decision == "no"]
    assert any(match.decision == "unsure" and reason in match.reason for match in changed)


def test_a_prior_or_costs_give_the_bayes_decision():
    site = Site(1)
    person = site.speaker()
    calls = [[site.side(share * person + (1 - share) * site.speaker())] for share in np.linspace(0, 0.7, 12)]
    found = search(UNTRAINED, site.enrolment(person), calls + site.calls(100), DecisionOptions(0.2, 1, 1))
    assert [match.decision for match in found] == ["yes" if match.score > np.log(4) else "no" for match in found]
    assert [x.probability for x in found] == pytest.approx([1 / (1 + 4 * np.exp(-x.score)) for x in found])


def test_a_side_that_a_person_was_enrolled_from_is_not_compared_with_itself():
    site = Site(1)
    person = site.speaker()
    enrolled = [site.side(0.7 * person + 0.7 * site.speaker()) for _ in range(3)]
    calls = [[enrolled[0]], *site.calls(100)]
    with_it, without = (search(UNTRAINED, Enrollment(Voice(own, 1)), calls)[0] for own in (enrolled, enrolled[1:]))
    assert with_it.score == pytest.approx(without.score, abs=1e-3)


def test_a_clear_match_bridges_to_a_faint_one():
    site = Site(1)
    person, day = site.speaker(), 1.2 * site.speaker()
    enrolment, calls = site.enrolment(person), [[site.side(0.4 * person + day)], *site.calls(100)]
    alone, bridged = (search(UNTRAINED, enrolment, calls + more)[0] for more in ([], site.calls(3, person + day)))
    assert bridged.score > alone.score + 3


def test_a_like_stranger_who_calls_often_is_judged_by_all_their_calls():
    site = Site(1)
    person = site.speaker()
    found = search(UNTRAINED, site.enrolment(person), site.calls(60, 0.35 * person + site.speaker()) + site.calls(60))
    assert "yes" not in {match.decision for match in found}


def test_voicemails_that_are_all_faintly_the_person_are_not_taken_for_strangers():
    learnt, alone = [], []
    for seed in range(1, 11):
        site = Site(seed, size=0.3)
        person = site.speaker()
        enrolment, calls = site.enrolment(person), [[site.side(person + 1.4 * site.speaker())] for _ in range(15)]
        learnt += [match.decision for match in search(trained(), enrolment, calls)]
        alone += [match.decision for match in search(trained(), enrolment, calls, independent=True)]
    assert learnt.count("unsure") + learnt.count("yes") >= 0.8 * alone.count("yes") > 30


def enrolments(verifier, calls):
    for seed in range(1, 21):
        yield enroll(verifier, {f"c{n:02}": call for n, call in enumerate(calls(Site(seed)))}, EnrollOptions())


@pytest.mark.parametrize("count", [3, 12])
def test_calls_that_share_only_a_site_are_flagged_and_sound_ones_are_not(verifier, count):
    assert sum(each.status != "ok" for each in enrolments(verifier, lambda site: site.calls(count))) >= 18
    assert (
        sum(each.status == "ok" for each in enrolments(verifier, lambda site: site.calls(count, site.speaker()))) >= 19
    )


def test_three_people_who_sound_a_little_alike_are_all_offered(verifier):
    def calls(site):
        kin = 0.3 * site.speaker()
        return [call for _ in range(3) for call in site.calls(3, kin + 0.95 * site.speaker())]

    sizes = [[len(voice.sides) for voice in each.voices] for each in enrolments(verifier, calls)]
    assert sizes.count([3, 3, 3]) >= 14


def test_voicemails_from_several_days_are_not_a_no_because_one_day_stands_out():
    site = Site(1, size=0.2)
    person, days = site.speaker(), [1.6 * site.speaker() for _ in range(12)]
    calls = [[site.side(person + days[n % 12])] for n in range(36)] + [[site.side()] for _ in range(4)]
    found = search(trained(), Enrollment(Voice([site.side(person + days[0])], 1.0)), calls)
    assert found[0].decision == "yes" and "no" not in {match.decision for match in found[:36]}
