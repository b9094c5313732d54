"""What people run: the command line, the UCI loop, matches, labelling and reports."""

VERSION = "0.1.0"
