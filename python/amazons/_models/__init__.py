"""Learned models of every kind. `model.as_model` makes one; only some files import PyTorch."""
