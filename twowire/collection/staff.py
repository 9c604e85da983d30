"""Learning the staff's voices: from the calls that name one agent, the agents' channel, and machines' prompts."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import chain, compress

import numpy as np

from twowire.collection.linking import SHARED_CALLS, link
from twowire.collection.model import Collection
from twowire.collection.roles import NOBODY, Agents, Staff
from twowire.enrollment.sides import Block, Side

AGENT_CALLS = 30  # of each agent, that are used
LEAST_CALLS = 3  # that a voice must be in, to be an agent's
ONE_IN = 4  # two calls of one agent give four pairs of sides, and one pair is the agent twice
LEAST_SIDES = 12  # agents' sides that are needed to detect their channel
LEAST_SHARE = 1 / 5  # each voice of an agent must be in this share of their calls
LEAST_FILLED = 1 / 3  # together, an agent's voices must be in this share of their calls
STRAY_SHARE = 0.05  # the share of the agents' sides that may seem to be on the wrong channel

Calls = Sequence[Sequence[Side]]


def learn_staff(
    model: Collection, named: Mapping[str, Calls], stereo: Calls, channel: int | None, preludes: Sequence[Side]
) -> tuple[Staff, int | None]:
    """Return the voices of the agents and the machines, and the channel that is the agents' if there is one.

    `named` has the calls of each agent whom the call log names. The `stereo` calls show the `channel`, unless it is
    given, and the voices on it that have no name. A voice that recurs in `preludes` is a machine's.
    """
    staff = {name: voices for name, calls in named.items() if (voices := voices_of_one_agent(model, calls))}
    channel = agents_channel(model, stereo, staff) if channel is None else channel
    staff |= {f"machine {n}": voice for n, voice in enumerate(_others(model, staff, [[x] for x in preludes]), 1)}
    if channel is not None:
        unnamed = _others(model, staff, _on(stereo, channel))
        staff |= {f"voice {number} on channel {channel}": voice for number, voice in enumerate(unnamed, 1)}
    return staff, channel


def _others(model: Collection, staff: Staff, calls: Calls) -> list[list[list[Side]]]:
    """Return the frequent voices in some calls that are not yet among the staff, each as one of the staff."""
    if not (voices := _frequent(_voices(model, calls))):
        return []
    block = Block.of(voices)
    is_new = Agents(model, staff).among(model.describe(block).joined(block.sizes)) == NOBODY
    return [[voice[:AGENT_CALLS]] for voice in compress(voices, is_new)]


def voices_of_one_agent(model: Collection, calls: Calls) -> list[list[Side]]:
    """Return the voices that fill the calls of one agent, or nothing if the calls do not show them.

    Another day or headset can split an agent into several voices, but no call holds two of those. A frequent caller, by
    contrast, is in the same calls as the agent. If such a caller is in nearly as many calls as the agent, nothing tells
    the two apart.
    """
    calls = [call for call in calls if len(call) > 1]  # a lone voice is likelier the caller's
    call_of = {side: number for number, call in enumerate(calls) for side in call}
    voices = [(voice, {call_of[side] for side in voice}) for voice in _frequent(_voices(model, calls, ONE_IN))]
    found, filled = [], set[int]()
    for voice, own in voices:
        has_equal = any(other is not voice and len(own & its) > (1 - SHARED_CALLS) * len(own) for other, its in voices)
        if len(own) >= LEAST_SHARE * len(calls) and len(own & filled) <= SHARED_CALLS * len(own) and not has_equal:
            found.append(_core(model, voice))
            filled |= own
    return found if len(filled) >= LEAST_FILLED * len(calls) else []


def agents_channel(model: Collection, calls: Calls, named: Staff) -> int | None:
    """Return the channel that is always an agent's, if the stereo calls show that there is one.

    It is the one that the `named` agents keep to. With no names, it is the channel that has at most half as many
    different voices as the others, and whose recurring voices never change channel. One such voice is not enough: that
    is how the calls of one person's own line look.
    """
    if not calls:
        return None
    channels, sides = np.array([side.channel for call in calls for side in call]), model.describe(Block.of(calls))
    heard = Agents(model, named).among(sides) != NOBODY
    if heard.sum() < LEAST_SIDES:
        voices = {channel: _voices(model, _on(calls, channel)) for channel in np.unique(channels).tolist()}
        channel, *others = sorted(voices, key=lambda each: -np.sum(channels == each) / len(voices[each]))
        if len(staff := _frequent(voices[channel])) < 2 or 2 * len(voices[channel]) > sum(
            len(voices[x]) for x in others
        ):
            return None
        heard = Agents(model, {"": staff}).among(sides) != NOBODY
    counts = np.bincount(channels[heard])
    return (
        int(counts.argmax()) if heard.sum() >= LEAST_SIDES and counts.max() >= (1 - STRAY_SHARE) * heard.sum() else None
    )


def _core(model: Collection, voice: list[Side]) -> list[Side]:
    """Drop the sides that are only weakly like the rest, up to half.

    Otherwise a caller's side that was wrongly included would always match the agent.
    """
    sides = model.describe(Block.of([voice]))
    whole = sides.joined(np.array([len(voice)]))
    ratios = model.ratios(*whole.stats.without(sides.stats, sides.vectors @ whole.vectors[0]), sides.stats)
    least = min(np.log(model.voices), np.median(ratios))
    return [side for side, ratio in zip(voice, ratios, strict=True) if ratio >= least]


def _on(calls: Calls, channel: int) -> Calls:
    return [own for call in calls if (own := [side for side in call if side.channel == channel])]


def _frequent(voices: list[list[Side]]) -> list[list[Side]]:
    return [voice for voice in voices if len(voice) >= LEAST_CALLS]


def _voices(model: Collection, calls: Calls, one_in: int = 0) -> list[list[Side]]:
    """Return the sides of each voice in some calls, the largest first."""
    if not calls:
        return []
    block, voices = Block.of(calls), defaultdict(list)
    labels = link(model, model.describe(block), np.repeat(np.arange(len(calls)), block.sizes), one_in=one_in).labels
    for label, side in zip(labels.tolist(), chain(*calls), strict=True):
        voices[label].append(side)
    return sorted(voices.values(), key=len, reverse=True)
