"""What an index learns from its calls: the archive's model, and its agents' voices.

A writer leaves it in the catalogue, so that one call can be checked quickly. If it is not there, it is learnt again.
"""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from twowire.collection import staff
from twowire.collection.agents import NOBODY, Agents, Staff
from twowire.collection.model import Collection
from twowire.enrollment.sides import Block, Call, Side
from twowire.errors import InputError
from twowire.index.archive import Signs, sampled
from twowire.index.catalogue import Catalogue
from twowire.index.metadata import column_of
from twowire.index.shards import read_calls
from twowire.storage import store
from twowire.storage.agents import as_enrollments, as_staff
from twowire.storage.collections import pack_collections, unpack_collections
from twowire.storage.enrollments import pack_enrollments, unpack_enrollments

NAME, KIND = "archive", "summary of an index"
AGENT_CALLS, CHANNEL_CALLS = 30, 2000  # how many of the latest calls are used: of each agent, and of those in stereo
OUTGROWN = 1.1  # while calls are being added, what was learnt serves until they have grown by this factor


class Learnt(NamedTuple):
    """The model and the agents, by gender. An index with no calls has neither."""

    collections: Mapping[str, Collection]
    staff: Mapping[str, Staff]
    signs: Signs

    @property
    def agents(self) -> list[str]:
        return sorted(next(iter(self.staff.values()), ()))


def recall(catalogue: Catalogue, agent_column: str = "") -> Learnt:
    column = column_of(catalogue, "agent", agent_column)
    stored = _stored(catalogue)
    return stored if stored and stored.signs.column == column else _learn(catalogue, column)


def remember(catalogue: Catalogue) -> None:
    """Store what the calls show, unless that is done. Call it while `writing`."""
    if not _stored(catalogue) and (learnt := _learn(catalogue, column_of(catalogue, "agent"))).collections:
        models, numbers = pack_collections(learnt.collections)
        voices, agents = pack_enrollments(as_enrollments(learnt.staff), with_turns=False)
        meta = {"models": numbers, "agents": agents, "signs": learnt.signs, "last_call": catalogue.last_call()}
        with catalogue.changing():
            catalogue.put_learnt(NAME, store.to_bytes(KIND, models | voices, **meta))


def _stored(catalogue: Catalogue) -> Learnt | None:
    verifiers = catalogue.system.verifiers
    with suppress(InputError):  # the system has been adapted since
        if data := catalogue.learnt(NAME):
            *_, arrays, meta = store.parse(data, NAME, KIND)
            if catalogue.last_call() <= OUTGROWN * meta["last_call"]:
                agents = as_staff(unpack_enrollments(arrays, meta["agents"]))
                return Learnt(unpack_collections(arrays, meta["models"], verifiers), agents, Signs(*meta["signs"]))
    return None


def _learn(catalogue: Catalogue, column: str) -> Learnt:
    system, sample = catalogue.system, sampled(catalogue)
    models = {gender: model for gender in system.genders if (model := system.fit(gender, *sample))}
    if not models:
        return Learnt({}, {}, Signs(column))
    model = models[system.genders[0]]
    agents = _named_agents(catalogue, model, column)
    channel, voices = _agents_on_a_channel(catalogue, model, agents)
    if voices:
        block = Block.of(voices)
        is_new = Agents(model, agents).among(model.describe(block).joined(block.sizes)) == NOBODY
        unnamed = (voice[:AGENT_CALLS] for voice, new in zip(voices, is_new, strict=True) if new)
        agents |= {f"voice {n} on channel {channel}": [voice] for n, voice in enumerate(unnamed, 1)}
    by_gender = {gender: _as_heard_by(catalogue, gender, agents) for gender in system.genders[1:]}
    return Learnt(models, {system.genders[0]: agents} | by_gender, Signs(column, channel))


def _named_agents(catalogue: Catalogue, model: Collection, column: str) -> dict[str, Sequence[Sequence[Side]]]:
    """Learn the agents whom the call log names. A call that names several agents is not used."""
    numbers = {
        name: {x.call for x in catalogue.files_with(column, name, AGENT_CALLS) if x.call and x.metadata[column] == name}
        for name in catalogue.values_under(column, staff.LEAST_CALLS)
    }
    calls = read_calls(catalogue, set().union(*numbers.values()), with_turns=False)
    found = {
        name: staff.voices_of_one_agent(model, _distinct(calls[x] for x in sorted(own)))
        for name, own in numbers.items()
    }
    return {name: voices for name, voices in found.items() if voices}


def _agents_on_a_channel(catalogue: Catalogue, model: Collection, named: Staff) -> tuple[int | None, list[list[Side]]]:
    if (setting := catalogue.setting("agent_channel", "auto")) == "none":
        return None, []
    calls = _distinct(read_calls(catalogue, catalogue.latest_with_channels(CHANNEL_CALLS), with_turns=False).values())
    channel = staff.agents_channel(model, calls, named) if setting == "auto" else int(setting)
    return channel, [] if channel is None else staff.voices_on_channel(model, calls, channel)


def _distinct(calls: Iterable[Call]) -> list[list[Side]]:
    return list({call.sides[0].original or call.name: call.sides for call in calls}.values())


def _as_heard_by(catalogue: Catalogue, gender: str, agents: Staff) -> Staff:
    keys = {side.recording for voices in agents.values() for voice in voices for side in voice}
    calls = read_calls(catalogue, (catalogue.find_call(key) or 0 for key in keys), gender, with_turns=False)
    sides = {side.name: side for call in calls.values() for side in call.sides}
    return {name: [[sides[side.name] for side in voice] for voice in voices] for name, voices in agents.items()}
