#!/usr/bin/env python3
"""Print the diarization error rate and its parts, as percentages of speaker time, by the rules of NIST's md-eval.

The defaults are the strictest protocol. Telephone results are usually quoted with the options of the example.
Without --uem, a recording is scored from its first reference turn to its last.

Example:
  compute-der.py --collar=0.25 --score-overlap=false data/test/ref.rttm exp/diarize/rttm
"""

from typing import Annotated

from twowire.cli import Progress, run, warn
from twowire.errors import InputError
from twowire.io.keys import read_uem
from twowire.io.rttm import read_rttm
from twowire.metrics.diarization import add_errors, diarization_errors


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
    reference, output = read_rttm(reference_rttm), read_rttm(output_rttm)
    regions = read_uem(uem) if uem else dict.fromkeys(reference)
    for names, fate in [
        ((regions.keys() & reference.keys()) - output.keys(), "have no output: counted as missed"),
        ((output.keys() | reference.keys()) - regions.keys(), f"are not in {uem or reference_rttm}: not scored"),
    ]:
        if names:
            warn(f"{len(names)} recordings, such as {min(names)}, {fate}")
    with Progress("recordings", len(regions)) as progress:
        total = add_errors(
            diarization_errors(reference.get(name, []), output.get(name, []), collar, score_overlap, regions[name])
            for name in progress.over(regions)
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
