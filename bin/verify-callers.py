#!/usr/bin/env python3
"""Say whether the caller of each call is the usual voice of its account.

<account2reco> has lines of `account call call...`, the earliest call first. <callers-out> gets lines of
`account call decision probability score side usual usual-side`. The decision is same, different, unsure, or first if
there is nothing to compare with. The usual voice can be heard in a side of the call `usual`. Sides count from 0.

Example:
  verify-callers.py starter exp/collection data/account2reco exp/callers.txt exp/sides_2025 exp/sides_2026
"""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import numpy as np

from twowire.cli import run
from twowire.cli.archive import SidesDirs
from twowire.collection.archive import Batch
from twowire.collection.decisions import ACCOUNT_ANSWERS
from twowire.errors import InputError
from twowire.io.kaldi import tables
from twowire.io.places import write_rows


def main(
    system_dir: str,
    collection: Path,
    account2reco: Path,
    callers_out: str,
    *sides_dirs: Path,
    agents: Annotated[str, "enrolments of agents, whose sides are not compared"] = "",
) -> None:
    calls, accounts = SidesDirs(system_dir, sides_dirs), tables.read_tokens(account2reco)
    gender = calls.system.genders[0]  # nobody's is known
    names = list(dict.fromkeys(call for own in accounts.values() for call in own))
    numbers = {call: number for number, call in enumerate(names)}
    compared = {call for own in accounts.values() if len(own) > 1 for call in own}

    def read() -> Iterator[Batch]:
        """Number the calls as the accounts do. Of two with one name, the first is taken."""
        left = dict(numbers)
        for batch in calls.batches(gender):
            yield batch._replace(numbers=np.array([left.pop(calls.names[x], -1) for x in batch.numbers]))
        if lacking := compared & left.keys():
            raise InputError(f"{min(lacking)}: an account's call, but no usable recording of the sides directories")

    archive, keys = calls.archive(collection, agents, gender), list(accounts)
    judged = archive.check_accounts([[numbers[call] for call in own] for own in accounts.values()], read)
    rows = (
        (keys[account], names[call], ACCOUNT_ANSWERS[answer], round(chance, 4), round(score, 4), side, *heard)
        for account, call, answer, chance, score, side, usual, usual_side in judged.tolist()
        for heard in [(names[usual] if usual >= 0 else "-", usual_side)]
    )
    write_rows(callers_out, rows)


if __name__ == "__main__":
    run(main)
