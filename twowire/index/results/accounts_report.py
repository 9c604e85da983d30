"""From the accounts' callers to accounts.csv and its report."""

import math
from collections.abc import Iterable
from pathlib import Path

from twowire.index.results import writing
from twowire.index.results.accounts import Accounts, Caller
from twowire.io.sheets.writing import file_text, number_text, plain_text, write_sheet
from twowire.reports.review import ROWS_SHOWN, Report, Shown, Speaking, Subject, write_report
from twowire.reports.wording import count

_COLUMNS = ["file", "account", "decision", "probability"]


def write_accounts(folder: Path, accounts: Accounts, rows: Iterable[Caller], audio_hours: float) -> str:
    """Write the table and the page, and return its headline. The page has only the calls that could be compared."""
    index = accounts.index
    columns = [column for column in index.settings.get("columns", []) if column != accounts.column]

    def cells(row: Caller) -> list[str]:
        own = [file_text(row.file, first=True), plain_text(row.account), row.decision, number_text(row.probability, 3)]
        return own + writing.metadata_cells(row.metadata, columns)

    write_sheet(folder / writing.ACCOUNTS, writing.header(_COLUMNS, columns), map(cells, rows))

    compared = [each for each in accounts.judged if not math.isnan(each.score)]
    recordings = writing.recordings(index, (x for each in compared[:ROWS_SHOWN] for x in (each.file, each.usual)))
    shown = [
        Shown(account, Speaking(recordings[file], side), decision, score, probability, beside=beside)
        for account, file, decision, probability, score, side, usual, usual_side in compared[:ROWS_SHOWN]
        for beside in [Speaking(recordings[usual], usual_side)]
    ]
    subjects = [Subject(name, name) for name in dict.fromkeys(row.subject for row in shown)]
    decided = accounts.count()
    headline = (
        f"{decided['different']:,} of {count(decided.total(), 'call')} had another voice than the account's usual one"
    )
    if unsure := decided["unsure"]:
        headline += f", and {unsure:,} {'is' if unsure == 1 else 'are'} unsure"
    headline += f".{writing.not_searched(index, accounts.scope)}"
    summary = "Each caller is compared with the other calls on their account."
    summary += f" Not shown: {count(decided['first'], 'call')} with nothing to compare." * bool(decided["first"])
    about = writing.about(index, accounts.scope, folder, recordings.values(), accounts.column)
    write_report(folder, Report("accounts", headline, summary, subjects, shown, len(compared), about), audio_hours)
    return headline
