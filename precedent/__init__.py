"""Precedent: a chess engine that judges a position by its precedents."""
