"""What a coach does: giving reasons, naming tactics, and going over games."""
