"""The questions that are put to an index, and the sheets and pages that answer them."""
