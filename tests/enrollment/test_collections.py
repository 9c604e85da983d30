"""Decisions without labels, on sampled vectors from sites that the back end never heard."""

import functools
from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from twowire.backend.held_out import train_verifier
from twowire.backend.labelled import Labelled
from twowire.backend.training import BackendOptions
from twowire.backend.verifier import UNTRAINED
from twowire.enrollment.enroll import Enrollment, EnrollOptions, Voice, enroll
from twowire.enrollment.likeness import Likeness
from twowire.enrollment.matches import match_calls
from twowire.enrollment.scoring import ScoreOptions
from twowire.enrollment.sides import Side
from twowire.evaluation.detection import DecisionOptions

DIM = 100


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


def search(verifier, enrolment, calls, **options):
    return [own[0] for own in match_calls(verifier, enrolment, calls, DecisionOptions(), ScoreOptions(**options))]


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
    assert found >= (0.3 if "small" in folder else 0.9) and false <= 0.02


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
        assert match.decision == "unsure" and "add ten or so calls" in match.reason


def test_with_no_partners_a_crowd_of_voicemails_is_unsure_not_missed(verifier):
    site = Site(1)
    person = site.speaker()
    enrolment = Enrollment(replace(site.enrolment(person).target, partners=()))
    found = search(verifier, enrolment, [[site.side(person if number % 2 else None)] for number in range(60)])
    assert {match.decision for match in found[1::2]} == {"unsure"}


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


def test_likeness_is_the_ratio_of_two_gaussian_densities():
    units = np.linalg.qr(np.random.default_rng(0).normal(size=(100, 4)))[0].T + 0.05
    units /= np.linalg.norm(units, axis=1, keepdims=True)
    covariance = 0.55 * np.eye(4) + 0.45
    columns = np.sqrt(100) * units.T
    expected = np.sum(
        stats.multivariate_normal(cov=covariance).logpdf(columns) - stats.norm.logpdf(columns).sum(axis=1)
    )
    assert Likeness(0.0, 0.1).coherence(units[None]).item() == pytest.approx(expected)
