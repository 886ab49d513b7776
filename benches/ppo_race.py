"""One core's seconds until an agent wins 95% of its games against a random player on 6x6-4.

Our trainer races a plain PPO on OpenSpiel: no extra planes, a 32-channel network, and the usual
four epochs and entropy bonus. Judging is not timed.
Usage: python benches/ppo_race.py [ours] [plain]
"""

import statistics
import sys
import time
from collections.abc import Iterator
from typing import Any

import numpy as np
import pyspiel
import torch
from amazons import Board
from amazons.train import Network, advantages, ppo

START = Board("6x6-4")
GAME = pyspiel.load_game("amazons", {"board_size": 6})


def masked(logits: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
    return logits.masked_fill(mask == 0, -1e9).log_softmax(1)


def observe(states: list[Any]) -> torch.Tensor:
    """OpenSpiel's four planes, the side to act, the phase, and the mask."""
    planes = np.empty((len(states), 7, 36), np.float32)
    for row, state in zip(planes, states, strict=True):
        row[:4] = np.reshape(state.observation_tensor(0), (4, 36))
        row[4], row[5] = state.current_player(), state.move_number() % 3 / 2
        row[6] = state.legal_actions_mask()
    return torch.from_numpy(planes).view(-1, 7, 6, 6)


def plain_ppo(seed: int) -> Iterator[Network]:
    torch.manual_seed(seed)
    network, states = Network((7, 6, 6)), [GAME.new_initial_state() for _ in range(64)]
    optimiser = torch.optim.Adam(network.parameters(), 1e-3, eps=1e-5)
    while True:
        seen, rewards, discounts = [], np.zeros((64, 64)), np.zeros((64, 64))
        with torch.no_grad():
            for step in range(64):
                planes = observe(states)
                logits, value = network(planes)
                log_policy = masked(logits, mask := planes[:, 6].flatten(1))
                action = torch.multinomial(log_policy.exp(), 1)
                seen.append((planes, mask, action, log_policy.gather(1, action), value))
                for i, state in enumerate(states):
                    actor = state.current_player()
                    state.apply_action(int(action[i]))
                    if state.is_terminal():
                        rewards[step, i], states[i] = (
                            state.returns()[actor],
                            GAME.new_initial_state(),
                        )
                    else:
                        discounts[step, i] = 1 if state.current_player() == actor else -1
            columns = [torch.stack(column) for column in zip(*seen, strict=True)]
            gains = advantages(rewards, discounts, columns[-1], network(observe(states))[1])
        columns = [column.flatten(0, 1) for column in (*columns, torch.from_numpy(gains))]
        for rows in torch.cat([torch.randperm(64 * 64) for _ in range(4)]).view(-1, 512):
            plain_update(network, optimiser, *(column[rows] for column in columns))
        yield network


def plain_update(network: Network, optimiser: torch.optim.Optimizer, *batch: torch.Tensor) -> None:
    planes, mask, action, old_log_chance, old_value, gain = batch
    logits, value = network(planes)
    log_policy, scaled = masked(logits, mask), (gain - gain.mean()) / (gain.std() + 1e-8)
    ratio = (log_policy.gather(1, action) - old_log_chance).exp().squeeze(1)
    loss = -torch.min(ratio * scaled, ratio.clamp(0.8, 1.2) * scaled).mean()
    loss += (value - (old_value + gain)).square().mean()
    optimiser.zero_grad()
    (loss + 0.01 * (log_policy.exp() * log_policy).sum(1).mean()).backward()
    torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
    optimiser.step()


@torch.no_grad()
def plain_win_rate(network: Network, games: int, seed: int) -> float:
    rng, states = np.random.default_rng(seed), [GAME.new_initial_state() for _ in range(games)]
    while live := [(i, state) for i, state in enumerate(states) if not state.is_terminal()]:
        planes = observe([state for _, state in live])
        best = masked(network(planes)[0], planes[:, 6].flatten(1)).argmax(1).tolist()
        for (i, state), action in zip(live, best, strict=True):
            ours = state.current_player() == i % 2
            state.apply_action(action if ours else rng.choice(state.legal_actions()))
    return float(np.mean([state.returns()[i % 2] > 0 for i, state in enumerate(states)]))


def our_seconds(seed: int) -> float:
    rows = []

    def goes_on(row: dict[str, Any], _: object) -> bool:
        rows.append(row)
        return bool(row["win_rate"] < 0.95)

    ppo(START, minutes=0.5, seed=seed, threads=1, rate_games=2, callback=goes_on, progress=False)
    return float("inf" if rows[-1]["win_rate"] < 0.95 else rows[-1]["seconds"])


def race(trainer: Iterator[Network], judge: Any) -> float:
    spent, next_look = 0.0, 0.4
    while spent < 300:
        began = time.process_time()
        network = next(trainer)
        spent += time.process_time() - began
        if spent >= next_look:
            next_look = 1.15 * spent + 0.1
            if judge(network, 200, 0) >= 0.94 and judge(network, 600, 1) >= 0.95:
                break
    return spent


if __name__ == "__main__":
    torch.set_num_threads(1)
    # The first update loads much of PyTorch.
    ppo(START, steps=1, progress=False)
    for name in sys.argv[1:] or ["ours", "plain"]:
        if name == "plain":
            seconds = [race(plain_ppo(0), plain_win_rate)]
        else:
            seconds = [our_seconds(seed) for seed in range(3)]
        spread = f"{min(seconds):.1f} to {max(seconds):.1f}"
        print(f"{name}: {statistics.median(seconds):.1f} s ({spread})", flush=True)
