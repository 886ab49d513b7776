"""Things that choose moves."""

from ._external import External
from ._neural import Neural
from ._pool import Pool
from ._protocol import RESIGN, Agent
from ._search import Search
from ._simple import Greedy, Random

__all__ = ["RESIGN", "Agent", "External", "Greedy", "Neural", "Pool", "Random", "Search"]
