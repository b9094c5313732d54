"""Fitting functions, and whole bases of cases, to labelled positions."""
