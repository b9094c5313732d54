"""What helps an author: induced scopes, suggestions, and the effects of a case."""
