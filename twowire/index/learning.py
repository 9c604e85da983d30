"""What an index learns from its calls: the archive's model, and its agents' voices.

A writer leaves it in the catalogue, so that one call can be checked quickly. If it is not there, it is learnt again.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import NamedTuple

from twowire.collection.archive import AGENT_CALLS, LEAST_CALLS, Archive, Collection, Staff
from twowire.enrollment.sides import Side
from twowire.errors import InputError
from twowire.index.calls.batches import sampled
from twowire.index.calls.metadata import call_namer, column_of
from twowire.index.calls.shards import read_calls
from twowire.index.calls.signs import PRELUDE, AgentSigns, odds_of_first, speaking_order
from twowire.index.directory import IndexDir
from twowire.storage import store
from twowire.storage.agents import as_enrollments, as_staff
from twowire.storage.collections import pack_collections, unpack_collections
from twowire.storage.enrollments import pack_enrollments, unpack_enrollments

KIND = "summary of an index"
LATEST_CALLS = 2000  # that are used to find the agents' channel, and machines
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
    verifier = index.system.verifiers[gender]
    if not (model := Archive.fit(verifier, *sampled(index, gender))):
        return Learnt(None, {}, AgentSigns(column))
    named = {name: _calls_of(index, column, name) for name in index.files.values_under(column, LEAST_CALLS)}
    setting, crowded = index.settings.get("agent_channel", "auto"), index.calls.latest_with_three_sides(LATEST_CALLS)
    stereo = [] if setting == "none" else index.calls.latest_with_channels(LATEST_CALLS)
    crowded, stereo = _one_file_each(index, crowded), _one_file_each(index, stereo)
    numbers = {number for own in named.values() for files in own for number in files}.union(crowded, stereo)
    calls = read_calls(index, numbers, gender, with_turns=False)
    places = {
        side: place
        for number, call in calls.items()
        if len(call.sides) > 1
        for side, place in zip(call.sides, speaking_order(index.calls.start_times(number)), strict=True)
    }
    staff, channel = Archive(verifier, model).learn_staff(
        {name: _distinct(_whole([calls[x].sides for x in files]) for files in own) for name, own in named.items()},
        _distinct(calls[number].sides for number in stereo),
        int(setting) if setting.isdecimal() else None,
        [side for call in _distinct(calls[x].sides for x in crowded) for side in call if places[side] == PRELUDE],
    )
    logged = [name for name in named if name in staff]
    first = odds_of_first([places[x] for name in logged for voice in staff[name] for x in voice if x in places])
    return Learnt(model, staff, AgentSigns(column, channel, first, logged))


def _calls_of(index: IndexDir, column: str, agent: str) -> list[list[int]]:
    """Return the numbers of the analysed files of an agent's latest calls, but for those that name several agents."""
    calls, call_of = defaultdict(list), call_namer(index)
    for file in reversed(index.files.having(column, agent, AGENT_CALLS)):
        if file.call and file.metadata[column] == agent:
            calls[call_of(file)].append(file.call)
    return list(calls.values())


def _one_file_each(index: IndexDir, analysed: Sequence[int]) -> list[int]:
    """Leave out all parts of a call but one, or its voices would seem to recur."""
    call_of = call_namer(index)
    return sorted({*{call_of(file): file.call or 0 for file in index.files.of_calls(analysed)}.values()})


def _whole(files: Sequence[Sequence[Side]]) -> list[Side]:
    """Return the speakers of one call: those of its first part that has several, or else one from each of two legs."""
    return next((list(sides) for sides in files if len(sides) > 1), [sides[0] for sides in files[:2]])


def _distinct(calls: Iterable[list[Side]]) -> list[list[Side]]:
    return list({sides[0].original or sides[0].recording: sides for sides in calls}.values())
