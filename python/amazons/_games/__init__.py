"""Games between agents: one at a time, in matches, and their ratings."""
