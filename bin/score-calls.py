#!/usr/bin/env python3
"""Score enrolled speakers against calls, as calibrated log-likelihood ratios unless --calibrate=false.

They come from a model of the archive, which is fitted to the calls unless --collection or --independent=true is given.
<decisions-out> gets lines of `model call decision closest-side`. The decision is yes, unsure or no. If the enrolment is
ambiguous or doubtful, that word takes the place of yes and unsure. Raw scores support no decision, and get `-`.

Example:
  score-calls.py exp/system exp/enroll exp/verify/sides data/trials exp/verify/scores exp/verify/decisions
"""

from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from twowire.cli import Progress, run, warn
from twowire.cli.trials import TrialScorer
from twowire.collection.decisions import ANSWERS, Answer
from twowire.collection.scoring import ScoreOptions
from twowire.errors import InputError
from twowire.evaluation.detection import CostOptions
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
    options: ScoreOptions = ScoreOptions(),
    costs: CostOptions = CostOptions(),
    alternative: Annotated[bool, "where several voices recur in an enrolment, score one that was not chosen"] = False,
    voice: Annotated[int, "the voice that --alternative scores, or else the last; 1 is the target"] = 2,
    collection: Annotated[str, "the archive's model, from fit-collection.py or --write-collection"] = "",
    write_collection: Annotated[str, "file for the archive's model"] = "",
    write_probabilities: Annotated[str, "file for lines of `model call probability`"] = "",
) -> None:
    if voice < 2:
        raise InputError("--voice must be 2 or more")
    system = SystemDir(system_dir, vectors=Path(sides_dir))
    models = load_enrollments(Path(enroll_dir), *system.ids)
    for name, model in models.items() if alternative else ():
        models[name] = model._replace(enrollment=replace(model.enrollment, target=model.enrollment.voices[:voice][-1]))
    collections = load_collections(Path(collection), system.verifiers, *system.ids) if collection else {}
    scorer = TrialScorer(system, models, Path(sides_dir), options, collections)
    collections = {gender: each.model for gender, each in scorer.archives.items() if each.model}
    for name, (_, enrollment) in models.items():
        if doubt := enrollment.doubt():
            warn(f"{name}: {doubt}")
    if any(each.has_few_voices for each in collections.values()):
        warn(f"a match is only `unsure`: {Answer.FEW_VOICES.reason}")
    words = encode(own.in_words(answer)[0] for _, own in models.values() for answer in range(len(ANSWERS)))
    wants_probabilities = bool(write_probabilities and options.calibrate)
    with Progress("trials") as progress, ExitStack() as stack:
        out, decisions = (stack.enter_context(open_output(place)) for place in (scores_out, decisions_out))
        chances = stack.enter_context(open_output(write_probabilities)) if wants_probabilities else None
        for (block, scores, sides, _), probabilities, answers in scorer.answer(Path(trials), costs.given()):
            out.write(format_scores(block, scores))
            decided = words[block.rows * len(ANSWERS) + answers] if options.calibrate else b"-"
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
