"""An agent as an engine for other programs."""

import io
import sys

from ..._support import checks
from .._resolve import AgentLike, as_agent
from . import botzone, uci

PROTOCOLS = "uci", "botzone"


def serve(
    agent: AgentLike = "search", protocol: str = "uci", *, seed: int = 0, one_shot: bool = False
) -> None:
    """Play for another program, through standard input and output, until that input ends.

    Args:
        agent: As for `play`.
        protocol: ``"uci"`` as Fairy-Stockfish speaks it, or ``"botzone"``.
        seed: Decides the agent's play, if it has ``for_game``.
        one_shot: As a Botzone bot, return after one move.
    """
    player, protocol = as_agent(agent), checks.choice("protocol", protocol, PROTOCOLS)
    seed, one_shot = checks.seed(seed), checks.flag("one_shot", one_shot)
    if isinstance(sys.stdin, io.TextIOWrapper):
        sys.stdin.reconfigure(encoding="utf-8-sig", errors="replace")
    if protocol == "uci":
        uci.Server(player, seed).serve(sys.stdin or ())
    else:
        botzone.serve(player, seed, sys.stdin or (), one_shot)
