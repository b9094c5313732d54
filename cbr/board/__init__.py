"""The compiled position: attacks, moves and their generation."""
