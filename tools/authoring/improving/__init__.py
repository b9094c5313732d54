"""Improving a base: finding what it misjudges, fitting a case, and judging whether the case helps."""
