#!/usr/bin/env python3
"""Train a mixture of 32 Gaussians for each speaker by LBG splitting, from raw MFCCs.

<mfcc-conf> holds the options that the features were computed with. The models remember them.

Example:
  train-speaker-gmms.py conf/mfcc_cohort.conf scp:data/feats.scp data/spk2utt exp/models
"""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated

from twowire.cli import Progress, log, run, skip
from twowire.cohort_tree import speaker_model
from twowire.cohort_tree.stack import GmmStack
from twowire.errors import InputError
from twowire.features.mfcc import MfccOptions
from twowire.io.kaldi import cohort_frames, tables
from twowire.io.options import read_config
from twowire.seeding import rng_for
from twowire.storage import cohort_tree
from twowire.types import Array


def read_utterances(feats: Mapping[str, Array], keys: list[str], options: MfccOptions) -> dict[str, Array]:
    """Return the cepstra of those utterances that are of use, and report the others."""
    utterances = {}
    for key in sorted(keys):
        try:
            mfcc = cohort_frames.read_cepstra(feats, key, options)
            if not speaker_model.speech_seconds(mfcc):
                raise InputError("too little audio: it holds no speech")
            utterances[key] = mfcc
        except InputError as error:
            skip(key, error)
    return utterances


def main(
    mfcc_conf: str,
    feats_rspecifier: str,
    spk2utt: str,
    models_out: str,
    *,
    tree: Annotated[str, "skip the speakers who are already in this tree, from the same audio"] = "",
    replace: Annotated[bool, "train a new model for a speaker who is in the tree from other audio"] = False,
    seed: Annotated[int, "seed of the splitting"] = 0,
) -> None:
    options, feats = read_config(mfcc_conf, MfccOptions()), tables.lookup_matrices(feats_rspecifier)
    enrolled = cohort_tree.load_tree(Path(tree))[1] if tree else cohort_tree.Origin(options, {})
    enrolled.require(options, mfcc_conf)
    gmms, fingerprints = [], {}
    with Progress("speakers") as progress:
        for speaker, keys in sorted(tables.read_tokens(spk2utt).items()):
            utterances = read_utterances(feats, keys, options)
            try:
                frames = speaker_model.prepare_frames([*utterances.values()], speaker_model.LEAST_ENROL_SECONDS)
                fingerprint = speaker_model.fingerprint([*utterances.values()])
                known = enrolled.fingerprints.get(speaker)
                if known is None or not speaker_model.same_audio(fingerprint, known):
                    if known is not None and not replace:
                        raise InputError("already enrolled from other audio; --replace true takes this audio instead")
                    gmms.append(speaker_model.train_lbg(frames, rng_for(seed, speaker)))
                    fingerprints[speaker] = fingerprint
                progress.add()
            except InputError as error:
                for key in utterances:
                    skip(key, f"speaker {speaker}: {error}")
        cohort_tree.save_models(models_out, GmmStack.of(gmms), cohort_tree.Origin(options, fingerprints))
        log(f"Trained {len(gmms)} models; {progress.done - len(gmms)} speakers were already enrolled")


if __name__ == "__main__":
    run(main)
