"""Games in files."""

# Released pickles look for the error's class here.
from .files import IllegalRecordError, read, write

__all__ = ["IllegalRecordError", "read", "write"]
