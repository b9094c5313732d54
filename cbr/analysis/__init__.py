"""What a base does, for people: explanations, the impact of a case, its neighbours, and wording."""
