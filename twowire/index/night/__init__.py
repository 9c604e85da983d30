"""A night's work, for cron: adding the new calls, asking every question, and saying whether all went right."""
