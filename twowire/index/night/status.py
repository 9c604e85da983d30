"""What a night leaves for other programs: its status, and its alerts."""

import json
import math
import time
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path

from twowire.index.history import timestamp
from twowire.index.results.accounts import Caller
from twowire.index.results.search import Row
from twowire.io.places import write_text

STATUS = "status.json"


@dataclass
class Status:
    """The contents of status.json. It names no call or customer."""

    made_by: str
    started: str = field(default_factory=lambda: timestamp(time.time()))
    finished: str = ""
    problems: list[str] = field(default_factory=list)
    counts: dict[str, int] = field(default_factory=dict)

    @property
    def ok(self) -> bool:
        return bool(self.finished) and not self.problems

    def write(self, out: Path) -> None:
        write_text(out / STATUS, json.dumps({"ok": self.ok, **asdict(self)}, indent=2) + "\n")


def write_alerts(path: Path, hits: Sequence[Row], callers: Sequence[Caller], made_by: str) -> None:
    """Write a line of JSON for each alert. Both kinds have the same fields."""
    lines = [_line(x, "person", x.person, "", x.start_times, made_by) for x in hits if x.alert]
    lines += [_line(x, "account", "", x.account, "", made_by) for x in callers if x.alert]
    write_text(path, "".join(json.dumps(line) + "\n" for line in lines))


def _line(row: Row | Caller, kind: str, person: str, account: str, starts: str, made_by: str) -> Mapping[str, object]:
    numbers = {name: None if math.isnan(x := getattr(row, name)) else round(x, 3) for name in ("probability", "score")}
    about = {"id": row.alert, "kind": kind, "person": person, "account": account, "file": row.file}
    rest = {"start_times": starts, "note": row.note, "metadata": row.metadata, "made_by": made_by}
    return {**about, "decision": row.decision, **numbers, **rest}
