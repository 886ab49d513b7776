"""Matches and tournaments."""

from .run import match, tournament

__all__ = ["match", "tournament"]
