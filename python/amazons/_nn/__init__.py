"""The evaluations that PyTorch learns, and the engine runs."""
