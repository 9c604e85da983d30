"""From the accounts' callers to accounts.csv and its report."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from twowire.index.catalogue.records import SEPARATOR
from twowire.index.results import writing
from twowire.index.results.accounts import ALERTS, Accounts, Caller, Judged
from twowire.index.results.search import MARKS
from twowire.io.sheets.writing import file_text, number_text, plain_text, write_sheet
from twowire.reports import headlines
from twowire.reports.playback import Recording
from twowire.reports.review import ROWS_SHOWN, Report, Shown, Speaking, Subject, write_report
from twowire.reports.wording import count, joined

_COLUMNS = ["file", "account", "decision", "probability", "listed", "note", "alert"]


def write_accounts(folder: Path, accounts: Accounts, rows: Iterable[Caller], audio_hours: float) -> str:
    """Write the table and the page, and return its headline.

    The page has only the calls of listed people, and those that could be compared.
    """
    index = accounts.index
    columns = [column for column in index.settings.get("columns", []) if column != accounts.column]

    def cells(row: Caller) -> list[str]:
        own = [file_text(row.file, first=True), plain_text(row.account), row.decision, number_text(row.probability, 3)]
        own += [plain_text(row.listed), plain_text(row.note), row.alert]
        return own + writing.metadata_cells(row.metadata, columns)

    write_sheet(folder / writing.ACCOUNTS, writing.header(_COLUMNS, columns), map(cells, rows))

    compared = [x for x in accounts.judged if x.file in accounts.listed or (x.side >= 0 and (x.usual >= 0 or x.mark))]
    files = (file for each in compared[:ROWS_SHOWN] for file in (each.file, each.usual) if file >= 0)
    recordings = writing.recordings(index, files)
    shown = [_shown(accounts, each, recordings) for each in compared[:ROWS_SHOWN]]
    subjects = [
        Subject(
            name, name, command=writing.command("share_hits.sh", index.given, f"{accounts.column}={name}", "hit.html")
        )
        for name in dict.fromkeys(row.subject for row in shown)
    ]
    decided = accounts.count()
    listed = decided.pop("listed", 0)
    calls = (
        count(decided["different"], "new call")
        if accounts.place
        else f"{decided['different']:,} of {count(decided.total(), 'call')}"
    )
    headline = headlines.of_accounts(decided, listed, calls)
    to_review = [each for each in compared if each.decision in ALERTS or each.file in accounts.listed]
    if len(to_review) > listed + sum(decided[each] for each in ALERTS):
        headline += f" With their parts, that is {len(to_review):,} rows to review."
    headline += accounts.budget.remark(accounts.deferred, "calls by someone else")
    headline += (accounts.place.remark() if accounts.place else "") + writing.not_searched(index, accounts.scope)
    summary = "Each caller is compared with the other calls on their account."
    if hidden := sum(each.decision == "first" and each.file not in accounts.listed for each in accounts.judged):
        summary += f" Not shown: {count(hidden, 'file')} with nothing to compare."
    about = writing.about(index, accounts.scope, folder, recordings.values(), accounts.column)
    basis = writing.basis(accounts.scale)
    write_report(
        folder, Report("accounts", headline, summary, subjects, shown, len(compared), about, None, basis), audio_hours
    )
    return headline


def _shown(accounts: Accounts, judged: Judged, recordings: Mapping[int, Recording]) -> Shown:
    """A listed caller is worth a listen, whatever the account's usual voice is."""
    account, file, decision, probability, score, side, usual, usual_side, by_sound, mark = judged
    listed, own_mark = accounts.listed.get(file, {}), mark * (mark in MARKS)
    reason, names = joined(mark * (not own_mark), accounts.notes.get(file, "")), SEPARATOR.join(listed)
    if listed and decision not in ALERTS:
        decision = "listed"
    speaking = Speaking(recordings[file], next(iter(listed.values())) if decision == "listed" or side < 0 else side)
    shown = Shown(
        account, speaking, decision, 0, None, reason, mark=own_mark, listed=names, by_sound=by_sound * bool(mark)
    )
    if usual < 0:
        return shown
    return shown._replace(score=score, probability=probability, beside=Speaking(recordings[usual], usual_side))
