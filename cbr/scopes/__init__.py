"""Scopes: the features that a case can test, and the grammar of its tests."""
