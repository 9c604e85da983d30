"""Resegmentation by a hidden Markov model: who speaks at each moment, alone or over someone else.

There is a state for each speaker and for each pair. Speakers change cheaply at a pause; within running speech one
person's joining or leaving has a price, so that a change with no pause is usually explained by overlap.
"""

from itertools import combinations

import numpy as np

from twowire.types import Array

SPEAKER_WEIGHT = 0.3  # neighbouring frames are far from independent, so their scores are scaled down
OVERLAP_WEIGHT = 0.07
OVERLAP_BIAS = 1.0  # added to each frame's log odds of overlap
USUAL_OVERLAP_ODDS = -3.2  # the median of those odds for one speaker, in simulated calls
CHANGE_COST = 3.0  # for each person who starts or stops within running speech
PAUSE_COST = 0.5  # the same, across a pause


def relative_to_speakers(overlap_odds: Array, speakers: Array) -> Array:
    """Lower the log odds of overlap (T,) for any of the frames' `speakers` (T,) whose median is above the usual one.

    A high or lively voice sounds like overlap even when it is alone, and most of anyone's speech is alone.
    """
    adjusted = overlap_odds.copy()
    for speaker in np.unique(speakers):
        own = speakers == speaker
        adjusted[own] -= max(np.median(overlap_odds[own]) - USUAL_OVERLAP_ODDS, 0)
    return adjusted


def resegment(scores: Array, overlap_odds: Array, edges: Array, after_pause: Array) -> Array:
    """Return who speaks in each of the N steps between `edges` (N + 1,), as (N, S) bool.

    `scores` (T, S) are the frames' log-likelihoods, `overlap_odds` (T,) their log odds of holding several voices, and
    `after_pause` (N,) marks the steps that follow silence.
    """
    num_speakers = scores.shape[1]
    pairs = list(combinations(range(num_speakers), 2))
    alone = np.eye(num_speakers, dtype=bool)
    states = np.vstack([alone, *(alone[first] | alone[second] for first, second in pairs)])
    single = SPEAKER_WEIGHT * np.add.reduceat(scores, edges[:-1])
    overlap = OVERLAP_WEIGHT * np.add.reduceat(overlap_odds + OVERLAP_BIAS, edges[:-1])
    # The louder of two voices masks the other, so a step of overlap sounds like either of them.
    both = [np.logaddexp(single[:, first], single[:, second]) - np.log(2) + overlap for first, second in pairs]
    changes = (states[:, None] != states).sum(axis=2)
    costs = np.where(after_pause, PAUSE_COST, CHANGE_COST)
    # Judging each speaker by their own probability makes fewer errors than the best path, which drops brief overlap.
    speaking = forward_backward(np.column_stack([single, *both]), changes, costs) @ states
    return (speaking > 0.5) | alone[speaking.argmax(axis=1)]


def forward_backward(scores: Array, distances: Array, costs: Array) -> Array:
    """Return each state's probability at each step, (N, K), in the model that `viterbi` decodes."""
    likelihoods = np.exp(scores - scores.max(axis=1, keepdims=True), dtype=np.float64)
    matrices = {cost: np.exp(-cost * distances) for cost in set(costs.tolist())}
    moves = [matrices[cost] for cost in costs[1:].tolist()]
    past = _messages(likelihoods, moves)
    future = _messages(likelihoods[::-1], [move.T for move in reversed(moves)])[::-1]
    joint = past * likelihoods * future
    return np.asarray(joint / joint.sum(axis=1, keepdims=True))


def _messages(likelihoods: Array, moves: list[Array]) -> Array:
    """Return how likely each state is given only the steps before it, (N, K), up to a factor for each step."""
    messages = [np.ones(likelihoods.shape[1])]
    for likelihood, move in zip(likelihoods[:-1], moves, strict=True):
        message = move @ (messages[-1] * likelihood)
        messages.append(message / message[0])  # any scale will do, and no state is ever far less likely than another
    return np.array(messages)


def viterbi(scores: Array, distances: Array, costs: Array) -> Array:
    """Return the best path (N,) through scores (N, K). Entering j from i at step n costs costs[n] · distances[j, i]."""
    totals = scores.astype(np.float64)
    penalties = {cost: cost * distances for cost in set(costs.tolist())}
    moves = [penalties[cost] for cost in costs.tolist()]
    steps = list(zip(totals[:-1], moves[1:], totals[1:], strict=True))
    for before, move, after in steps:
        after += np.maximum.reduce(before - move, axis=1)
    path = [totals[-1].argmax()]
    for before, move, _ in reversed(steps):
        path.append((before - move[path[-1]]).argmax())
    return np.array(path[::-1])
