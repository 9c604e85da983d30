"""Removing people and calls, with everything that the index holds of them."""

import json
import os
import shutil
from collections.abc import Iterable, Sequence
from datetime import date
from functools import cache
from pathlib import Path
from typing import NamedTuple

from twowire.errors import InputError
from twowire.index import shards
from twowire.index.catalogue import Catalogue
from twowire.index.files import find_file, hash_of
from twowire.index.metadata import find_column, parse_moment, readings
from twowire.index.people import chosen, enrol_again, find_person


class Forgotten(NamedTuple):
    people: int
    files: int


def forget(
    catalogue: Catalogue,
    people: Sequence[str],
    calls: Sequence[str],
    before: str | date | None,
    day_first: bool | None,
) -> Forgotten:
    """Copies of a call go with it, and so does its part in anyone's enrolment."""
    with catalogue.writing():
        try:
            with catalogue.changing():
                rows = [row for text in calls for row in _named(catalogue, text)]
                rows += _before(catalogue, parse_moment(before), day_first) if before else []
                agent_left = [_forget_person(catalogue, name) for name in dict.fromkeys(people)]
                count = _forget_files(catalogue, rows)
                if any(agent_left):
                    others = catalogue.run("SELECT id FROM people WHERE NOT ignored").fetchall()
                    for [person] in others:
                        _pin(catalogue, person)
        finally:  # also when there is nothing to find, because a run that was killed got that far
            _scrub(catalogue)
    return Forgotten(len(agent_left), count)


def clear_workplace(catalogue: Catalogue) -> None:
    """Delete what indexing leaves while it runs: lists of files, logs, and analyses that are not committed yet."""
    shutil.rmtree(catalogue.folder / "batch", ignore_errors=True)


def _scrub(catalogue: Catalogue) -> None:
    clear_workplace(catalogue)
    for path in catalogue.folder.glob("log/*"):
        if path.is_dir():
            shutil.rmtree(path)
        elif path.name != "lock":
            path.unlink()
    shards.tidy(catalogue)
    catalogue.vacuum()


def _forget_person(catalogue: Catalogue, name: str) -> bool:
    if not (person := find_person(catalogue, name)):
        raise InputError(f"'{name}' is not on the list of people in {catalogue.folder}")
    catalogue.run("DELETE FROM people WHERE id = ?", person["id"])
    return bool(person["ignored"])


def _named(catalogue: Catalogue, text: str) -> list[tuple[str, bytes]]:
    """Return the digest and the path of a file, of an enrolment's file, or of each file below a folder."""
    file = find_file(catalogue, text)
    path, name = (
        file["path"] if file else os.fsencode(Path(text).resolve()),
        os.fsencode(text).decode(errors="backslashreplace"),
    )
    below = "path = ?1 OR (path > ?2 AND path < ?3)"
    query = f"SELECT digest, path FROM files WHERE {below} UNION SELECT digest, path FROM sources WHERE {below}"
    rows = catalogue.run(query, path, path + b"/", path + b"0").fetchall() if text else []
    if not rows:
        rows = catalogue.run("SELECT DISTINCT digest, path FROM sources WHERE name = ?", name).fetchall()
        if len({row["digest"] for row in rows}) > 1:
            raise InputError(f"'{name}' is the name of several files that people were enrolled from; give its path")
    if not rows:
        raise InputError(f"'{name}' is not in {catalogue.folder}")
    return [tuple(row) for row in rows]


def _before(catalogue: Catalogue, limit: float, day_first: bool | None) -> list[tuple[str, bytes]]:
    """A call's date is in its metadata, or else is when its file was last written."""
    column, dates, old = find_column(catalogue, "date"), cache(readings), []
    for name, digest, path, modified, metadata in catalogue.run(
        "SELECT name, digest, path, modified, metadata FROM files"
    ):
        text = json.loads(metadata).get(column) if column else ""
        verdicts = {moment < limit for moment in (dates(text, day_first) if text else [modified])}
        if not verdicts:
            raise InputError(f"{name}: its date '{text}' cannot be read; index it again with one such as 2025-03-31")
        if len(verdicts) > 1:
            raise InputError(
                f"{name}: its date '{text}' may begin with the day or the month; give --day-first true or false"
            )
        if verdicts == {True}:
            old.append((digest, path))
    return old


def _forget_files(catalogue: Catalogue, rows: Iterable[tuple[str, bytes]]) -> int:
    paths, digests = set[bytes](), set[str]()
    for digest, path in rows:
        if digest:
            digests.add(digest)
        else:
            paths.add(path)
    given = "digest IN (SELECT value FROM json_each(?1))"
    query = f"""WITH named AS (SELECT call FROM files WHERE {given} UNION SELECT call FROM sources WHERE {given}),
        originals AS (SELECT original FROM calls WHERE id IN named AND original != ''),
        copies AS (SELECT id FROM calls WHERE original IN originals)
        SELECT digest FROM files WHERE call IN copies UNION SELECT digest FROM sources WHERE call IN copies"""
    digests.update(row["digest"] for row in catalogue.run(query, json.dumps(sorted(digests))).fetchall())
    listed = json.dumps(sorted(digests))
    query = f"SELECT person FROM sources WHERE {given} UNION SELECT person FROM marks WHERE {given}"
    affected = [row["person"] for row in catalogue.run(query, listed).fetchall()]
    for person in affected:
        _pin(catalogue, person)
    count = catalogue.run(f"DELETE FROM files WHERE {given}", listed).rowcount
    count = max(count, catalogue.run(f"DELETE FROM sources WHERE {given}", listed).rowcount)
    catalogue.run(f"DELETE FROM marks WHERE {given}", listed)
    for path in paths:  # files that are not audio
        count += catalogue.run("DELETE FROM files WHERE path = ?", path).rowcount
    for digest in digests:
        catalogue.run("REPLACE INTO forgotten VALUES (?)", hash_of(digest))
    enrol_again(catalogue, affected)
    return count


def _pin(catalogue: Catalogue, number: int) -> None:
    """Fix the sides of a sound enrolment as the person's, since what showed them to be so is about to go."""
    person = catalogue.run("SELECT * FROM people WHERE id = ?", number).fetchone()
    if json.loads(person["enrollment"])["status"] == "ok":
        statement = """UPDATE OR REPLACE sources SET role = 'own', side = ?
            WHERE person = ? AND call = ? AND role = 'call'"""
        for call, side in chosen(person)[0]:
            catalogue.run(statement, side, number, call)
