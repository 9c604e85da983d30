"""Errors of target speaker clustering, counted as in Table 2 of the summed-channel paper."""

from collections.abc import Mapping, Sequence

from twowire.evaluation.diarization import main_speaker
from twowire.turns import Turn

Recordings = Mapping[str, Sequence[Turn]]


def wrong_calls(
    reference: Recordings,
    chosen: Recordings,
    model2reco: Mapping[str, Sequence[str]],
    model2spk: Mapping[str, str],
) -> dict[str, int]:
    """Return the number of each model's calls in which the wrong side, or none, was chosen.

    `chosen` has model ids as its speakers, as `target.rttm` does. A side is right when its turns hold more of the
    model's speaker than of anyone else. A model is left out unless the reference names its speaker in all its calls.
    """
    counts = {}
    for model, calls in model2reco.items():
        speaker = model2spk.get(model)
        if all(any(turn.speaker == speaker for turn in reference.get(call, ())) for call in calls):
            counts[model] = sum(
                main_speaker(reference[call], [turn for turn in chosen.get(call, ()) if turn.speaker == model])
                != speaker
                for call in calls
            )
    return counts
