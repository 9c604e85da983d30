"""Simulated voices, lines and calls."""
