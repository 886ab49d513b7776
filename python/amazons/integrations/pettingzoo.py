"""The game as a PettingZoo AEC environment."""

from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from .._envs import Env
from .._support.extras import needs
from .._values.board import Board

with needs("pettingzoo"):
    from pettingzoo import AECEnv
    from pettingzoo.utils.wrappers import OrderEnforcingWrapper

__all__ = ["env"]

# By seat. Libraries group agents into teams by the part before the underscore.
_AGENTS = ("white_0", "black_0", "white_1", "black_1")
_SIDE = {agent: agent.partition("_")[0] for agent in _AGENTS}


def env(setup: Board | str = "standard", **options: Any) -> AECEnv:
    """One board, with an agent for each seat. It takes the arguments of `amazons.Env`.

    The agents are ``white_0`` and ``black_0``, and with teams ``white_1`` and ``black_1`` too.
    With ``opponent=``, only the learner's seats are agents. An observation is a dict of
    ``"observation"`` and ``"action_mask"``. The attribute ``native`` is the `amazons.Env` inside.
    """
    return OrderEnforcingWrapper(_Seats(setup, options))


class _Seats(AECEnv):  # type: ignore[misc]
    metadata = {**Env.metadata, "name": "amazons_v0", "is_parallelizable": False}  # noqa: RUF012

    def __init__(self, setup: Board | str, options: dict[str, Any]) -> None:
        super().__init__()
        if options.get("packed_mask"):
            raise TypeError("env takes no packed_mask=: PettingZoo samples from a plain mask")
        self.native = Env(setup, **options)
        self.render_mode = self.native.render_mode
        self._self_play = options.get("opponent") is None
        side = "random" if self._self_play else str(options.get("side") or "white")
        seats = _AGENTS if self.native.board.teams else _AGENTS[:2]
        self.possible_agents = [agent for agent in seats if side in ("random", _SIDE[agent])]

        # Each agent has spaces of its own, so that seeding one leaves the others alone.
        self.observation_spaces, self.action_spaces = {}, {}
        for agent in self.possible_agents:
            planes, actions = self.native._single_spaces()
            mask = spaces.Box(0, 1, (int(actions.n),), np.int8)
            self.observation_spaces[agent] = spaces.Dict(observation=planes, action_mask=mask)
            self.action_spaces[agent] = actions

    def observation_space(self, agent: str) -> spaces.Dict:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> "spaces.Discrete[np.int64]":
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        self._planes, info = self.native.reset(seed=seed, options=options)
        first = _agent_due(info)
        if first not in self.possible_agents:
            # The opponent resigned at once, which the learner's first step will report.
            first = self.possible_agents[0]
        self.agent_selection = first
        self.agents = [
            agent
            for agent in self.possible_agents
            if self._self_play or _SIDE[agent] == _SIDE[first]
        ]
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self._mask: NDArray[np.int8] = info.pop("action_mask")
        self.infos = {agent: info.copy() for agent in self.agents}

    def step(self, action: Any) -> None:
        actor = self.agent_selection
        if self.terminations[actor] or self.truncations[actor]:
            self._was_dead_step(action)
            return
        self._planes, reward, over, _, info = self.native.step(action)
        self._mask = info.pop("action_mask")
        self._cumulative_rewards[actor] = 0.0
        for agent in self.agents:
            # Unlike a negation, the subtraction never gives -0.0.
            share = reward if _SIDE[agent] == _SIDE[actor] else 0.0 - reward
            self.rewards[agent] = share
            self._cumulative_rewards[agent] += share
            self.infos[agent] = info.copy()
        if over:
            self.terminations = dict.fromkeys(self.agents, True)
        else:
            self.agent_selection = _agent_due(info)

    def observe(self, agent: str) -> dict[str, NDArray[Any]]:
        """The planes as the side to act sees them, and a mask that is empty for all others."""
        if agent == self.agent_selection:
            return {"observation": self._planes, "action_mask": self._mask}
        if agent not in self.possible_agents:
            raise ValueError(f"the agents are {', '.join(self.possible_agents)}, not {agent!r}")
        return {"observation": self._planes.copy(), "action_mask": np.zeros_like(self._mask)}

    def render(self) -> Any:
        return self.native.render()

    def close(self) -> None:
        self.native.close()


def _agent_due(info: dict[str, Any]) -> str:
    seat: int = info.get("seat", info["player"])
    return _AGENTS[seat]
