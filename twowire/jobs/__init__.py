"""Launching the jobs of a step, and knowing which are already done."""
