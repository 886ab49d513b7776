"""Find a game that beats a deterministic agent on a small board, or show that there is none.

The agent takes the side that wins with best play. Every line against it is tried, a turn at a
time, and as soon as it gives the win away, the solver finishes the game.

Usage: python examples/best_response.py [FEN]
"""

import sys
from collections.abc import Callable

import amazons
import numpy as np
from amazons import Board, Color, Game, Move, Positions

NODES = 10**9

# Its move must depend on the position alone, as that of `Neural(network).select` does.
Policy = Callable[[Board], Move]


def best_response(policy: Policy, start: Board) -> tuple[Game | None, int]:
    """A game that the policy loses, if there is one, and the positions that it was asked about."""
    side = Color(Positions(start).solve(nodes=NODES)[0])
    boards, asked = [Board(start)], 0
    while boards:
        if boards[0].turn != side:
            boards = every_reply(boards)
            continue
        for board in boards:
            board.push(policy(board.copy()))
        asked += len(boards)
        for index in np.flatnonzero(Positions(boards).solve(nodes=NODES) == 1 - side)[:1]:
            return Game(start, finish(policy, side, boards[index]).moves), asked
    return None, asked


def every_reply(boards: list[Board]) -> list[Board]:
    """One board for each different position, a turn later, in which the game goes on."""
    after, parents, moves = Positions(boards).children()
    _, rows = np.unique(after.keys(), return_index=True)
    found = []
    for row in rows[after.winner[rows] < 0]:
        found.append(board := boards[parents[row]].copy())
        board.push(board.decode(moves[row]))
    return found


def finish(policy: Policy, side: Color, board: Board) -> Board:
    while best := amazons.solve(board, nodes=NODES).move:
        board.push(policy(board.copy()) if board.turn == side else best)
    return board


def main(fen: str = "1qq1/4/4/1QQ1 w") -> None:
    policies: dict[str, Policy] = {
        "greedy": lambda board: amazons.agents.Greedy(seed=0).select(board),
        "the solver": lambda board: amazons.agents.Search(nodes=NODES, seed=0).select(board),
    }
    for name, policy in policies.items():
        game, asked = best_response(policy, Board(fen))
        if game:
            print(f"This game beats {name}:", *game.moves)
        else:
            print(f"No game beats {name}, in all {asked:,} positions that it can meet.")


if __name__ == "__main__":
    main(*sys.argv[1:])
