"""Training runs: their folders, curves and checkpoints. Nothing here needs PyTorch."""
