"""Putting each of the analyst's questions to the index of a centre whose truth is known."""

import time
from collections import Counter, defaultdict
from itertools import combinations
from pathlib import Path

import numpy as np

from local.centre.figures import Figures
from local.centre.labels import Logs
from local.centre.searching import measure_search, stored_calls
from twowire.api import Index
from twowire.evaluation.diarization import diarization_errors
from twowire.io.kaldi.rttm import read_rttm
from twowire.io.sheets.reading import read_table

HONEST, FIRST_VOICES, COLLAR = ("regular", "once"), 8, 0.25


class Centre:
    """Indexes a centre, and lists everyone who rings again from their first undamaged call."""

    def __init__(self, folder: Path, index: Path, system: str, figures: Figures) -> None:
        self._folder, self._figures, self._index = folder, figures, Index(index, system)
        self._truth = {row["file"]: row for _, row in read_table(folder / "truth.csv", "file")}
        self._turns, self._known = read_rttm(folder / "truth.rttm"), dict[str, str]()
        self._index.add_calls(folder / "calls", folder / "calls.csv")
        self.is_awkward = any(row.get("twist") for row in self._truth.values())
        for file, row in self._truth.items():
            rings_again = row["folder"] == "calls" and row["role"] != "once" and not self.is_awkward
            if rings_again and not row["damage"] and row["speaker"] not in self._known:
                self._known[row["speaker"]] = file
                self._index.add_person(row["speaker"], folder / "calls" / file, at=row["caller_at"])

    def search(self) -> None:
        speakers = {file: [row["speaker"]] for file, row in self._truth.items()}
        measure_search(self._index, self._known, speakers, self._figures)

    def labels(self) -> None:
        speakers = {file: [row["speaker"]] for file, row in self._truth.items()}
        log = {file: (row["agent"], row["account"]) for file, row in self._truth.items() if row["folder"] == "calls"}
        Logs(self._index, self._folder / "calls", self._known, speakers).compare(log, self._figures)

    def link(self) -> None:
        share, groups = self._figures.share, defaultdict(list)
        for link in (each for each in self._index.link() if not each.agent):
            groups[link.voice].append((self._speaker(link.file, link.start_times), link.file))
        owners = [Counter(speaker for speaker, _ in own).most_common(1)[0][0] for own in groups.values()]
        together = set()
        for owner, own in zip(owners, groups.values(), strict=True):
            share("Linking: voices that are agents'", owner, owner.startswith("agent"))
            for (one, first), (other, second) in combinations(own, 2):
                share("Linking: pairs that are right", owner, one == other)
                together.add((one, other, frozenset((first, second))))
        archive = [(row["speaker"], file) for file, row in self._truth.items() if row["folder"] == "calls"]
        for (one, first), (other, second) in combinations(archive, 2):
            if one == other:
                share("Linking: pairs found", one, (one, one, frozenset((first, second))) in together)
        for speaker in sorted({row["speaker"] for row in self._truth.values() if row["role"] not in HONEST}):
            share(
                f"Linking: fraudsters among the first {FIRST_VOICES} voices", speaker, speaker in owners[:FIRST_VOICES]
            )

    def accounts(self) -> None:
        regulars = {row["account"] for row in self._truth.values() if row["role"] == "regular"}
        calls = {each.metadata.get("call_id", each.file): each for each in self._index.check_accounts()}
        for caller in (each for each in calls.values() if each.account in regulars):
            row = self._truth[caller.file]
            who = "holders" if row["role"] == "regular" else "impostors"
            for decision in "same", "different", "unsure":
                for twist in {"", row.get("twist", "")}:
                    name = f"Accounts{f' ({twist})' * bool(twist)}: {who} who are {decision}"
                    self._figures.share(name, row["speaker"], caller.decision == decision)

    def diarization(self) -> None:
        for file, call in stored_calls(self._index).items():
            heard = [turn for side in call.sides for turn in side.turns]
            errors = diarization_errors(self._turns[Path(file).stem], heard, COLLAR, False)
            self._figures.share("Diarization error", self._truth[file]["speaker"], errors.rate)

    def live(self) -> None:
        """Play each later call as a stream. A listed caller who is never reported counts as the slowest."""
        for file, row in self._truth.items():
            if row["folder"] == "calls" or row["damage"]:
                continue
            path, caller, turns = self._folder / row["folder"] / file, row["speaker"], self._turns[Path(file).stem]
            whole = {line.person for line in self._index.check_call(path) if line.decision == "yes"}
            with open(path, "rb") as stream:
                lines, start = self._index.check_stream(stream), time.process_time()
                hits = [(line.person, line.second or 0) for line in lines if line.decision == "yes"]
            self._figures.share("Live: share of a core", caller, (time.process_time() - start) / turns[-1].end)
            self._figures.share("Live: calls with a false yes", caller, any(name != caller for name, _ in hits))
            self._figures.share("Live: the same for whole files", caller, bool(whole - {caller}))
            if caller in self._known:
                second = next((second for name, second in hits if name == caller), None)
                spoken = sum(max(min(end, second or 0) - begin, 0) for begin, end, who in turns if who == caller)
                self._figures.share("Live: listed callers reported", caller, second is not None)
                self._figures.median(
                    "Live: median seconds of their speech before that", caller, np.inf if second is None else spoken
                )

    def _speaker(self, file: str, start_times: str) -> str:
        starts, turns = [*map(float, start_times.split())], self._turns[Path(file).stem]
        heard = Counter(who for at in starts for start, end, who in turns if start <= at + 0.5 <= end)
        return heard.most_common(1)[0][0] if heard else f"nobody in {file}"
