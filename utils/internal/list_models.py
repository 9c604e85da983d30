#!/usr/bin/env python3
"""Check which calls each model of a data directory is enrolled from, and write <out>/model2reco and model2gender.

The models are those of model2reco, or else the speakers. Summed calls with neither list are one model, `target`.

Example:
  list_models.py exp/system data/enroll exp/enroll/lists
"""

from pathlib import Path
from typing import Annotated

from twowire.cli import Progress, run
from twowire.collection.enroll import EnrollOptions
from twowire.errors import InputError
from twowire.io import journal
from twowire.io.kaldi import datadir, tables
from twowire.storage.system_dir import SystemDir


def list_models(folder: Path, data: datadir.DataDir, summed: bool) -> tuple[Path, dict[str, list[str]]]:
    """Return the file that defines the models, and what it says."""
    for name in ("model2reco", "spk2utt"):
        if journal.exists(folder / name):
            return folder / name, tables.read_tokens(folder / name)
    if summed and "utt2spk" not in data.tables:
        return folder / "wav.scp", {"target": list(data.utterances)}
    return folder / "utt2spk", datadir.group(data.speakers)


def main(
    system_dir: str,
    data_dir: str,
    out_dir: str,
    *,
    options: EnrollOptions = EnrollOptions(),
    has_samples: Annotated[bool, "Samples will show who the target is, so one summed call is enough"] = False,
) -> None:
    system, summed = SystemDir(system_dir), options.summed
    for verifier in system.verifiers.values():
        options.check(verifier, has_samples)
    data = datadir.read(Path(data_dir), leave=datadir.FEATURE_TABLES)
    source, listed = list_models(Path(data_dir), data, summed)
    if source.name == "spk2utt" and {s: sorted(u) for s, u in listed.items()} != datadir.group(data.tables["utt2spk"]):
        raise InputError(f"{source}: disagrees with utt2spk; list a call that serves two models in model2reco")
    known, recording_of = data.calls(summed), data.utterances if summed else {}
    genders = data.tables.get("spk2gender", {}) | data.tables.get("model2gender", {})
    gendered = system.genders != ("any",)
    models = {}
    with Progress("models") as progress:
        for model, keys in progress.over(listed.items()):
            models[model] = sorted({key if key in known else recording_of.get(key, key) for key in keys})
            if unknown := [call for call in models[model] if call not in known]:
                raise InputError(f"{source}, key {model}: there is no call {unknown[0]} in {data_dir}")
            if gendered and model not in genders:
                raise InputError(f"the system is gender-dependent, and no model2gender or --gender gives {model}'s")
        if summed and not has_samples and all(len(calls) == 1 for calls in models.values()):
            raise InputError(
                f"{source}: one call cannot show which of its speakers is the target; give each model two or more in "
                "model2reco, or --target-sample, or --summed false if the target speaks alone"
            )
        tables.write_tokens(Path(out_dir, "model2reco"), models)
        tables.write_tokens(Path(out_dir, "model2gender"), {model: genders[model] for model in models if gendered})


if __name__ == "__main__":
    run(main)
