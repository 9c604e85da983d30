"""The call index: calls analysed once, the people looked for in them, and the analyst's marks."""
