"""The measurements behind ``amazons bench``."""
