"""The command line: one module for each command, and a few for what they share."""
