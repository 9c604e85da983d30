"""From an evaluation to evaluation.csv and its page."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from twowire.evaluation.detection import det_curve, equal_error_rate
from twowire.evaluation.intervals import Interval
from twowire.index.results import evaluation as names
from twowire.index.results import writing
from twowire.index.results.evaluation import ENOUGH_ACCOUNTS, FOUND, GIVEN, RIGHT, RIGHT_IF_GIVEN, Evaluation, Figure
from twowire.io.places import write_text
from twowire.io.sheets.writing import number_text, plain_text, write_sheet
from twowire.reports.calibration_plot import draw_calibration
from twowire.reports.det_plot import draw_det
from twowire.reports.pages import TEMPLATES, render_page
from twowire.reports.wording import count

SHEET, PAGE = "evaluation.csv", "evaluation.html"
_SHARES = RIGHT, FOUND, GIVEN, RIGHT_IF_GIVEN


def write_evaluation(folder: Path, evaluation: Evaluation, figures: Sequence[Figure]) -> str:
    """Write the table and the page, and return its headline. Neither names a call or an account."""
    cells = defaultdict[tuple[str, str], dict[str, dict[str, str]]](dict)  # by group, threshold and figure
    for each in figures:
        cells[each.column, each.value].setdefault(each.threshold, {})[each.figure] = _in_words(each)
    overall, pictures, trials = cells["", ""], {}, evaluation.trials[evaluation.trials["is_sampled"]]
    if evaluation.accounts < ENOUGH_ACCOUNTS:
        headline = (
            f"There are too few labels to measure accuracy: that needs {ENOUGH_ACCOUNTS} accounts with several calls, "
            f"and the index has {evaluation.accounts}."
        )
    else:
        right = f"{overall['yes'][RIGHT]} of `yes` is right" if RIGHT in overall["yes"] else "No hit is a `yes`"
        headline = f"{right}, and {overall['yes'][FOUND]} of a person's calls are found."
        curve = det_curve(trials["score"][trials["on_account"]], trials["score"][~trials["on_account"]])
        given, shares = ([x for x in figures if x.figure == name and not x.column] for name in (GIVEN, RIGHT_IF_GIVEN))
        pictures = {
            "det": draw_det({(f"Equal error rate {equal_error_rate(curve):.1%}", ""): curve}),
            "calibration": draw_calibration([x.estimate for x in given], [Interval(*x[4:7]) for x in shares]),
        }
    rows = (
        [*map(plain_text, x[:4]), *(number_text(value, 4) for value in x[4:7]), str(x.accounts or "")] for x in figures
    )
    values = {"headline": headline, "cells": cells, "pictures": pictures, "basis": writing.basis(evaluation.scale)}
    with writing.private_results(folder):
        write_sheet(folder / SHEET, Figure._fields, rows)
        page = render_page(TEMPLATES / PAGE, **values, evaluation=evaluation, names=names, count=count)
        write_text(folder / PAGE, page)
    return headline


def _in_words(figure: Figure) -> str:
    if figure.figure == GIVEN:
        return f"{figure.estimate:.0%}"
    if figure.figure in _SHARES:
        return f"{figure.estimate:.0%} ({100 * figure.low:.0f} to {100 * figure.high:.0f})"
    digits = 0 if figure.estimate >= 10 else 1 if figure.high >= 1 else 3
    return "{:,.{n}f} ({:,.{n}f} to {:,.{n}f})".format(*figure[4:7], n=digits)
