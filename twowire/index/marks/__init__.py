"""The analyst's verdicts: on a person's hits, on an account's callers, and on the members of a linked voice."""
