"""Readers that turn the formats of earlier releases into what a base holds today."""
