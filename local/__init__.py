"""The recipes' own code."""
