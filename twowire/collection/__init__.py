"""The one model of an unlabelled archive, and the questions that are put to it. docs/decisions.md has its equations."""
