"""Material, tests, functions and pawn structures, in a chess player's words."""
