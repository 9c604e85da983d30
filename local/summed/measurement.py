"""Error rates of several systems on the same trials, with intervals from the same resampled speakers."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from typing import NamedTuple, TypeVar

import numpy as np

from twowire.evaluation.bootstrap import Estimate, draw_speakers, resample_curve, resample_mean
from twowire.evaluation.detection import DetCurve, det_curve, equal_error_rate, min_dcf
from twowire.types import Array

System = TypeVar("System", bound=Hashable)
Trial = tuple[str, str]  # model, test

LEAST_COVERAGE = 0.5  # of the trials; a system with less would shrink the comparison for all the others


class Result(NamedTuple):
    """One system's figures. `eer` is in percent; `min_dcf` is SRE08's, not normalised."""

    eer: Estimate
    min_dcf: Estimate
    curve: DetCurve
    num_targets: int
    num_nontargets: int
    num_speakers: int  # who have target trials


class Meter:
    """Measures systems. Every figure of one meter is resampled alike, so any two can be compared draw by draw."""

    def __init__(self, model2spk: Mapping[str, str]) -> None:
        numbers = {speaker: number for number, speaker in enumerate(sorted(set(model2spk.values())))}
        self._speaker_of = {model: numbers[speaker] for model, speaker in model2spk.items()}
        self.picks = draw_speakers(len(numbers))

    def compare(
        self, scores: Mapping[System, Mapping[Trial, float]], answers: Mapping[Trial, bool]
    ) -> dict[System, Result]:
        """Measure the systems on the trials that all of them scored. Those that cannot be measured are left out."""
        usable = {system: own for system, own in scores.items() if len(own) >= LEAST_COVERAGE * len(answers)}
        trials = [trial for trial in answers if all(trial in own for own in usable.values())]
        is_target = np.array([answers[trial] for trial in trials], dtype=bool)
        if is_target.all() or not is_target.any():
            return {}
        speakers = self._speakers(model for model, _ in trials)
        return {
            system: self._measure(np.array([own[trial] for trial in trials]), is_target, speakers)
            for system, own in usable.items()
        }

    def count(self, matches: Mapping[str, bool], total: float) -> Estimate:
        """Return the share of the models that match, times `total`."""
        return resample_mean(total * np.array([*matches.values()]), self._speakers(matches), self.picks)

    def _speakers(self, models: Iterable[str]) -> Array:
        return np.array([self._speaker_of[model] for model in models])

    def _measure(self, scores: Array, is_target: Array, speakers: Array) -> Result:
        curve = det_curve(scores[is_target], scores[~is_target])
        resampled = resample_curve(scores, is_target, speakers, self.picks)
        return Result(
            Estimate(100 * float(equal_error_rate(curve)), 100 * equal_error_rate(resampled)),
            Estimate(float(min_dcf(curve)), min_dcf(resampled)),
            curve,
            int(is_target.sum()),
            int((~is_target).sum()),
            len(np.unique(speakers[is_target])),
        )


def by_speaker(
    observations: Sequence[tuple[str, float]], measure: Callable[[Array, Array, Array], Estimate]
) -> Estimate:
    """Measure some values, each of which belongs to a speaker, and again in each resampling of the speakers."""
    speakers = np.unique([speaker for speaker, _ in observations], return_inverse=True)[1]
    return measure(np.array([value for _, value in observations], float), speakers, draw_speakers(speakers.max() + 1))


def mean_percent(values: Array, speakers: Array, picks: Array) -> Estimate:
    return resample_mean(100 * values, speakers, picks)
