#!/usr/bin/env python3
"""Write the reference turns of a task directory, key/enroll.rttm and key/test.rttm.

A call's turns come from --rttm if that has it. Otherwise they come from the energy on each channel of a two-channel
recording of the same conversation, if the task or the discs have one. The task's also tell which speaker is the target.

Example:
  local/corpora/make_reference_turns.py data/task
"""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import numpy as np

from local.corpora.discs import Discs, parse_segment
from local.summed.reference import RATE, channel_turns, is_same_call, rename_speakers, sketch
from twowire.cli import Progress, log, run, warn
from twowire.errors import InputError
from twowire.io import places
from twowire.io.audio import read_audio
from twowire.io.kaldi.rttm import format_rttm, read_rttm
from twowire.io.kaldi.specifiers import split_selection
from twowire.io.kaldi.task import Task, read_task
from twowire.turns import Turn


class TwoChannelFiles:
    """The task's two-channel files and some `others`, searchable by sound."""

    def __init__(self, task: Task, others: Iterable[Path]) -> None:
        sides = task.audio["enroll_sides"]
        self.speakers = {sides[key]: task.model2spk[model] for model, keys in task.model2sides.items() for key in keys}
        selections = map(split_selection, [*sides.values(), *task.audio["test_sides"].values()])
        own, sketches = {path for path, channel in selections if channel}, {}
        for path in sorted(own | set(map(str, others))):
            try:
                sketches[path] = sketch(read_audio(path, RATE)).astype(np.float32)
            except InputError as error:
                warn(str(error))
        self.paths, self.sketches = list(sketches), np.array(list(sketches.values()))
        self.is_own = np.array([path in own for path in self.paths])

    def turns(self, call: str, place: str) -> list[Turn]:
        """Return the turns of a summed call, or none if no file holds the same conversation."""
        if not self.paths:
            return []
        try:
            summed = read_audio(place, RATE)
            likeness = self.sketches @ sketch(summed).astype(np.float32)
            # The discs may hold a conversation twice, and only the task's copy names its speaker.
            for number in dict.fromkeys([np.where(self.is_own, likeness, -1).argmax(), likeness.argmax()]):
                path = self.paths[number]
                channels = [read_audio(path, RATE, channel)[: len(summed)] for channel in (0, 1)]
                if is_same_call(summed, channels[0] + channels[1]):
                    speakers = [self.speakers.get(f"{path}[{n}]", f"{call}-{letter}") for n, letter in enumerate("AB")]
                    return channel_turns(channels, speakers)
        except InputError as error:
            warn(str(error))
        return []


def main(
    task_dir: Path,
    *,
    rttm: Annotated[str, "reference turns of the summed calls"] = "",
    train_root: Annotated[str, "training discs to look for two-channel recordings on"] = "",
    test_root: Annotated[str, "test discs, likewise"] = "",
) -> None:
    task = read_task(task_dir)
    given = {parse_segment(name)[0]: turns for name, turns in read_rttm(Path(rttm)).items()} if rttm else {}
    if rttm and not given.keys() & {call.lower() for call in task.audio["enroll"] | task.audio["test"]}:
        raise InputError(f"{rttm}: it has none of the task's calls, such as {min(task.audio['test'])}")
    discs = [Discs(root, "the discs") for root in (train_root, test_root) if root]
    others = (path for each in discs for path in each.two_channel_files())
    files, targets = TwoChannelFiles(task, others), set(task.model2spk.values())
    with Progress("calls") as progress:
        for name in ("enroll", "test"):
            num_covered = 0
            with places.open_text_output(task_dir / "key" / f"{name}.rttm") as out:
                for call, place in progress.over(task.audio[name].items()):
                    turns = given.get(call.lower(), [])
                    if not turns:
                        turns = files.turns(call, place)
                    elif name == "enroll" and not targets & {turn.speaker for turn in turns}:
                        turns = rename_speakers(turns, files.turns(call, place))
                    out.write(format_rttm(call, turns))
                    num_covered += bool(turns)
            log(f"{num_covered:,} of {len(task.audio[name]):,} {name} calls have reference turns")


if __name__ == "__main__":
    run(main)
