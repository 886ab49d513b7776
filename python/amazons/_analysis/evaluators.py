"""The evaluators that the core is handed."""

from .. import _core

DEFAULT = _core.Evaluator.classic()
