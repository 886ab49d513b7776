"""Questions for the engine and the solver."""

# Released pickles look for the results' classes here.
from .engine import Analysis, Line, Solution, analyse, solve

__all__ = ["Analysis", "Line", "Solution", "analyse", "solve"]
