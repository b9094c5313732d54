"""Games and positions as people bring them: PGN, EPD, opening books and archives."""
