#!/usr/bin/env python3
"""The one process that does a step's bookkeeping: it locks, copies lists, checks stamps and launches jobs.

utils/jobs.sh starts it once, and sends it a request for each such task. A request is a count and then so many words,
each ended by a zero byte: the shell's process, name, folder and umask, its exported variables, `--`, and a method of
`Shell` with its arguments. The reply is shell code, which exports the variables that changed, or fails with a message.
"""

import os
import shlex
import sys
from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial
from io import BufferedReader
from itertools import islice
from pathlib import Path

from twowire.errors import InputError, JobError, in_one_line
from twowire.io import journal, ownership
from twowire.io.log import start_logging
from twowire.io.places import concatenate, write_text
from twowire.io.text import read_rows
from twowire.jobs import step
from twowire.jobs.launcher import Launcher
from twowire.jobs.request import exit_on_signals


class Shell:
    """One script that uses the runner. What it holds is released when it ends. utils/jobs.sh explains the methods."""

    def __init__(self, name: str) -> None:
        self.name, self._held = name, ExitStack()

    def begin(self, folder: str) -> None:
        if folder.lstrip().startswith("|"):
            raise InputError(f"{folder}: Kaldi's conventions would take this name for a command; put ./ before it")
        self._folder, self._outer_journal = Path(folder), os.environ.get("TWOWIRE_JOURNAL", "")
        self._held.enter_context(step.working_in(self._folder, self.name))

    def lock(self, lock: str, folder: str) -> None:
        self._held.enter_context(step.locked(Path(lock), Path(folder), wait=True))

    def finish(self, items: str, max_skipped: str, stage: str) -> None:
        limits = Path(items) if items else None, float(max_skipped), int(stage) > 0
        step.report_skips(self.name, self._folder / "skipped", *limits, self._outer_journal)

    def end(self) -> None:
        self._held.close()

    def parallel(self, base: str, script: str, doing: str, command: str, jobs: str, memory: str) -> None:
        Launcher(command, int(jobs)).run(Path(base), script, memory, doing)

    def once(self, base: str, script: str, doing: str) -> None:
        Launcher().run(Path(base), script, doing=doing, is_share=False)

    def split_table(self, table: str, *parts: str) -> None:
        from twowire.io.kaldi.specifiers import read_script
        from twowire.io.kaldi.trial_lists import (
            TRIAL_COLUMNS,
        )  # these bring NumPy, which most steps can do without here

        if table.endswith(".scp"):  # relative paths must keep their meaning in another folder
            lines = [f"{entry.key} {entry.location}\n" for entry in read_script(Path(table))]
        else:
            lines = [" ".join(fields) + "\n" for _, fields in read_rows(Path(table), TRIAL_COLUMNS)]
        edges = [-(-len(lines) * number // len(parts)) for number in range(len(parts) + 1)]
        for part, start, stop in zip(parts, edges, edges[1:], strict=False):
            write_text(Path(part), "".join(lines[start:stop]))
        os.environ["TWOWIRE_ITEMS"] = str(len(lines))

    def concatenate(self, target: str, *sources: str) -> None:
        concatenate(Path(target), *map(Path, sources))

    def copy_lists(self, source: str, target: str, *names: str) -> None:
        for name in names:
            if journal.exists(Path(source, name)):
                concatenate(Path(target, name), Path(source, name))
            else:
                ownership.remove_stale(Path(target, name))

    def remove(self, *paths: str) -> None:
        for path in paths:
            ownership.remove(Path(path))

    def track(self, *paths: str) -> None:
        for path in paths:
            journal.note_file("read", path)


def read_words(stream: BufferedReader) -> Iterator[str]:
    rest = b""
    for block in iter(partial(stream.read1, 1 << 16), b""):
        *words, rest = (rest + block).split(b"\0")
        yield from map(os.fsdecode, words)


def answer(shells: dict[str, Shell], process: str, name: str, folder: str, umask: str, *words: str) -> str:
    """Do what a shell asks, in its folder and with its variables."""
    variables = {key: value for key, value in os.environ.items() if key.startswith("BASH_FUNC_")}
    variables |= dict(word.split("=", 1) for word in words[: words.index("--")])
    method, *arguments = words[words.index("--") + 1 :]
    os.environ.clear()
    os.environ.update(variables)
    start_logging(name)
    try:
        os.umask(int(umask, 8))
        os.chdir(folder)
        getattr(shells.setdefault(f"{process} {name}", Shell(name)), method)(*arguments)
    except (InputError, OSError) as error:
        message = str(error) if isinstance(error, JobError) else f"ERROR ({name}) {in_one_line(error)}"
        return f"printf '%s\\n' {shlex.quote(message)} >&2; exit 1"
    return "".join(f"export {x}={shlex.quote(value)};" for x, value in os.environ.items() if variables.get(x) != value)


def main() -> None:
    exit_on_signals()
    journal.note_code()
    shells: dict[str, Shell] = {}
    with open(os.dup(0), "rb") as requests, open(os.dup(1), "wb") as replies:
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)  # so that no job reads a request, or writes a reply
        os.dup2(2, 1)
        try:
            for count in (words := read_words(requests)):
                replies.write(os.fsencode(answer(shells, *islice(words, int(count)))) + b"\0")
                replies.flush()
        except BrokenPipeError:
            sys.exit(1)
        finally:
            for shell in reversed(shells.values()):
                shell.end()


if __name__ == "__main__":
    main()
