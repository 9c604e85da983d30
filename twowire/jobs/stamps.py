"""One job, and its stamp: the summary of its journal, from which a later run knows whether to do it again.

On another machine, `python -m twowire.jobs.stamps BASE NUMBER` runs a job unless it is done.
"""

import json
import os
import shutil
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import IO

from twowire.io import journal
from twowire.io.content import digest
from twowire.io.journal import Entry


class Job:
    """Job `number` of the bash script `base`.job. Its stamp is `base`.`number`.done."""

    def __init__(self, base: Path, number: int) -> None:
        self.number, self.script = number, Path(f"{base}.job")
        self.stamp, self.log, self._journal = (Path(f"{base}.{number}.{end}") for end in ("done", "log", "journal"))
        self._key = Entry("key", digest([b"%d " % number, self.script.read_bytes()]), "")

    def is_done(self) -> bool:
        """Whether it finished with the same script, and no file that it read or wrote has changed since.

        The code of the tools that it ran is among the files that it read.
        """
        if not self.stamp.exists():
            return False
        entries = journal.entries(self.stamp)
        return next(entries, None) == self._key and all(
            journal.is_unchanged(subject, detail) for event, subject, detail in entries if event in ("read", "wrote")
        )

    def start(self, variables: Mapping[str, str], log: IO[bytes] | None = None) -> subprocess.Popen[bytes]:
        """Start it with an empty journal, after removing the half-written files that a killed attempt left."""
        self.stamp.unlink(missing_ok=True)
        if self._journal.exists():
            for event, path, _ in journal.entries(self._journal):
                if event == "began":
                    Path(path).unlink(missing_ok=True)
            shutil.rmtree(self._journal)
        self._journal.mkdir()
        return subprocess.Popen(
            ["bash", self.script, str(self.number)],
            env={**os.environ, **variables, "TWOWIRE_JOURNAL": str(self._journal)},
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            close_fds=False,  # it inherits our locks, which then last as long as it does
        )

    def complete(self) -> None:
        """Write the stamp. Files that the job made and deleted again are left out of it."""
        entries = dict.fromkeys(each for each in journal.entries(self._journal) if each.event not in ("began", "key"))
        written = {entry.subject for entry in entries if entry.event == "wrote"}
        kept = [entry for entry in entries if entry.event not in ("read", "wrote") or entry.subject not in written]
        kept += [Entry("wrote", path, journal.describe(path)) for path in sorted(written) if os.path.exists(path)]
        partial = self._journal / "stamp"
        partial.write_text("".join(json.dumps(entry) + "\n" for entry in (self._key, *kept)), encoding="ascii")
        partial.replace(self.stamp)
        shutil.rmtree(self._journal)


def main(base: str, number: str) -> None:
    if (job := Job(Path(base), int(number))).is_done():
        print("LOG Reusing the finished work")
    elif status := job.start({}).wait():
        sys.exit(status if status > 0 else 128 - status)
    else:
        job.complete()


if __name__ == "__main__":
    main(*sys.argv[1:])
