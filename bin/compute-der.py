#!/usr/bin/env python3
"""Print the diarization error rate and its parts, as percentages of speaker time, by the rules of NIST's md-eval.

The defaults are the strictest protocol. Telephone results are usually quoted with the options of the example.
Without --uem, a recording is scored from its first reference turn to its last. If both files have several channels for
a recording, each channel is scored separately. Otherwise the turns of all channels are scored together.

Example:
  compute-der.py --collar=0.25 --score-overlap=false data/test/ref.rttm exp/diarize/rttm
"""

from typing import Annotated

from twowire.cli import Progress, run, warn
from twowire.errors import InputError
from twowire.evaluation.diarization import add_errors, diarization_errors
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


def main(
    reference_rttm: str,
    output_rttm: str,
    *,
    collar: Annotated[float, "seconds left unscored on each side of a reference boundary"] = 0.0,
    score_overlap: Annotated[bool, "score the time in which several people talk"] = True,
    uem: Annotated[str, "the recordings and regions to score, as `recording channel start end`"] = "",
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
        total = add_errors(
            diarization_errors(truth, found, collar, score_overlap, spans)
            for name in progress.over(regions)
            for truth, found, spans in parts(reference.get(name, {}), output.get(name, {}), regions[name])
        )
        if not total.speech:
            raise InputError(f"{reference_rttm}: none of its speech is left to score")
        print(f"DER% {100 * total.rate:.2f}")
        print(f"missed% {100 * total.missed / total.speech:.2f}")
        print(f"false-alarm% {100 * total.false_alarm / total.speech:.2f}")
        print(f"confusion% {100 * total.confusion / total.speech:.2f}")
        print(f"scored-seconds {total.speech:.2f}")


if __name__ == "__main__":
    run(main)
