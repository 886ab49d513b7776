"""Masked PPO by self-play, on `VectorEnv` alone. One network plays both sides.

Run it with `python examples/masked_ppo.py`.
"""

import argparse

import amazons
import numpy as np
import torch
from amazons.train import advantages
from torch import Tensor, nn

SETUP = "6x6"
BOARDS, HORIZON, BATCH = 128, 12, 256
LEARNING_RATE, LAMBDA, CLIP, ENTROPY = 3e-3, 0.85, 0.2, 0.1


class Policy(nn.Module):
    def __init__(self, planes: int, channels: int = 24) -> None:
        super().__init__()
        first, second = (nn.Conv2d(inputs, channels, 3, padding=1) for inputs in (planes, channels))
        self.trunk = nn.Sequential(first, nn.ReLU(), second, nn.ReLU())
        self.logits, self.value = nn.Conv2d(channels, 1, 1), nn.Linear(channels, 1)

    def forward(self, obs: Tensor) -> tuple[Tensor, Tensor]:
        """A logit for each square, and the value for the side to act."""
        x = self.trunk(obs.contiguous(memory_format=torch.channels_last))
        return self.logits(x).flatten(1), self.value(x.mean((2, 3))).tanh().squeeze(1)


def ask(network: Policy, obs: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
    """The log-probability of each action, and the value."""
    logits, value = network(obs)
    return logits.masked_fill(~mask, -1e9).log_softmax(1), value


def learn(steps: int) -> Policy:
    envs = amazons.VectorEnv(BOARDS, SETUP, territory=True, adjudicate=True, dtype=np.float32)
    shape = envs.observation_space.shape or ()
    network = Policy(planes=shape[1])
    optimiser = torch.optim.Adam(network.parameters(), LEARNING_RATE)
    # The environment writes straight into these. The last row begins the next rollout.
    obs = torch.empty(HORIZON + 1, *shape)
    masks = torch.empty(HORIZON + 1, BOARDS, shape[2] * shape[3], dtype=torch.bool)
    envs.reset(seed=0, out=(obs[-1], masks[-1]))
    for _ in range(0, steps, BOARDS * HORIZON):
        obs[0], masks[0] = obs[-1], masks[-1]
        seen, rewards, discounts = [], [], []
        with torch.no_grad():
            for t in range(HORIZON):
                chances, value = ask(network, obs[t], masks[t])
                # Gumbel noise draws from the policy, and can never pick a masked action.
                action = (chances - torch.rand_like(chances).log().neg().log()).argmax(1, True)
                seen.append((action, chances.gather(1, action), value))
                _, reward, _, _, info = envs.step(action[:, 0], out=(obs[t + 1], masks[t + 1]))
                rewards.append(reward)
                discounts.append(info["discount"])  # -1 where the other side acts next
            _, last = network(obs[-1])

        planes, mask = obs[:-1].flatten(0, 1), masks[:-1].flatten(0, 1)
        action, old, value = map(torch.cat, zip(*seen, strict=True))
        gains = advantages(rewards, discounts, value.view(HORIZON, BOARDS), last, lam=LAMBDA)
        gain = torch.from_numpy(gains).flatten()
        scaled = ((gain - gain.mean()) / (gain.std() + 1e-8))[:, None]
        for rows in torch.randperm(len(gain)).view(-1, BATCH):
            chances, estimate = ask(network, planes[rows], mask[rows])
            ratio = (chances.gather(1, action[rows]) - old[rows]).exp()
            clipped = ratio.clamp(1 - CLIP, 1 + CLIP)
            loss = (
                -torch.min(ratio * scaled[rows], clipped * scaled[rows]).mean()
                + (estimate - (value + gain)[rows]).square().mean()
                + ENTROPY * (chances.exp() * chances).sum(1).mean()
            )
            optimiser.zero_grad()
            torch.autograd.backward(loss)
            optimiser.step()
    return network


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=500_000)
    torch.manual_seed(0)
    print(amazons.match(learn(parser.parse_args().steps), "random", setup=SETUP, seed=0))
