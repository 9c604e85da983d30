"""What an index learns from its calls: the archive's model, and its agents' voices.

A writer leaves it in the catalogue, so that one call can be checked quickly. If it is not there, it is learnt again.
"""

from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from twowire.collection.archive import AGENT_CALLS, LEAST_CALLS, Archive, Collection, Staff
from twowire.enrollment.sides import Call, Side
from twowire.errors import InputError
from twowire.index.calls.batches import AgentSigns, sampled
from twowire.index.calls.metadata import column_of
from twowire.index.calls.shards import read_calls
from twowire.index.directory import IndexDir
from twowire.storage import store
from twowire.storage.agents import as_enrollments, as_staff
from twowire.storage.collections import pack_collections, unpack_collections
from twowire.storage.enrollments import pack_enrollments, unpack_enrollments

KIND = "summary of an index"
CHANNEL_CALLS = 2000  # how many of the latest stereo calls are used
OUTGROWN = 1.1  # while calls are being added, what was learnt serves until they have grown by this factor


class Learnt(NamedTuple):
    """An index with no calls has no model, and no agents."""

    model: Collection | None
    staff: Staff
    signs: AgentSigns


def recall(index: IndexDir, gender: str = "", agent_column: str = "") -> Learnt:
    gender = gender or index.system.genders[0]
    column, stored = column_of(index, "agent", agent_column), _stored(index, gender)
    return stored if stored and stored.signs.column == column else _learn(index, gender, column)


def remember(index: IndexDir) -> None:
    """Store what the calls show, unless that is done. Call it while `writing`."""
    for gender in (each for each in index.system.genders if not _stored(index, each)):
        model, staff, signs = _learn(index, gender, column_of(index, "agent"))
        if model:
            arrays, numbers = pack_collections({gender: model})
            voices, agents = pack_enrollments(as_enrollments(staff, gender), with_turns=False)
            meta = {"models": numbers, "agents": agents, "signs": signs, "last_call": index.calls.last()}
            with index.changing():
                index.learnt.put(f"archive {gender}", store.to_bytes(KIND, arrays | voices, **meta))


def _stored(index: IndexDir, gender: str) -> Learnt | None:
    verifiers = index.system.verifiers
    with suppress(InputError):  # the system has been adapted since
        if data := index.learnt.get(f"archive {gender}"):
            *_, arrays, meta = store.parse(data, "the archive's model", KIND)
            if index.calls.last() <= OUTGROWN * meta["last_call"]:
                model = unpack_collections(arrays, meta["models"], verifiers)[gender]
                staff = as_staff(unpack_enrollments(arrays, meta["agents"]), gender)
                return Learnt(model, staff, AgentSigns(*meta["signs"]))
    return None


def _learn(index: IndexDir, gender: str, column: str) -> Learnt:
    """A call that names several agents is not used to learn any of them."""
    verifier = index.system.verifiers[gender]
    if not (model := Archive.fit(verifier, *sampled(index, gender))):
        return Learnt(None, {}, AgentSigns(column))
    named = {
        name: {x.call for x in index.files.having(column, name, AGENT_CALLS) if x.call and x.metadata[column] == name}
        for name in index.files.values_under(column, LEAST_CALLS)
    }
    calls = read_calls(index, set().union(*named.values()), gender, with_turns=False)
    setting = index.settings.get("agent_channel", "auto")
    stereo = [] if setting == "none" else index.calls.latest_with_channels(CHANNEL_CALLS)
    staff, channel = Archive(verifier, model).learn_staff(
        {name: _distinct(calls[number] for number in sorted(own)) for name, own in named.items()},
        _distinct(read_calls(index, stereo, gender, with_turns=False).values()),
        int(setting) if setting.isdecimal() else None,
    )
    return Learnt(model, staff, AgentSigns(column, channel))


def _distinct(calls: Iterable[Call]) -> list[list[Side]]:
    return list({call.sides[0].original or call.name: call.sides for call in calls}.values())
