"""Playing engines against each other, and the statistics of the results."""
