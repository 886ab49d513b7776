"""Collections of games, indexed by position."""
