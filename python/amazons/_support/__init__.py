"""Argument checks, files, stopping, pickles and extras. Nothing here knows the game."""
