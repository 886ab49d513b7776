"""The networks and their files. Only the modules inside import PyTorch."""
