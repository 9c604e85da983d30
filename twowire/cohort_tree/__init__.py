"""Verification against a cohort tree grown from enrolment alone."""
