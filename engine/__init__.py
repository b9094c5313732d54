"""Playing: alpha-beta search, move ordering, the hash table, the clock and threads."""
