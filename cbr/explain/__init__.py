"""What a base did in a position, as data. `words/` says it as a player would."""
