"""Answers to claims, calibrated without labels: all the enrolled speakers but one are impostors to any test."""

import numpy as np

from twowire.cohort_tree.tails import fit_tail, log_ratios
from twowire.cohort_tree.tree import CohortTree
from twowire.collection.decisions import ANSWERS, Decision, Priors, decide
from twowire.collection.model import ENOUGH_VOICES
from twowire.evaluation.detection import DecisionOptions
from twowire.types import Array

SAMPLE_SPEAKERS = 256
LEAST_SPEAKERS = 16  # with 9, most true claims fall short of the threshold
SEPARATION = 3.0  # standard deviations by which true claims exceed impostors, on average


def claim_ratios(tree: CohortTree, frames: Array, claims: Array) -> Array:
    """Return the log-likelihood ratio of each claimed leaf (K,), for the frames (T, D) of one test.

    A small tree has too few impostors to calibrate on, so its best-fitting speaker gets at least log(size + 1).
    """
    size = len(tree.speakers)
    sample = np.linspace(0, size - 1, min(size, SAMPLE_SPEAKERS)).round().astype(np.int64)
    leaves, fits = np.union1d(sample, claims), np.empty(size)
    fits[leaves] = tree.models[leaves].average_log_likelihoods(frames)
    ratios = np.zeros(len(claims))
    if size >= 3:
        ratios = log_ratios(fit_tail(fits[None, sample]).standardise(fits[claims]), SEPARATION)
    if size < LEAST_SPEAKERS:
        ratios = np.where(fits[claims] == fits.max(), np.maximum(ratios, np.log(size + 1)), ratios)
    return ratios


def decide_claims(tree: CohortTree, ratios: Array, costs: DecisionOptions | None) -> tuple[list[Decision], Array]:
    """Return the decision and the probability of each claim (n,). The share of true claims is learnt from them all."""
    everyone, count, is_small = np.zeros(len(ratios), int), np.array([len(ratios)]), len(tree.speakers) < LEAST_SPEAKERS
    priors = (
        Priors.given(costs, 1)
        if costs
        else Priors.learn(everyone, ratios, count, ENOUGH_VOICES, is_small, independent=True)
    )
    answers = decide(ratios, probabilities := priors.probabilities(everyone, ratios), costs, is_small)
    return [ANSWERS[answer].decision for answer in answers], probabilities
