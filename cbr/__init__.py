"""Judging: the compiled position, components, features, induction, retrieval and learning."""
