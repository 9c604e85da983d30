#!/usr/bin/env python3
"""Print the EER, detection costs and Cllr of verification scores.

Trials are `model test target|nontarget` and scores are `model test score`, in any order. VoxCeleb's and NIST's layouts
are read too. Every trial needs a score. actDCF and Cllr mean something only for calibrated scores.
With several score files or partitions, each line begins with the one that it is about.

Example:
  compute-metrics.py --model2spk=data/model2spk --det=det.png data/trials exp/a/scores exp/b/scores
"""

from collections.abc import Iterator, Mapping
from pathlib import PurePath
from typing import Annotated

import numpy as np

from twowire.cli import log, run, warn
from twowire.errors import InputError
from twowire.evaluation.bootstrap import LEAST_SPEAKERS
from twowire.evaluation.detection import SRE08, DecisionOptions, DetCurve
from twowire.evaluation.summary import summarise
from twowire.io.kaldi import tables
from twowire.io.kaldi.ids import known_as
from twowire.io.kaldi.keys import TrialTable, read_key, read_score_table
from twowire.io.places import open_output, open_text_output
from twowire.reports.det_plot import FORMATS, draw_det
from twowire.types import Array

DIGITS = {"EER%": 3, "minDCF": 5, "actDCF": 5}


def parse_priors(text: str) -> list[float]:
    try:
        return [DecisionOptions(float(prior)).p_target for prior in text.split(",")] if text else []
    except (ValueError, InputError):
        raise InputError(f"--priors: expected numbers between 0 and 1, such as 0.01,0.005; found '{text}'") from None


def number_speakers(key: TrialTable, model2spk: str) -> Array:
    """Return the number (n,) of the speaker of each trial's model."""
    speakers = tables.read_map(model2spk)
    models = [known_as(model, speakers) for model in key.models]
    if unknown := [model for model in models if model not in speakers]:
        raise InputError(f"{model2spk}: there is no speaker for the model {unknown[0]}")
    return np.unique([speakers[model] for model in models], return_inverse=True)[1][key.rows]


def subsets(key: TrialTable) -> Iterator[tuple[str, Array | slice, Array | None]]:
    """Yield the name of each set of trials to measure, which trials it has, and the partitions that it weighs alike."""
    yield "pooled" if key.group_names else "", slice(None), None
    if key.group_names:
        yield "equalised", slice(None), key.groups
    for number, name in sorted(enumerate(key.group_names), key=lambda pair: pair[1]):
        own = key.groups == number
        if key.values[own].all() or not key.values[own].any():
            warn(f"the partition {name} has only one kind of trial, so it has no figures of its own")
        else:
            yield name, own, None


def write_det(place: str, curves: Mapping[tuple[str, str], DetCurve]) -> None:
    if (file_format := PurePath(place).suffix[1:].lower()) in FORMATS:
        picture = draw_det(curves, file_format)
        with open_output(place) as out:
            out.write(picture)
        return
    with open_text_output(place) as out:
        print("miss", "false_alarm", *["curve"] * (len(curves) > 1), sep="\t", file=out)
        for names, curve in curves.items():
            name = f"\t{' '.join(filter(None, names))}" * (len(curves) > 1)
            out.writelines(f"{miss:.8g}\t{false_alarm:.8g}{name}\n" for miss, false_alarm in zip(*curve, strict=True))


def main(
    trials: str,
    *scores: str,
    costs: DecisionOptions = SRE08,
    priors: Annotated[str, "target priors of NIST's primary cost, such as 0.01,0.005"] = "",
    model2spk: Annotated[str, "lines of `model speaker`, to get 95% intervals by resampling the speakers"] = "",
    partition: Annotated[str, "columns of <trials> that group them, by heading or number, such as gender,5"] = "",
    det: Annotated[str, "file for the DET curves: a picture if it ends in .png, .pdf or .svg, or else a table"] = "",
) -> None:
    points = parse_priors(priors)
    key = read_key(trials, partition.split(",") if partition else ())
    speakers = number_speakers(key, model2spk) if model2spk else None
    measured, curves = list(subsets(key)), {}
    for place in scores:
        values = read_score_table(place).values_for(key)
        for name, own, partitions in measured:
            resampled = None if speakers is None else speakers[own]
            if resampled is not None and np.count_nonzero(np.bincount(resampled)) < LEAST_SPEAKERS:
                warn(f"intervals need {LEAST_SPEAKERS} speakers; {name or trials} has fewer")
                resampled = None
            figures, curve = summarise(values[own], key.values[own], costs, points, resampled, partitions)
            curves[(place, name) if len(scores) > 1 else (name or place, "")] = curve
            for figure, estimate in figures.items():
                value, low, high = (f"{x:.{DIGITS.get(figure, 4)}f}" for x in (estimate.value, *estimate.interval()))
                interval = f"({low} to {high})" * len(estimate.draws[:1])
                print(*filter(None, [place * (len(scores) > 1), name, figure, value, interval]))
    if det:
        write_det(det, curves)
    log(f"Done {key.values.sum()} target and {(~key.values).sum()} non-target trials")


if __name__ == "__main__":
    run(main)
