"""An archive of calls, and every question that is put to it: search, link, compare, accounts, and one new call."""

import math
from collections import Counter
from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import chain, compress
from typing import NamedTuple

import numpy as np

from twowire.backend.verifier import Verifier
from twowire.collection.accounts import JUDGED, Notes, judge_accounts
from twowire.collection.batches import Batch
from twowire.collection.decisions import CROWD, LOOKS, NO, POOR, YES, YES_FROM, YES_ODDS, Priors, decide
from twowire.collection.enroll import Voice
from twowire.collection.fitting import fit
from twowire.collection.following import follow
from twowire.collection.labels import Labelled
from twowire.collection.linking import link
from twowire.collection.model import ENOUGH_VOICES, POOR_SHARE, Collection
from twowire.collection.recurring import Recurring, find_recurring
from twowire.collection.roles import NOBODY, UNLIKELY, Agents, Clues, Roles, Staff
from twowire.collection.scale import MarkedHits, Scale
from twowire.collection.scoring import CallScorer, ScoreOptions, SideScorer, flaws_of
from twowire.collection.staff import AGENT_CALLS, LEAST_CALLS, learn_staff
from twowire.collection.watchlist import HIT, Sought, Watchlist
from twowire.enrollment.sides import Block, Side
from twowire.enrollment.summed import best_sides
from twowire.errors import InputError
from twowire.evaluation.detection import SRE08, DecisionOptions
from twowire.types import Array

__all__ = [
    "AGENT_CALLS",
    "HIT",
    "LEAST_CALLS",
    "Archive",
    "Batch",
    "Clues",
    "Collection",
    "Labelled",
    "MarkedHits",
    "Notes",
    "Recurring",
    "Scale",
    "Sought",
    "Staff",
]

CALLER_SECONDS = 10.0  # of two sides that may be the caller, one with less speech than this is the worse label
Calls = Sequence[Sequence[Side]]


class Shared(NamedTuple):
    """Whether two calls share a voice, and the side of each that is likeliest to have it."""

    score: float
    probability: float
    answer: int
    first: Side
    second: Side


class Archive:
    """The `model` that was fitted to some calls, and the voices of their `staff`. With no calls there is no model.

    The `logged` staff are those who have the names that the calls give their agents.

    A question about all the calls is given them as batches. This is the only place where a score becomes a probability
    and an answer, which is a place in `decisions.ANSWERS`.
    """

    def __init__(
        self,
        verifier: Verifier,
        model: Collection | None,
        staff: Staff | None = None,
        options: ScoreOptions = ScoreOptions(),
        logged: Container[str] = (),
    ) -> None:
        self.verifier, self.model, self.staff = verifier, model, staff or {}
        self._options, self._logged = options, logged
        self.learns = options.learns(verifier)  # if not, scores are the system's own, and need raw vectors

    @staticmethod
    def fit(verifier: Verifier, batches: Iterable[Batch], calls: int = 0) -> Collection | None:
        """Return the model of some calls, which may be only a part of an archive's so many `calls`."""
        blocks = (batch.block for batch in batches)
        if (first := next(blocks, None)) is None:
            return None
        model = fit(verifier, chain([first], blocks))
        return replace(model, calls=max(calls, model.calls))

    @classmethod
    def for_trials(
        cls, verifier: Verifier, voices: Sequence[Voice], calls: Block, options: ScoreOptions, model: Collection | None
    ) -> tuple["Archive", CallScorer]:
        """Return the archive of some calls, fitted unless a `model` is given, and a scorer of voices against them."""
        options.check(verifier, model is not None)
        dims = {len(side.vector) for voice in voices for side in voice.sides}
        if (own := verifier.for_dimension(min(dims))) is not verifier:
            verifier, calls = own, calls._replace(vectors=calls.vectors[:, : min(dims)])
        if dims != {dim := calls.vectors.shape[1]}:
            raise InputError(f"the calls' vectors have {dim} dimensions, and the enrolled ones have not")
        model = (model or fit(verifier, [calls])) if options.learns(verifier) else None
        return cls(verifier, model, options=options), CallScorer(verifier, voices, calls, options, model)

    # From scores to answers

    @cached_property
    def scale(self) -> Scale:
        """The correction that labels have given to the scores of searches, comparisons and accounts."""
        return Scale()

    @property
    def has_few_voices(self) -> bool:
        return bool(self.model and self.model.has_few_voices)

    def costs(self, given: DecisionOptions | None) -> DecisionOptions | None:
        """Return the user's costs; or NIST's, if priors are not learnt from the calls; or else None."""
        return given or (None if self.learns else SRE08)

    def priors(
        self, people: Array, scores: Array, scored: Array, costs: DecisionOptions | None, calls: int | None = None
    ) -> Priors:
        """Learn from the scores (n,) of some people (n,), each of whom was `scored` (P,) against so many calls."""
        if costs := self.costs(costs):
            return Priors.given(costs, len(scored))
        calls = calls or (self.model.calls if self.model else 0)
        return Priors.learn(people, scores, scored, calls, self.has_few_voices)

    def answers(
        self, priors: Priors, people: Array, scores: Array, flaws: Array, costs: DecisionOptions | None
    ) -> tuple[Array, Array]:
        """Return the probabilities (n,) and the answers (n,) of some trials.

        Damage often wipes a voice out, and so does a crowd. A low score then says little.
        """
        if self.learns and self.model and not self.costs(costs):
            may_be_wiped = (flaws == CROWD) | ((flaws == POOR) & (not self.model.sample.is_mostly_poor))
            scores = np.where(may_be_wiped, np.maximum(scores, math.log(POOR_SHARE)), scores)
        probabilities, few_voices = priors.probabilities(people, scores), self.learns and self.has_few_voices
        return probabilities, decide(scores, probabilities, self.costs(costs), few_voices, flaws)

    def judge(
        self, hits: Array, scored: int, costs: DecisionOptions | None, is_known: Array | bool = False
    ) -> tuple[Array, Array]:
        """As `answers`, for the hits (n,) of a search in which so many calls were `scored`.

        A call that a person `is_known` (n,) from does not show that they are in any other.
        """
        people, scores = hits["person"], hits["score"]
        counts = np.full(people.max(initial=0) + 1, scored)
        priors = self.priors(people, scores, counts, costs)
        others = self.priors(people, np.where(is_known, 0, scores), counts, costs).in_the_archive
        of_known, of_others = (
            self.answers(each, people, scores, hits["flaw"], costs)
            for each in (priors, priors._replace(in_the_archive=others))
        )
        return np.where(is_known, of_known[0], of_others[0]), np.where(is_known, of_known[1], of_others[1])

    # Looking for people

    def watchlist(self, people: Sequence[Sought], scale: Scale | None = None) -> Watchlist:
        return Watchlist(self.verifier, self._fitted, people, self._agents, scale or self.scale)

    def search(
        self, people: Sequence[Sought], batches: Iterable[Batch], best: int, above: float, wanted: Sequence[int] = ()
    ) -> Array:
        """Return the hits that score `above` so much, those in the `wanted` calls, and each person's so many `best`."""
        return self.watchlist(people).search(batches, best, above, wanted) if self.model else np.empty(0, HIT)

    def check(
        self, watchlist: Watchlist, call: Batch, costs: DecisionOptions | None, is_live: bool
    ) -> tuple[Array, Array, Array]:
        """Return the scores, probabilities and answers (P,) of everyone in one new call.

        While it `is_live`, scores are discounted for the repeated checks, and flaws such as brevity are ignored.
        """
        hits = watchlist.score(call)[:, 0]
        if is_live:
            hits["score"], hits["flaw"] = hits["score"] - math.log(LOOKS), NO
        return hits["score"], *self.judge(hits, 1, costs)

    def standings(self, people: Sequence[Sought], costs: DecisionOptions | None) -> list[tuple[Array, Array]]:
        """Return each person's scores in the sampled calls that are taken for strangers', and in their known calls.

        A known call is scored against the person's other calls, so a person who has only one has no such score.
        """
        if not self.model:
            return [(np.empty(0), np.empty(0))] * len(people)
        size, known = len(self.model.sample.sizes), [each.voices[0].sides for each in people]
        block = Block.join([self.model.sample, Block.of([side] for sides in known for side in sides)])
        numbers = np.arange(len(block.sizes))
        hits = self.watchlist(people).score(Batch(numbers, block, Clues.none(block), numbers))
        is_match = self.judge(hits[:, :size].ravel(), size, costs)[1].reshape(-1, size) == YES
        owners = np.repeat(np.arange(len(people)), [*map(len, known)])
        return [
            (scores[:size][~is_match[person]], scores[size:][(owners == person) & (len(known[person]) > 1)])
            for person, scores in enumerate(hits["score"])
        ]

    # Comparing voices

    def compare(self, first: Sequence[Side], second: Sequence[Side], costs: DecisionOptions | None) -> Shared:
        """Compare every side of one call with every side of the other. Their order does not change the score."""
        block = Block.of([first, second])
        archive = self._or_fitted_to(block)
        voices = [Voice([side], 1.0) for side in (*first, *second)]
        scorer = SideScorer(self.verifier, voices, self._options, archive.model if self.learns else None)
        ratios = scorer.score_all(block).astype(np.float64)
        pairs = ((ratios + ratios.T) / 2)[: len(first), len(first) :]
        score = self.scale(scorer.combine(pairs.ravel(), size := np.array([pairs.size])))
        one, other = np.unravel_index(best_sides(pairs.ravel(), size)[0], pairs.shape)
        # Someone chose these two, so the size of the archive says nothing. They count as one trial of a small search.
        priors = archive.priors(only := np.zeros(1, int), score, np.ones(1), costs, calls=ENOUGH_VOICES)
        [probability], [answer] = archive.answers(priors, only, score, flaws_of(block).max(keepdims=True), costs)
        return Shared(float(score[0]), float(probability), int(answer), first[one], second[other])

    def are_alike(self, voice: Sequence[Side], others: Calls) -> Array:
        """Return which of some other voices (V,) linking would take for this one."""
        model = self._or_fitted_to(block := Block.of([voice, *others]))._fitted
        whole = model.describe(block).joined(block.sizes)
        return model.every_ratio(whole.take([0]), whole.take(np.s_[1:]))[0] > np.log(YES_ODDS * model.voices)

    def strangers_among(self, voice: Sequence[Side], new: Sequence[Side]) -> list[Side]:
        """Return those of some `new` sides that are likelier not the person, who has a `voice` or else most of them."""
        block = Block.of([voice] * bool(voice) + [[side] for side in new])
        model = self._or_fitted_to(block)._fitted
        labels = link(model, model.describe(block).joined(block.sizes), np.arange(len(block.sizes)), one_in=1).labels
        person = labels[0] if voice else labels[np.bincount(labels)[labels].argmax()]
        return list(compress(new, labels[bool(voice) :] != person))

    def link(self, batches: Iterable[Batch], listed: Staff, new: Array | None = None) -> list[Recurring]:
        """Return the voices that are in several calls. One that is a `listed` person's is named.

        Given the numbers of some `new` calls, it may leave out the voices that are in none of them.
        """
        if not self.model:
            return []
        return find_recurring(self.model, self._agents, Agents(self.model, listed), batches, new)

    def follow(self, earlier: Sequence[Side], new: Sequence[Side]) -> list[Side]:
        """Return a live call's speakers, given those so far and those of its latest window."""
        return follow(self._fitted, earlier, new)

    # Accounts

    def check_accounts(
        self, accounts: Sequence[Sequence[int]], read: Callable[[], Iterable[Batch]], notes: Notes = Notes()
    ) -> Array:
        """Return a JUDGED for each file of each account, given its files' numbers, the earliest first."""
        if not accounts:
            return np.empty(0, JUDGED)
        return judge_accounts(self._fitted, self.scale, self._agents, accounts, read, notes)

    def label(self, calls: Calls, clues: Clues, accounts: Array) -> tuple[list[Sought], Labelled]:
        """Return the likeliest caller of each of some calls on `accounts` (L,), and their unscaled scores in them.

        A side that is heard on other accounts too may be an agent whom nobody has named.
        """
        batch, people = Batch.of(calls, clues), [Sought([Voice([side], 1.0)]) for call in calls for side in call]
        sizes, scores = batch.block.sizes, self.watchlist(people, Scale()).score(batch)["score"]
        elsewhere = np.sum((scores > math.log(len(calls))) & (accounts.repeat(sizes)[:, None] != accounts), axis=1)
        weights = self.roles(batch).caller * np.minimum(batch.block.seconds, CALLER_SECONDS) / (1 + elsewhere)
        callers = np.cumsum(sizes) - sizes + best_sides(weights, sizes)
        return [people[each] for each in callers], Labelled(scores[callers], accounts)

    # Roles

    def learn_staff(
        self, named: Mapping[str, Calls], stereo: Calls, channel: int | None, preludes: Sequence[Side]
    ) -> tuple[Staff, int | None]:
        """Return the staff's voices and the agents' channel, as `staff.learn_staff` finds them."""
        return learn_staff(self._fitted, named, stereo, channel, preludes)

    def callers(self, calls: Calls, clues: Clues) -> list[list[Side]]:
        """Return each call without the staff who are unlikely to be its caller. One with nobody else is kept whole."""
        roles = self.roles(Batch.of(calls, clues))
        is_out = iter(roles.is_staff & (roles.caller < UNLIKELY))
        return [[side for side in call if not next(is_out)] or list(call) for call in calls]

    def agent_in(self, calls: Calls, clues: Clues) -> str | None:
        """Return the agent who is the first side of most of some calls: "" if unnamed, and None if nobody is."""
        batch, names = Batch.of(calls, clues), list(self.staff)
        roles, firsts = self.roles(batch), np.cumsum(batch.block.sizes) - batch.block.sizes
        if np.median(roles.staff[firsts]) <= 1 - UNLIKELY and np.median(roles.new[firsts]) > 1 - YES_FROM:
            return None
        votes = Counter(names[agent] for agent in roles.agent[firsts] if agent != NOBODY)
        return votes.most_common(1)[0][0] if votes else ""

    def roles(self, batch: Batch) -> Roles:
        archive = self._or_fitted_to(batch.block)
        return archive._agents.roles(archive._fitted.describe(batch.block), batch.block.sizes, batch.clues)

    @cached_property
    def _agents(self) -> Agents:
        return Agents(self._fitted, self.staff, self._logged)

    @property
    def _fitted(self) -> Collection:
        if not self.model:
            raise InputError("there are no calls to show what strangers score")
        return self.model

    def _or_fitted_to(self, calls: Block) -> "Archive":
        """Return this archive or, if it has no calls, that of these."""
        return self if self.model else Archive(self.verifier, fit(self.verifier, [calls]), self.staff, self._options)
