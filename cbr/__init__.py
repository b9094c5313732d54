"""Evaluating a position by its cases. docs/architecture.md gives the order of the folders."""
