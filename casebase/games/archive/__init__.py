"""Archives of real games, and finding the precedents of a position in them."""
