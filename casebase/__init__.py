"""Keeping: the file formats of a base, their validation, and the shipped bases."""

DEFAULT_BASE = "standard"
