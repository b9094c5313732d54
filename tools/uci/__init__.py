"""The engine side of the Universal Chess Interface."""
