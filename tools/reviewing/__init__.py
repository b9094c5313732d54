"""Going over games: one game's mistakes, and those that recur in a player's."""
