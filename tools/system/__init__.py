"""Processes, clusters, progress and output files: what every command needs of the machine."""
