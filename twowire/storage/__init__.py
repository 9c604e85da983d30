"""Trained models, accumulators and enrolments on disk."""
