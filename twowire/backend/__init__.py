"""Models that compare fixed-length speaker vectors."""
