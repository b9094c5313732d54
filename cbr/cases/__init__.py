"""What a base is, as plain Python values: cases, their functions and their preferred moves."""
