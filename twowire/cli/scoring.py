"""The loop that the tools which score vectors share."""

from collections.abc import Iterable

from twowire.backend.base import Scorer
from twowire.io.kaldi.trials import format_scores, read_blocks
from twowire.io.places import open_output
from twowire.jobs.progress import Progress


def score_trials(scorer: Scorer, models: Iterable[str], tests: Iterable[str], trials_in: str, scores_out: str) -> None:
    """Score a list of trials in its order. `models` and `tests` are the keys of what `scorer` numbers."""
    with Progress("trials") as progress, open_output(scores_out) as out:
        for block in read_blocks(trials_in, list(models), list(tests)):
            out.write(format_scores(block, scorer(block.rows, block.columns)))
            progress.add(len(block.rows))
