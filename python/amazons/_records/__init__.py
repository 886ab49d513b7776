"""Games in files."""

# Released pickles look for the error's class here.
from .files import IllegalRecordError, read
from .output import write

__all__ = ["IllegalRecordError", "read", "write"]
