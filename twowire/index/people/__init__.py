"""The people on the list: their recordings, their enrolments, and the analyst's marks."""
