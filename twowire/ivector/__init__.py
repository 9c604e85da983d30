"""The total-variability model."""
