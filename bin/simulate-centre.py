#!/usr/bin/env python3
"""Simulate a call centre's archive from the speakers of a data directory, with the truth about it.

<out-dir> gets calls/ and new_day/, each with a call log, and truth.csv and truth.rttm. Some speakers are agents, some
ring three times on their own account, some ring once, and some are fraudsters. No speech is used twice. The directory
needs wav.scp, utt2spk, utt2session and spk2gender, and about five minutes of speech from each of 14 or more speakers.

In an awkward centre every regular's account has an impostor and a twist: a new agent, a machine's prompt, swapped
channels, a file for each leg, a call in parts, or many calls. It has no new day.

Example:
  simulate-centre.py data/dev_clean data/centre
"""

from pathlib import Path
from typing import Annotated

from twowire.cli import Progress, run
from twowire.io import audio
from twowire.io.corpora.conversations import Speakers, Supply
from twowire.io.kaldi.rttm import format_rttm
from twowire.io.places import write_text
from twowire.io.sheets.writing import plain_text, write_sheet
from twowire.seeding import rng_for
from twowire.simulation.centre import AGENT_SECONDS, CALLER_SECONDS, Kind, files_of, plan_centre, record_call
from twowire.simulation.lines import RATE

LOG = ["file", "date", "agent", "account"]
TRUTH = [*LOG, "folder", "role", "speaker", "damage", "caller_at", "twist"]


def main(
    data_dir: Path,
    out_dir: Path,
    *,
    kind: Annotated[Kind, "site: one room and GSM on every call; damage: a fifth spoilt; awkward: see above"] = "plain",
    seed: Annotated[int, "picks the roles, the phones and the calls"] = 0,
) -> None:
    speakers = Speakers(data_dir)
    plans = plan_centre({name: len(own) for name, own in speakers.sessions().items()}, kind, rng_for(seed, "centre"))
    supply, rows, turns = Supply(speakers), [], []
    with Progress("calls", len(plans)) as progress:
        for number, plan in enumerate(progress.over(plans)):
            rng = rng_for(seed, key := f"c{number:03}")
            agent, caller = (
                supply.take(x, rng.uniform(*y))
                for x, y in ((plan.staff, AGENT_SECONDS), (plan.speaker, CALLER_SECONDS))
            )
            call = record_call(plan, agent, caller, kind, seed, rng)
            start, end, _ = max((x for x in call.turns if x.speaker == plan.speaker), key=lambda x: x.end - x.start)
            known = plan._asdict() | {"damage": call.damage, "caller_at": f"{(start + end) / 2:.1f}", "call_id": key}
            for ending, samples in files_of(call, plan.twist).items():
                rows.append(known | {"file": (name := f"{plan.date}/{key}{ending}.wav")})
                audio.write_wav(out_dir / plan.folder / name, samples, RATE * (1 + (call.damage == "fast")), "ULAW")
            turns.append(format_rttm(key, call.turns))
    log = [*LOG, *["call_id"] * (kind == "awkward")]
    for folder in dict.fromkeys(plan.folder for plan in plans):
        write_sheet(out_dir / f"{folder}.csv", log, ([row[x] for x in log] for row in rows if row["folder"] == folder))
    write_sheet(out_dir / "truth.csv", TRUTH, ([plain_text(row[x]) for x in TRUTH] for row in rows))
    write_text(out_dir / "truth.rttm", "".join(turns))


if __name__ == "__main__":
    run(main)
