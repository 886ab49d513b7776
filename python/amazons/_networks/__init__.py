"""Networks on the board's planes, and their files. Only some modules inside import PyTorch."""
