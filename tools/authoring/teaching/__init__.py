"""From an author's judgement of one position to a case that holds, and that does no harm nearby."""
