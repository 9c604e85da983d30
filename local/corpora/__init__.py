"""The layouts in which public speech corpora are distributed."""
