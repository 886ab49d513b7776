"""Things that choose moves."""

from ._external import External
from ._model_agents import Neural, Search
from ._pool import Pool
from ._protocol import RESIGN, Agent
from ._simple import Greedy, Random

__all__ = ["RESIGN", "Agent", "External", "Greedy", "Neural", "Pool", "Random", "Search"]
