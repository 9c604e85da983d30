"""A simulated call centre: who rings when, on which account, and how each call is recorded."""

from collections.abc import Mapping, Sequence
from functools import cache
from itertools import chain, count, cycle
from typing import Literal, NamedTuple

import numpy as np

from twowire.errors import InputError
from twowire.seeding import rng_for
from twowire.simulation.calls import simulate_call
from twowire.simulation.hardships import at_a_distance, through_a_codec
from twowire.simulation.lines import FULL_SCALE, RATE, random_line
from twowire.simulation.voices import random_voice, speak
from twowire.turns import Turn
from twowire.types import Array

LEAST_SPEAKERS = 14
SPEAKERS_FOR_AN_AGENT, SPEAKERS_FOR_A_FRAUDSTER, REGULAR_SHARE = 8, 6.5, 0.45
FRAUD_CALLS, REGULAR_CALLS = (5, 6, 4, 3), 3
AGENT_SECONDS, CALLER_SECONDS, GREETING_SECONDS = (8, 12), (17, 30), 6
STEREO_SHARE, DAMAGED_SHARE = 1 / 3, 0.2
DAYS = "2026-12-21", "2026-12-22", "2026-12-23", "2026-12-24", "2026-12-25"
NEW_DAY = "2026-12-28"

Kind = Literal["plain", "site", "damage", "awkward"]

TWISTS = {
    "long account": (9, 4),
    "new agent": (1, 1),
    "prompt": (2, 1),
    "outbound": (2, 1),
    "legs": (2, 1),
    "parts": (2, 1),
}
"""What may be odd about an account's calls in an `awkward` centre, and how many its holder and an impostor make."""
PROMPT_SECONDS, PARTS = 8, 3


class Planned(NamedTuple):
    """A `role` is `regular`, `once`, or a fraudster's, such as `F1`. `staff` is the speaker who plays the `agent`.

    A call may have one of the `TWISTS`.
    """

    folder: str
    date: str
    agent: str
    account: str
    role: str
    speaker: str
    staff: str
    phone: int
    twist: str = ""


class Recorded(NamedTuple):
    """Samples (n,) or (n, 2) at 8 kHz. A file that is to play too `fast` must state twice that rate."""

    samples: Array
    turns: list[Turn]
    damage: Literal["", "clipped", "mp3", "fast"]


def plan_centre(sessions: Mapping[str, int], kind: Kind, rng: "np.random.Generator") -> list[Planned]:
    """Cast the speakers, given how many sessions each has, and return the archive's calls and then a new day's.

    A fraudster rings from two phones, and on a new account each time, once a regular's. Regulars ring on their own.
    """
    if len(sessions) < LEAST_SPEAKERS:
        raise InputError(f"{len(sessions)} speakers are too few for a call centre: it needs {LEAST_SPEAKERS}")
    speakers = sorted(map(str, rng.permutation(sorted(sessions))), key=lambda name: sessions[name] < 2)
    sizes = (
        len(speakers) / SPEAKERS_FOR_AN_AGENT,
        len(speakers) / SPEAKERS_FOR_A_FRAUDSTER,
        len(speakers) * REGULAR_SHARE,
    )
    staff, fraudsters, regulars, others = (
        x.tolist() for x in np.split(np.array(speakers), np.cumsum(np.rint(sizes), dtype=int))
    )
    numbers = (f"AC{number}" for number in count(1001))
    if kind == "awkward":
        return _plan_twists(staff, fraudsters, regulars, others, rng)
    own = {speaker: next(numbers) for speaker in regulars + others}

    archive = [(own[x], "regular", x, 0) for x in regulars * REGULAR_CALLS] + [
        (own[x], "once", x, 0) for x in others[2:]
    ]
    new_day = [(own[x], "regular", x, 0) for x in regulars[-len(fraudsters) :]] + [
        (own[x], "once", x, 0) for x in others[:2]
    ]
    for n, speaker in enumerate(fraudsters):
        for call in range(FRAUD_CALLS[n % len(FRAUD_CALLS)]):
            archive.append((own[regulars[n]] if call == 2 else next(numbers), f"F{n + 1}", speaker, call // 2 % 2))
        new_day.append((own[regulars[len(fraudsters) + n]], f"F{n + 1}", speaker, 0))

    planned = []
    for folder, calls, days in ("calls", archive, DAYS), ("new_day", new_day, [NEW_DAY]):
        for place, (account, role, speaker, phone) in enumerate(calls[n] for n in rng.permutation(len(calls))):
            date, agent = days[place * len(days) // len(calls)], place % len(staff)
            planned.append(Planned(folder, date, f"agent{agent + 1}", account, role, speaker, staff[agent], phone))
    return planned


def _plan_twists(
    staff: list[str], fraudsters: list[str], regulars: list[str], others: list[str], rng: "np.random.Generator"
) -> list[Planned]:
    """Give each regular's account a twist and, after the holder's calls, an impostor. Then add some ordinary calls.

    Only one account is long. Each new agent is one of the `others`, and takes only the two calls of one account.
    """
    first, *rest = TWISTS
    timed, newcomers = list[tuple[float, Planned]](), iter(others)
    for number, (holder, twist, impostor) in enumerate(zip(regulars, chain([first], cycle(rest)), cycle(fraudsters))):
        agent = (f"newcomer{number}", next(newcomers)) if twist == "new agent" else ("", "")
        for is_late, (role, speaker) in enumerate([("regular", holder), ("impostor", impostor)]):
            call = Planned("calls", "", agent[0], f"AC{1001 + number}", role, speaker, agent[1], 0, twist)
            timed += [(is_late + rng.random(), call) for _ in range(TWISTS[twist][is_late])]
    for number, speaker in enumerate([*regulars, *regulars, *newcomers]):
        timed.append((2 * rng.random(), Planned("calls", "", "", f"AC{2001 + number}", "once", speaker, "", 0)))
    planned = []
    for place, (time, call) in enumerate(sorted(timed)):
        usual = call._replace(agent=f"agent{place % len(staff) + 1}", staff=staff[place % len(staff)])
        planned.append((call if call.agent else usual)._replace(date=DAYS[int(time / 2 * len(DAYS))]))
    return planned


def record_call(
    plan: Planned, agent: Sequence[Array], caller: Sequence[Array], kind: Kind, seed: int, rng: "np.random.Generator"
) -> Recorded:
    """Make a call of the agent's and the caller's phrases, behind the centre's greeting. Each keeps to their phone.

    At a `site`, everything is summed and goes through one room and GSM. With `damage`, some calls are spoilt.
    """
    lines = {
        plan.agent: random_line(rng_for(seed, plan.agent)),
        plan.speaker: random_line(rng_for(seed, f"{plan.speaker} {plan.phone}")),
    }
    call, greeting = simulate_call({plan.agent: agent, plan.speaker: caller}, rng, lines=lines), _greeting(seed)
    if plan.twist == "prompt":  # one voice, and other words each time
        prompt = speak(random_voice("f", rng_for(seed, "machine")), PROMPT_SECONDS, RATE, rng)
        greeting = np.concatenate([prompt, np.zeros(RATE), greeting])
    lead = len(greeting) + int(rng.integers(RATE // 4, RATE))
    samples = np.pad(np.column_stack(list(call.channels.values())), ((lead, 0), (0, 0)))
    samples[:lead] += 3 * rng.standard_normal((lead, 2))
    samples[lead - len(greeting) : lead, 0] += greeting
    turns = [Turn(start + lead / RATE, end + lead / RATE, who) for start, end, who in call.turns]
    if plan.twist in ("outbound", "legs"):
        return Recorded(samples[:, ::-1], turns, "")
    if kind == "site":
        return Recorded(
            through_a_codec(at_a_distance(samples.sum(axis=1), RATE, rng_for(seed, "room")), RATE, "GSM"), turns, ""
        )
    if kind == "damage" and rng.random() < DAMAGED_SHARE:
        return _damaged(samples.sum(axis=1), turns, rng)
    return Recorded(samples if rng.random() < STEREO_SHARE else samples.sum(axis=1), turns, "")


def files_of(call: Recorded, twist: str) -> dict[str, Array]:
    """Return the samples of each file that a call is saved as, by what its name ends in."""
    if twist == "legs":
        return {"-in": call.samples[:, 0], "-out": call.samples[:, 1]}
    if twist == "parts":
        cuts = np.linspace(call.turns[0].start * RATE, len(call.samples), PARTS + 1)[1:-1].astype(int)
        return {f"_{number}": part for number, part in enumerate(np.split(call.samples, cuts), 1)}
    return {"": call.samples}


def _damaged(samples: Array, turns: list[Turn], rng: "np.random.Generator") -> Recorded:
    match rng.integers(3):
        case 0:
            return Recorded(np.clip(12 * samples, -FULL_SCALE, FULL_SCALE), turns, "clipped")
        case 1:
            return Recorded(through_a_codec(samples, RATE, "MP3", 0.99), turns, "mp3")
    return Recorded(samples, [Turn(start / 2, end / 2, who) for start, end, who in turns], "fast")


@cache
def _greeting(seed: int) -> Array:
    rng = rng_for(seed, "greeting")
    return speak(random_voice("f", rng), GREETING_SECONDS, RATE, rng)
