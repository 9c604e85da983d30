"""Stamps: the summary of a finished job's journal, from which a later run knows whether to do the job again."""

import json
import os
import shutil
from pathlib import Path

from twowire.io import journal
from twowire.io.journal import Entry
from twowire.jobs.keys import work_key


class Job:
    """Job `number` of the script `base`.job. Its stamp is `base`.`number`.done."""

    def __init__(self, base: str, number: int) -> None:
        self.script = Path(f"{base}.job")
        self.stamp = Path(f"{base}.{number}.done")
        self.journal = Path(f"{base}.{number}.journal")
        self._key = Entry("key", work_key(number, [self.script]), "")

    def is_done(self) -> bool:
        """Whether it finished with the same script and code, and no file that it read or wrote has changed since."""
        if not self.stamp.exists():
            return False
        entries = journal.entries(self.stamp)
        return next(entries, None) == self._key and all(
            journal.is_unchanged(subject, detail) for event, subject, detail in entries if event in ("read", "wrote")
        )

    def begin(self) -> None:
        """Start an empty journal, after removing the half-written files that a killed attempt left."""
        self.stamp.unlink(missing_ok=True)
        if self.journal.exists():
            for event, path, _ in journal.entries(self.journal):
                if event == "began":
                    Path(path).unlink(missing_ok=True)
            shutil.rmtree(self.journal)
        self.journal.mkdir()

    def complete(self) -> None:
        """Write the stamp. Files that the job made and deleted again are left out of it."""
        entries = dict.fromkeys(entry for entry in journal.entries(self.journal) if entry.event not in ("began", "key"))
        written = {entry.subject for entry in entries if entry.event == "wrote"}
        kept = [entry for entry in entries if entry.event not in ("read", "wrote") or entry.subject not in written]
        kept += [Entry("wrote", path, journal.describe(path)) for path in sorted(written) if os.path.exists(path)]
        partial = self.journal / "stamp"
        partial.write_text("".join(json.dumps(entry) + "\n" for entry in (self._key, *kept)), encoding="ascii")
        partial.replace(self.stamp)
        shutil.rmtree(self.journal)
