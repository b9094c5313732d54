"""What people run: the command line, the UCI loop, matches, labelling and reports."""

VERSION = "0.1.0"

# What a launcher sets, so that one install can appear in a GUI as several engines.
BASE_VARIABLE = "PRECEDENT_BASE"
NAME_VARIABLE = "PRECEDENT_NAME"
