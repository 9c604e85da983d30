"""The multi-environment paper's experiment."""
