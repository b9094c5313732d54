"""Storing bases: the file formats, their validation, editing, and the shipped bases."""

DEFAULT_BASE = "standard"
