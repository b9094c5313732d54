"""Revising a base: finding the kinds of position that it misjudges, and the settings that would mend them.

A move is chosen by comparing positions that are a ply apart, so the data is groups of such siblings. What counts most
is the error that differs within a group. Near its present values a score is linear in every setting, so each fit is a
small robust regression.
"""
