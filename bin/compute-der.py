#!/usr/bin/env python3
"""Print the diarization error rate and its parts, as percentages of speaker time, by the rules of NIST's md-eval.

The last line is DIHARD's Jaccard error rate, which weighs all speakers alike, and always scores collars and overlap.
The defaults are the strictest protocol. Telephone results are usually quoted with the options of the example.
Without --uem, a recording is scored from its first reference turn to its last. If both files have several channels for
a recording, each channel is scored separately. Otherwise the turns of all channels are scored together.

Example:
  compute-der.py --collar=0.25 --score-overlap=false data/test/ref.rttm exp/diarize/rttm
"""

from itertools import chain
from typing import Annotated

from twowire.cli import Progress, run, warn
from twowire.errors import InputError
from twowire.evaluation.diarization import DiarizationErrors, add_errors, diarization_errors, jaccard_errors
from twowire.io.kaldi.rttm import Channels, join_channels, read_channels, read_uem
from twowire.turns import Turn

Spans = list[tuple[float, float]]


def parts(
    truth: Channels, found: Channels, regions: dict[int, Spans]
) -> list[tuple[list[Turn], list[Turn], Spans | None]]:
    """Return the reference, the output and the regions of each part of a recording that is scored by itself."""
    if len(truth) > 1 and len(found) > 1:
        return [(truth.get(number, []), found.get(number, []), regions.get(number)) for number in regions or truth]
    return [(join_channels(truth), join_channels(found), [span for own in regions.values() for span in own] or None)]


def figures(errors: DiarizationErrors, speakers: list[float]) -> list[str]:
    """`speakers` has the Jaccard error of each."""
    return [
        f"DER% {100 * errors.rate:.2f}",
        f"missed% {100 * errors.missed / errors.speech:.2f}",
        f"false-alarm% {100 * errors.false_alarm / errors.speech:.2f}",
        f"confusion% {100 * errors.confusion / errors.speech:.2f}",
        f"scored-seconds {errors.speech:.2f}",
        f"JER% {100 * sum(speakers) / len(speakers):.2f}",
    ]


def main(
    reference_rttm: str,
    output_rttm: str,
    *,
    collar: Annotated[float, "seconds left unscored on each side of a reference boundary"] = 0.0,
    score_overlap: Annotated[bool, "score the time in which several people talk"] = True,
    uem: Annotated[str, "the recordings and regions to score, as `recording channel start end`"] = "",
    per_file: Annotated[bool, "first print each recording's figures, after its name"] = False,
) -> None:
    if not 0 <= collar <= 60:
        raise InputError("--collar must lie between 0 and 60 seconds")
    reference, output = read_channels(reference_rttm), read_channels(output_rttm)
    regions = read_uem(uem) if uem else {name: {} for name in reference}
    for names, fate in [
        ((regions.keys() & reference.keys()) - output.keys(), "have no output: counted as missed"),
        ((output.keys() | reference.keys()) - regions.keys(), f"are not in {uem or reference_rttm}: not scored"),
    ]:
        if names:
            warn(f"{len(names)} recordings, such as {min(names)}, {fate}")
    with Progress("recordings", len(regions)) as progress:
        errors, speakers = [], []
        for name in progress.over(regions):
            own = parts(reference.get(name, {}), output.get(name, {}), regions[name])
            errors.append(add_errors(diarization_errors(a, b, collar, score_overlap, spans) for a, b, spans in own))
            speakers.append([error for part in own for error in jaccard_errors(*part)])
            if per_file and errors[-1].speech:
                print(name, *figures(errors[-1], speakers[-1]))
        if not (total := add_errors(errors)).speech:
            raise InputError(f"{reference_rttm}: none of its speech is left to score")
        print(*figures(total, list(chain(*speakers))), sep="\n")


if __name__ == "__main__":
    run(main)
