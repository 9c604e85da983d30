"""Who spoke when in one recording."""
