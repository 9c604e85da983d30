#!/usr/bin/env python3
"""Score enrolled speakers against calls, as calibrated log-likelihood ratios unless --calibrate=false.

They come from a model of the archive, which is fitted to the calls unless --collection or --independent=true is given.
<decisions-out> gets lines of `model call decision closest-side`. The decision is yes, unsure or no. If the enrolment is
ambiguous or doubtful, that word takes the place of yes and unsure. Raw scores support no decision, and get `-`.
If the trials name utterances in place of models, as VoxCeleb's do, each utterance is its own model.

Example:
  score-calls.py exp/system exp/enroll exp/verify/sides data/trials exp/verify/scores exp/verify/decisions
"""

from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from twowire.cli import Progress, run, warn
from twowire.cli.trials import TrialOptions, TrialScorer, names_utterances, utterance_models
from twowire.collection.decisions import ANSWERS, Answer
from twowire.io import ownership
from twowire.io.kaldi.trials import format_lines, format_scores
from twowire.io.kaldi.words import encode
from twowire.io.places import open_output
from twowire.storage.collections import load_collections, save_collections
from twowire.storage.enrollments import load_enrollments
from twowire.storage.system_dir import SystemDir


def main(
    system_dir: str,
    enroll_dir: str,
    sides_dir: str,
    trials: str,
    scores_out: str,
    decisions_out: str,
    *,
    options: TrialOptions = TrialOptions(),
    write_collection: Annotated[str, "file for the archive's model"] = "",
    write_probabilities: Annotated[str, "file for lines of `model call probability`"] = "",
) -> None:
    system = SystemDir(system_dir, vectors=Path(sides_dir))
    options.check(system)
    scoring, collection = options.scoring, options.collection
    models = load_enrollments(Path(enroll_dir), *system.ids)
    for name, model in models.items() if options.alternative else ():
        voice = model.enrollment.voices[: options.voice][-1]
        models[name] = model._replace(enrollment=replace(model.enrollment, target=voice))
    if names_utterances(Path(trials), models):
        calls = system.read_sides(Path(sides_dir), "any").calls if system.genders == ("any",) else {}
        models = utterance_models(models, calls) or models
    collections = load_collections(Path(collection), system.verifiers, *system.ids) if collection else {}
    scorer = TrialScorer(system, models, Path(sides_dir), scoring, collections)
    collections = {gender: each.model for gender, each in scorer.archives.items() if each.model}
    for name, (_, enrollment) in models.items():
        if doubt := enrollment.doubt():
            warn(f"{name}: {doubt}")
    if any(each.has_few_voices for each in collections.values()):
        warn(f"a match is only `unsure`: {Answer.FEW_VOICES.reason}")
    words = encode(own.in_words(answer)[0] for _, own in models.values() for answer in range(len(ANSWERS)))
    wants_probabilities = bool(write_probabilities and scoring.calibrate)
    with Progress("trials") as progress, ExitStack() as stack:
        out, decisions = (stack.enter_context(open_output(place)) for place in (scores_out, decisions_out))
        chances = stack.enter_context(open_output(write_probabilities)) if wants_probabilities else None
        for (block, scores, sides, _), probabilities, answers in scorer.answer(Path(trials), options.costs.given()):
            out.write(format_scores(block, scores))
            decided = words[block.rows * len(ANSWERS) + answers] if scoring.calibrate else b"-"
            decisions.write(format_lines(block, decided, b" ", sides))
            if chances:
                chances.write(format_scores(block, probabilities))
            progress.add(len(scores))
        if write_collection and collections:
            save_collections(Path(write_collection), collections, system.id)
        for place, is_written in (write_collection, collections), (write_probabilities, wants_probabilities):
            if place and not is_written:
                ownership.remove(Path(place))


if __name__ == "__main__":
    run(main)
