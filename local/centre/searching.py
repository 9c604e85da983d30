"""Measuring a search of an index whose speakers are known, beside the plain cosine that its model starts from."""

from collections.abc import Container, Mapping

import numpy as np

from local.centre.figures import Figures
from twowire.api import Index
from twowire.collection.background import Background, join
from twowire.enrollment.sides import Block, Call, vectors_of
from twowire.index.calls.shards import read_calls
from twowire.index.people.voices import read_people
from twowire.types import Array


def measure_search(
    index: Index, known: Mapping[str, str], speakers: Mapping[str, Container[str]], figures: Figures
) -> None:
    """Take the file that each listed person is `known` from, and the `speakers` of each file."""
    cosines = plain_cosines(index)
    for row in index.search():
        if row.file != known[row.person] and row.decision != "unscored":
            is_target = row.person in speakers[row.file]
            scores = {
                "Search: equal error rate": row.score,
                "Search: the plain cosine's": cosines[row.person][row.file],
            }
            figures.trial(row.person, f"{index.directory.folder} {row.file}", scores, is_target)
            if is_target:
                figures.share("Search: found", row.person, row.decision == "yes")
                figures.share("Search: found or unsure", row.person, row.decision != "no")
            else:
                figures.share("Search: strangers yes or unsure", row.person, row.decision != "no")
            if row.decision == "yes":
                figures.share("Search: yes that are right", row.person, is_target)


def stored_calls(index: Index) -> dict[str, Call]:
    """Return the analysis of each file, by its name."""
    stored = index.directory
    with stored.reading():
        files = {file.name: file.call for file in stored.files.all() if file.call}
        calls = read_calls(stored, files.values(), stored.system.genders[0])
    return {name: calls[number] for name, number in files.items()}


def plain_cosines(index: Index) -> dict[str, dict[str, float]]:
    """Return each person's highest cosine with a side of each file: that of the system's views, less their mean."""
    calls, system = stored_calls(index), index.directory.system
    block, verifier = Block.of(call.sides for call in calls.values()), system.verifiers[system.genders[0]]
    means = [Background(view.mean(axis=0), 0 * view[0]) for view in verifier.views(block.vectors)]

    def units(vectors: Array) -> Array:
        return join(verifier.views(vectors), means, verifier.weights)[0]

    sides, firsts, found = units(block.vectors), np.cumsum(block.sizes) - block.sizes, {}
    with index.directory.reading():
        for person in read_people(index.directory):
            cosines = sides @ units(vectors_of(person.enrollment.target.sides)).mean(axis=0)
            found[person.name] = dict(zip(calls, np.maximum.reduceat(cosines, firsts).tolist(), strict=True))
    return found
