"""Playing: alpha-beta search, move ordering, the hash table, the clock and threads."""

# Here so that the UCI handshake can name them without importing the engine.
DEFAULT_HASH = 16  # megabytes
DEFAULT_OVERHEAD = 0.03  # seconds
MIN_ELO, MAX_ELO = 460, 2900
