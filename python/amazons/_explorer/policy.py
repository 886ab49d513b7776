"""What a network would choose next, and whether it knows the game."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from .._envs import Env
from .._models.driving import answer_of
from .._models.model import HasModel
from .._values.board import Board
from ..agents import Neural


def misfit(agent: HasModel, board: Board, first: Board) -> str:
    """Its planes do not say who wins at the end. One that does not know is for the first board."""
    trained = agent.model.spec.misere
    if not agent.model.is_network or board.misere == (first.misere if trained is None else trained):
        return ""
    theirs, ours = ("normal play", "misère")[:: 1 if board.misere else -1]
    how = "given" if trained is None else "trained"
    return f"the network was {how} for {theirs}, and this game is {ours}: do not trust its advice"


def policy(agent: Neural, board: Board, chosen: Sequence[str]) -> NDArray[np.float64]:
    """Each square's probability, ``(height, width)``, in a turn that has begun with `chosen`."""
    evaluate, territory = agent.model.reader(board)
    env, squares = Env(board, territory=territory), list(dict(board._history.letters()))
    obs, info = env.reset(seed=0)
    for square in chosen:
        obs, _, _, _, info = env.step(squares.index(square))
    logits, _ = answer_of(evaluate, obs[None], needs_value=False)
    if logits.shape[1] != len(squares):
        raise ValueError(
            f"the evaluator's logits must be {(1, len(squares))} to be shown, not {logits.shape}"
        )
    legal = np.where(info["action_mask"], logits.astype(np.float64).clip(-1e30), -np.inf)
    weights = np.exp(legal - legal.max())
    chances: NDArray[np.float64] = weights / weights.sum()
    return chances.reshape(board.height, board.width)
