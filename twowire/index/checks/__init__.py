"""One new call, whole or still going on, against an index's list and its account's usual voice."""
