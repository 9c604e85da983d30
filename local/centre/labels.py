"""Measuring what an index gains from its call log, and whether steps/evaluate.sh tells the truth."""

from collections.abc import Container, Mapping
from itertools import pairwise
from pathlib import Path

import numpy as np

from local.centre.figures import Figures
from twowire.api import Index
from twowire.evaluation.detection import bits_lost
from twowire.index.results.search import Row
from twowire.io.sheets.writing import write_sheet

BANDS = 0.2, 0.5, 0.9, 1.0


class Logs:
    """Gives an index's `calls` one call log after another. Each listed person is `known` from one file."""

    def __init__(
        self, index: Index, calls: Path, known: Mapping[str, str], speakers: Mapping[str, Container[str]]
    ) -> None:
        self._index, self._calls, self._known, self._speakers = index, calls, known, speakers

    def search(self, log: Mapping[str, tuple[str, str]]) -> list[tuple[Row, bool]]:
        """Take each file's agent and account, and return the trials with their truth."""
        sheet = self._index.directory.folder.with_suffix(".csv")
        write_sheet(sheet, ["file", "agent", "account"], ([file, *own] for file, own in log.items()))
        self._index.add_calls(self._calls, sheet)
        rows = (x for x in self._index.search() if x.file != self._known[x.person] and x.decision != "unscored")
        return [(row, row.person in self._speakers[row.file]) for row in rows]

    def compare(self, log: Mapping[str, tuple[str, str]], figures: Figures) -> None:
        """The index is left with the whole `log`."""
        rng, accounts = np.random.default_rng(0), [account for _, account in log.values()]
        moved = rng.permutation(len(log))[: len(log) // 5]
        shuffled = dict(enumerate(accounts)) | {at: accounts[x] for at, x in zip(moved, np.roll(moved, 1), strict=True)}
        logs = {
            "no log": dict.fromkeys(log, ("", "")),
            "agents alone": {file: (agent, "") for file, (agent, _) in log.items()},
            "a fifth shuffled": {file: (own[0], shuffled[n]) for n, (file, own) in enumerate(log.items())},
            "accounts alone": {file: ("", account) for file, (_, account) in log.items()},
            "the whole log": log,
        }
        for name, each in logs.items():
            trials = self.search(each)
            for person in self._known:
                own = [(row.score, is_target) for row, is_target in trials if row.person == person]
                scores, truth = np.array(own).T
                lost = bits_lost(scores, truth == 1)
                if truth.any():
                    figures.share(
                        f"Labels: Cllr, {name}", person, (lost[truth == 1].mean() + lost[truth == 0].mean()) / 2
                    )
        self._check(trials, figures)

    def _check(self, trials: list[tuple[Row, bool]], figures: Figures) -> None:
        for low, high in pairwise(BANDS):
            for row, is_target in (each for each in trials if low < each[0].probability <= high):
                figures.share(f"Labels: hits given {low} to {high}, mean probability", row.person, row.probability)
                figures.share(f"Labels: hits given {low} to {high}, right", row.person, is_target)
        truths = {
            "right": np.mean([is_target for row, is_target in trials if row.decision == "yes"]),
            "found": np.mean([row.decision == "yes" for row, is_target in trials if is_target]),
        }
        for each in (x for x in self._index.evaluate() if x.threshold == "yes" and x.figure in truths):
            centre, name = self._calls.parent.name, f"Evaluation: {each.figure}"
            figures.share(f"{name}, estimated", centre, each.estimate)
            figures.share(f"{name}, width of the interval", centre, each.high - each.low)
            figures.share(f"{name}, truth in the interval", centre, bool(each.low <= truths[each.figure] <= each.high))
