#!/usr/bin/env python3
"""Report the draws of local/run_multi_env.sh: index.html, and the same as results.txt, roc.png and tree.png.

<systems> names the scores of each tree, as background-level. It must include none-0, and cohort and test at --level.

Example:
  local/multi_env/report_multi_env.py "none-0 cohort-4 test-4" work/report work/draw1 work/draw2
"""

from pathlib import Path
from typing import Annotated

import numpy as np

from local.multi_env import results
from local.multi_env.roc_plot import draw_roc
from twowire.cli import log, run
from twowire.cohort_tree.scoring import LEVEL
from twowire.errors import InputError
from twowire.io import places
from twowire.io.kaldi import tables
from twowire.io.kaldi.trial_lists import read_scores
from twowire.reports import pages, tree_picture
from twowire.storage import cohort_tree


def read_draw(folder: Path, systems: list[str], level: int) -> results.Draw:
    conditions, spk2mic = (tables.read_map(folder / "data" / name) for name in ("utt2condition", "spk2mic"))
    scores, microphones, sizes = {}, {}, {}
    for name in results.TREES:
        tree, _ = cohort_tree.load_tree(folder / name / "tree" / "cohort.tree")
        tree.check_level(level)
        microphones[name] = [spk2mic[speaker] for speaker in tree.speakers]
        sizes[name] = np.bincount(tree.ancestors[:, level])
        for system in systems:
            path = folder / name / f"scores.{system}"
            scored = {test: score for _, test, score in read_scores(path)}
            if missing := conditions.keys() - scored.keys():
                raise InputError(f"{path}: no score for {min(missing)}, so the error rates would leave trials out")
            scores[name, system] = np.array([scored[test] for test in conditions])
    own = np.array(microphones["grown"])
    shared = np.mean([np.mean(own[tree.cohort(leaf, level)] == own[leaf]) for leaf in range(len(own))])
    return results.Draw(np.array([*conditions.values()]), scores, microphones, sizes, float(shared))


def as_text(table: results.Table) -> str:
    lines = [table.columns, *table.rows]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return "\n".join([table.title, *("   ".join(map(str.ljust, line, widths)).rstrip() for line in lines), ""])


def main(
    systems: str, report_dir: Path, *draw_dirs: Path, level: Annotated[int, "level of the findings"] = LEVEL
) -> None:
    compared = ["none-0", f"cohort-{level}", f"test-{level}"]
    if not set(compared) <= set(systems.split()):
        raise InputError(f"the systems must include {', '.join(compared)}")
    draws = [read_draw(folder, systems.split(), level) for folder in draw_dirs]
    tree, _ = cohort_tree.load_tree(draw_dirs[0] / "grown" / "tree" / "cohort.tree")
    pictures = {
        "roc": draw_roc(draws, compared),
        "tree": tree_picture.draw_tree(tree, dict(zip(tree.speakers, draws[0].microphones["grown"], strict=True))),
    }
    findings, shares = results.findings(draws, level), results.microphone_shares(draws[0])
    errors = results.error_tables(draws, systems.split())
    for name, png in pictures.items():
        with places.open_output(report_dir / f"{name}.png") as out:
            out.write(png)
    places.write_text(report_dir / "results.txt", "\n".join(map(as_text, [findings, *errors, shares])))
    trials = dict(zip(*np.unique(draws[0].conditions, return_counts=True), strict=True))
    page = pages.render_page(
        Path(__file__).with_name("multi_env.html"),
        findings=findings,
        errors=errors,
        shares=shares,
        trials=trials,
        **pictures,
    )
    places.write_text(report_dir / "index.html", page)
    log(f"Reported {len(draws)} draws")


if __name__ == "__main__":
    run(main)
