"""The options that several of `Index`'s methods take. The text beside each is its help in the analyst's steps."""

from datetime import date
from os import PathLike
from typing import Annotated, Literal

from twowire.io.kaldi.sources import CHANNEL_HELP

Day = date | str | None
Since = Annotated[Day, "only what concerns the calls that were added to the index on or after this date"]
Channel = Annotated[int | str, CHANNEL_HELP]
Gender = Annotated[Literal["any", "f", "m"], "the person's gender, f or m, if the system is gender-dependent"]
AlsoForgotten = Annotated[bool, "also use recordings that steps/forget.sh removed"]
AudioHours = Annotated[float, "hours of calls to copy beside the report; it plays the others from where they are"]
Metadata = Annotated[str | PathLike[str] | None, "CSV file with a row for each call; its columns go into every result"]
FileColumn = Annotated[str, "the column of the metadata with the files' names or ids, if it has no usual heading"]
CallColumn = Annotated[str, "the column of the metadata with the id that all files of one call share"]
AgentColumn = Annotated[str, "the column of the metadata that names a call's agent, if it is not `agent`"]
AccountColumn = Annotated[str, "the column of the metadata that names a call's account, if it is not `account`"]
DateColumn = Annotated[str, "the column of the metadata that has a call's date, if it has no usual heading"]
DayFirst = Annotated[bool | None, "whether 01/02/2025 begins with the day, if the other dates do not show it"]
FileTimes = Annotated[bool, "date an undated call by its file's time, even if other columns of its row hold dates"]
Account = Annotated[str, "the account that the caller asks about"]
Agent = Annotated[str, "the agent who takes the call, as the call log names them; this helps to tell the voices apart"]
By = Annotated[str, "who does this, for the index's history; by default your login"]
Reason = Annotated[str, "why, for the index's history"]
New = Annotated[bool, "only the alerts that the --reader has not had, or had only as `unsure`"]
Reader = Annotated[str, "a name for whoever reads the --new alerts; each reader gets each alert once"]
AlertsPerDay = Annotated[int | None, "keep only so many of each day's likeliest alerts, and mark the rest `deferred`"]
