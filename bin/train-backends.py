#!/usr/bin/env python3
"""Train LDA, Gaussian PLDA and heavy-tailed PLDA on labelled vectors, and calibrate them on speakers kept out.

<vector-dir> holds ivector.scp or xvector.scp, and utt2spk. With utt2session, utt2uniq, utt2dur and spk2gender the
calibration gets better.

Example:
  train-backends.py --lda-dim=150 exp/ivectors_train exp/system/any
"""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

from twowire.backend.held_out import train_verifier
from twowire.backend.htplda import HeavyTailedPlda
from twowire.backend.labelled import Labelled
from twowire.backend.training import BackendOptions
from twowire.cli import Progress, log, run
from twowire.errors import blame
from twowire.io.kaldi.vectors import read_labelled
from twowire.storage.backends import save_verifier
from twowire.storage.labels import read_label, write_label
from twowire.storage.manifest import COMPANIONS
from twowire.storage.system_dir import SystemDir


def for_system(labelled: Labelled, system: Path) -> Labelled:
    """If the back ends go into a system that has companions, leave out their part of the vectors."""
    companions = SystemDir(system).companions if (system / COMPANIONS).is_dir() else []
    own = labelled.vectors.shape[1] - sum(each.verifiers["any"].dim or 0 for each in companions)
    return replace(labelled, vectors=labelled.vectors[:, :own]) if own > 0 else labelled


def main(
    vector_dir: str,
    out_dir: str,
    *,
    options: BackendOptions = BackendOptions(),
    data: Annotated[str, "data directory with utt2spk and the other labels, if they are not in <vector-dir>"] = "",
    held_out: Annotated[str, "vectors of other speakers to calibrate on, instead of cross-validating"] = "",
) -> None:
    with Progress("vectors") as progress:
        labelled = read_labelled(Path(vector_dir), data_dir=Path(data or vector_dir))
        others = read_labelled(Path(held_out), labelled.vectors.shape[1]) if held_out else None
        system = Path(out_dir).resolve().parent
        labelled, others = for_system(labelled, system), for_system(others, system) if others else None
        with blame(vector_dir):
            verifier = train_verifier(labelled, options, others)
        save_verifier(Path(out_dir), verifier)
        write_label(Path(out_dir), read_label(Path(vector_dir)))
        heavy = verifier.backends["htplda"].model
        assert isinstance(heavy, HeavyTailedPlda)
        log(f"Kept {len(heavy.gaussian.mean)} of {labelled.vectors.shape[1]} dimensions")
        log(f"Degrees of freedom: {heavy.speaker_dof:.1f} for speakers, {heavy.residual_dof:.1f} for residuals")
        progress.add(len(labelled.vectors))


if __name__ == "__main__":
    run(main)
