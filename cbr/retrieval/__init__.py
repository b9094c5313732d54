"""Finding the cases that govern a position, at the speed of search."""
