"""report.html, where results are checked by ear. It needs no server: its data, script and clips are inside it.

The scripts in templates/ read the data as this module lays it out.
"""

import base64
import hashlib
import json
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, NamedTuple

from twowire.evaluation.detection import DecisionOptions
from twowire.io.content import digest
from twowire.io.places import write_text
from twowire.io.sheets.writing import file_text, plain_text
from twowire.reports.pages import TEMPLATES, render_page
from twowire.reports.playback import Playback, Recording, clip_spans
from twowire.reports.stretches import moment_of
from twowire.reports.wording import call_problem, chance_in_words, percent, voice_at

FILE = "report.html"
ROWS_SHOWN, HIT_CLIPS, MISS_CLIPS, VOICE_CLIPS = 10_000, 200, 5, 6
AUDIO_HOURS = 10.0
KNOWN = "known"  # in place of a decision, for a call that the person was enrolled from
CHOSEN_VOICE = "FILE@TIME"  # in a command, where the page puts the chosen row
OTHERS_IN_A_MARK = 8  # the calls by which a mark names a linked voice
MISSES = "no", "same", "agent", "deferred"  # the decisions of rows that are seldom listened to
SCRIPTS = (
    "dom",
    "data",
    "storage",
    "marks",
    "listings",
    "player",
    "timeline",
    "standing",
    "filters",
    "table",
    "panel",
    "keys",
    "main",
)


class Speaking(NamedTuple):
    """One side of a recording, counted from 0."""

    recording: Recording
    side: int


class Subject(NamedTuple):
    """Whom some rows are about: a person, a recurring voice or an account.

    A person has the sides that stand for each of their `voices`. Saved marks carry the `ids` of those, so that they
    cannot be kept for someone else of the same name. `strangers` and `own` are the person's scores in other people's
    calls and in their known ones. A recurring voice is in so many `calls` on so many `accounts`, and may be that of a
    `listed` person. The `command` shares a hit, or lists a voice.
    """

    name: str
    title: str
    voices: Sequence[Sequence[Speaking]] = ()
    status: str = "ok"
    left_out: Sequence[tuple[str, str]] = ()
    ids: Sequence[str] = ()
    strangers: Sequence[float] = ()
    own: Sequence[float] = ()
    listed: str = ""
    command: str = ""
    calls: int = 0
    accounts: int = 0


class Shown(NamedTuple):
    """A row of the page. `voice` counts the subject's voices from 0, and `mark` is one that the index already has.

    The `reason` says why the decision is unsure. A caller is heard `beside` the usual voice of their account, and may
    be `listed` under some names. Where marks have made the decision, the probability is still that of the sound, and
    so is the decision `by_sound`.
    """

    subject: str
    speaking: Speaking
    decision: str
    score: float
    probability: float | None = None
    reason: str = ""
    voice: int = 0
    mark: str = ""
    beside: Speaking | None = None
    listed: str = ""
    by_sound: str = ""


class Column(NamedTuple):
    """A column of the metadata. If its cells are dates or numbers, `keys` has the value that each stands for."""

    title: str
    kind: Literal["text", "date", "number"] = "text"
    keys: Mapping[str, float] = {}


class Marking(NamedTuple):
    """Marks are saved as a `file`, for the `command`, with the `index_id`.

    `times` has when the index's last mark was made, by the name of its subject and the digest of its audio.
    """

    file: str = ""
    command: str = ""
    index_id: str = ""
    times: Mapping[tuple[str, str], float] = {}


class About(NamedTuple):
    """What any report says of its index. `place` identifies the index and folder, to keep a browser's marks apart."""

    columns: Sequence[Column]
    unsearched: Sequence[tuple[str, str]]
    num_unsearched: int
    made_by: str
    caveat: str
    place: str
    account_column: str = ""
    marking: Marking = Marking()


class Report(NamedTuple):
    """`rows` are the first of `num_rows`. `costs` are the user's own, if any.

    The `basis` is a sentence that says what the probabilities rest on.
    """

    kind: Literal["search", "voices", "accounts"]
    headline: str
    summary: str
    subjects: Sequence[Subject]
    rows: Sequence[Shown]
    num_rows: int
    about: About
    costs: DecisionOptions | None = None
    basis: str = ""


def write_report(folder: Path, report: Report, audio_hours: float = AUDIO_HOURS) -> None:
    calls = _Calls(Playback(folder, audio_hours), report.about.columns)
    _make_sound(calls, report)
    numbers = {subject.name: number for number, subject in enumerate(report.subjects)}
    rows = [_row(row, numbers[row.subject], calls) for row in report.rows]
    for row in rows if report.kind == "voices" else ():  # a voice's number may change, so its marks go by the call
        row["id"] = subject_id(voice_at(calls.described[row["call"]]["sides"][row["side"]]["at"]))
    data = {
        "kind": report.kind,
        "place": report.about.place,
        "edition": digest([json.dumps(rows).encode()]),
        "marksFile": (marking := report.about.marking).file,
        "index": marking.index_id,
        "marked": {f"{subject_id(name)} {audio}": round(1000 * time) for (name, audio), time in marking.times.items()},
        "othersInAMark": OTHERS_IN_A_MARK,
        "columns": [{"title": column.title, "kind": column.kind} for column in report.about.columns],
        "accountColumn": report.about.account_column,
        "subjects": [_subject(subject, calls) for subject in report.subjects],
        "rows": rows,
        "calls": calls.described,
        "unsearched": report.about.unsearched,
    }
    script = '"use strict";\n' + "\n".join((TEMPLATES / f"{name}.js").read_text("utf-8") for name in SCRIPTS)
    values = {"data": as_json(data), "script": script, "script_hash": hashlib.sha256(script.encode()).digest()}
    write_text(folder / FILE, render_page(TEMPLATES / "review.html", **report._asdict(), **values))
    calls.playback.drop_others()


def subject_id(name: str) -> str:
    """Return what stands for a person or an account in a browser's storage, which no forgetting can reach."""
    return "s" + digest([name.encode()])[:10]


def as_json(data: Mapping[str, Any]) -> str:
    """Return the data of a page as text that cannot end its script element."""
    return json.dumps(data, separators=(",", ":")).replace("<", "\\u003c")


class _Calls:
    """The calls of a page, each described once however many rows it is in."""

    def __init__(self, playback: Playback, columns: Sequence[Column]) -> None:
        self.playback, self._columns = playback, columns
        self.described: list[dict[str, Any]] = []
        self._numbers: dict[tuple[str, str], int] = {}

    def add(self, speaking: Speaking, clip: bool = False, copy: bool = False) -> tuple[int, int]:
        """Return the numbers of the call and the side."""
        recording, side = speaking
        number = self._numbers.setdefault((recording.name, recording.call.name), len(self.described))
        if number == len(self.described):
            self.described.append(
                self._describe(recording) | {"address": self.playback.address(recording, copy), "wanted": copy}
            )
        own = self.described[number]["sides"][side]
        if "at" not in own:
            own["at"] = moment_of(recording.call, side)
        if clip and "clip" not in own:
            own["clip"] = base64.b64encode(self.playback.clip(recording, side)).decode()
            own["spans"] = [[round(time, 2) for time in span] for span in clip_spans(recording.call, side)]
        return number, side

    def _describe(self, recording: Recording) -> dict[str, Any]:
        call, cells = recording.call, [recording.metadata.get(column.title, "") for column in self._columns]
        turns = ([[round(start, 1), round(end, 1)] for start, end, _ in side.turns] for side in call.sides)
        return {
            "name": recording.name,
            "cell": file_text(recording.name),
            "key": call.name,
            "audio": recording.digest,
            "seconds": call.seconds,
            "sides": [{"seconds": round(x.seconds), "turns": own} for x, own in zip(call.sides, turns, strict=True)],
            "recorded": call.recorded,
            "problem": call_problem(call),
            "cells": cells,
            "keys": [column.keys.get(cell) for column, cell in zip(self._columns, cells, strict=True)],
        }


def _make_sound(calls: _Calls, report: Report) -> None:
    """Clip and copy first what will be heard first: each hit, and the calls that it is compared with."""
    voices = {subject.name: [x for own in subject.voices for x in own[:VOICE_CLIPS]] for subject in report.subjects}
    hits = [row for row in report.rows if row.decision not in MISSES]
    misses = [row for row in report.rows if row.decision in MISSES]
    for rows, clip in (hits[:HIT_CLIPS] + misses[:MISS_CLIPS], True), (hits[HIT_CLIPS:], False):
        for row in rows:
            for known in voices.pop(row.subject, ()):
                calls.add(known, clip=True, copy=True)
            for speaking in filter(None, (row.speaking, row.beside)):
                calls.add(speaking, clip, copy=True)
    for known in (each for own in voices.values() for each in own):
        calls.add(known, clip=True, copy=True)


def _row(row: Shown, subject: int, calls: _Calls) -> dict[str, Any]:
    (call, side), chance = calls.add(row.speaking), row.probability
    said = {"decision": row.decision, "score": round(row.score, 2), "reason": row.reason, "kept": row.mark}
    if chance is not None:
        said |= {"probability": round(chance, 4), "percent": percent(chance), "words": chance_in_words(chance)}
    return said | {
        "subject": subject,
        "call": call,
        "side": side,
        "voice": row.voice,
        "bySound": row.by_sound,
        "listed": row.listed,
        "beside": row.beside and calls.add(row.beside),
    }


def _subject(subject: Subject, calls: _Calls) -> dict[str, Any]:
    return {
        "name": subject.name,
        "id": subject_id(subject.name),
        "cell": plain_text(subject.name),
        "title": subject.title,
        "ids": subject.ids,
        "voices": [[calls.add(each) for each in sides[:VOICE_CLIPS]] for sides in subject.voices],
        "leftOut": subject.left_out,
        "strangers": sorted(Counter(round(2 * score) / 2 for score in subject.strangers).items()),
        "own": [round(score, 1) for score in subject.own],
        "listed": subject.listed,
        "command": subject.command,
        "calls": subject.calls,
        "accounts": subject.accounts,
    }
