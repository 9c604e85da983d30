#!/usr/bin/env python3
"""Print how decisions and enrolments fare in folders of many kinds, made from what record_sites.py wrote, in percent.

The 95% intervals, in brackets, come from resampling the people who are looked for.

Example:
  local/summed/measure_folders.py starter exp/sites
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated

from local.summed.folders import FOLDERS, Folder, Stock
from local.summed.measurement import by_speaker, mean_percent
from twowire.backend.verifier import Verifier
from twowire.cli import run
from twowire.collection.enroll import Enrollment, EnrollOptions, enroll
from twowire.collection.matches import match_calls
from twowire.enrollment.sides import Side
from twowire.io.kaldi.vectors import read_labelled
from twowire.seeding import rng_for
from twowire.system import System

SITES = ("mild", "harsh")
CALLS_MEASURED = 600  # a small folder is drawn again until about so many calls are scored


def percent(outcomes: Sequence[tuple[str, bool]]) -> str:
    """Return the share of true outcomes, each of which belongs to a person, with its interval."""
    if not outcomes:
        return ""
    share = by_speaker(outcomes, mean_percent)
    value, low, high = (f"{x:.{0 if share.value >= 10 else 1}f}" for x in (share.value, *share.interval()))
    return value if low == high else f"{value} ({low}\N{EN DASH}{high})"


def search(verifier: Verifier, stock: Stock, plan: Folder) -> list[str]:
    """Return the shares of `yes` and `unsure` among the calls without the person, and then among those with."""
    people = [person for person in stock.people if stock.is_woman(person) or not plan.among_men]
    repeats = min(max(CALLS_MEASURED // (plan.calls * len(people)), 1), 4)
    answers: dict[bool, list[tuple[str, str]]] = {False: [], True: []}
    for person in people[:2] if plan.calls > 1000 else people * repeats:
        calls = stock.folder(person, plan)
        found = match_calls(verifier, Enrollment(stock.voice(person)), calls)
        for call, (match, *_) in zip(calls, found, strict=True):
            speakers = [stock.speaker_of(side) for side in call]
            if any(map(stock.is_woman, speakers)) or not plan.among_men:
                answers[person in speakers].append((person, match.decision))
    return [
        percent([(person, decision == word) for person, decision in given])
        for given in answers.values()
        for word in ("yes", "unsure")
    ]


def enrolments(stock: Stock, person: str) -> Iterator[tuple[str, list[tuple[Side, Side]]]]:
    for kind, across in ("one session", False), ("any sessions", True):
        yield (
            f"3 calls that share one person, {kind}",
            [*zip(stock.of(person, 3, across), stock.strangers(3, [person]), strict=True)],
        )
    for count in 3, 12:
        sides = stock.strangers(2 * count)
        yield f"{count} calls that share nobody", [*zip(sides[:count], sides[count:], strict=True)]
    alike = [name for name in stock.speakers if name != person and stock.is_woman(name) == stock.is_woman(person)]
    three = [person, *stock.rng.choice(alike, 2, replace=False)]
    yield "One partner in all 3", [*zip(stock.of(person, 3), stock.of(three[1], 3), strict=True)]
    own = [side for name in three for side in stock.of(name, 3)]
    yield "Three people of one sex, in 3 calls each", [*zip(own, stock.strangers(9, three), strict=True)]


def flagged(verifier: Verifier, stock: Stock) -> dict[str, str]:
    """Return, for each kind of enrolment, the share that are `ambiguous` or `doubtful`."""
    outcomes = defaultdict(list)
    for person in stock.people * 4:
        for kind, calls in enrolments(stock, person):
            found = enroll(verifier, dict(zip("abcdefghijkl", calls, strict=False)), EnrollOptions())
            outcomes[kind].append((person, found.status != "ok"))
    return {kind: percent(own) for kind, own in outcomes.items()}


def main(
    system_dir: str, sites_dir: Path, *, only: Annotated[str, "measure the rows whose name has this"] = ""
) -> None:
    verifier, data = System(system_dir).verifiers["any"], read_labelled(sites_dir)
    for site in SITES:
        print(
            f"| Folder, at the {site} site | False `yes` | False `unsure` | Found | `unsure` |\n|---|--:|--:|--:|--:|"
        )
        for name, plan in FOLDERS.items():
            if only in name:
                cells = search(verifier, Stock(data, site, rng_for(0, name)), plan)
                print(f"| {name} | {' | '.join(cells)} |", flush=True)
        print()
    if only in "Enrolment":
        print("| Enrolment | Mild | Harsh |\n|---|--:|--:|")
        mild, harsh = (flagged(verifier, Stock(data, site, rng_for(0, site))) for site in SITES)
        for kind in mild:
            print(f"| {kind} | {mild[kind]} | {harsh[kind]} |")


if __name__ == "__main__":
    run(main)
