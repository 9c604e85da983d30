"""The summed-channel paper's experiment, and measurements on simulated calls."""
