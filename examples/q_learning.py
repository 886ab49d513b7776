"""A search-free learner on `Run`: a Q head learns by TD(λ), and the policy follows it.

Run it with `python examples/q_learning.py`. It ends by comparing itself with `ppo`.
"""

import argparse

import amazons
import numpy as np
import torch
from amazons.train import advantages
from torch import Tensor, nn

SETUP = "6x6"
CONFIG = {"boards": 256, "horizon": 12, "lr": 3e-3, "lam": 0.85, "entropy": 0.03, "kl": 0.1}


class PolicyAndQ(nn.Module):
    def __init__(self, planes: int = 23, channels: int = 16) -> None:
        super().__init__()
        first, second = (nn.Conv2d(inputs, channels, 3, padding=1) for inputs in (planes, channels))
        self.layers = nn.Sequential(first, nn.ReLU(), second, nn.ReLU(), nn.Conv2d(channels, 3, 1))

    def forward(self, obs: Tensor) -> tuple[Tensor, Tensor]:
        """A logit and a Q value for each square. To play, the logits are enough."""
        logits, advantage, value = self.layers(obs).flatten(2).unbind(1)
        return logits, (advantage + value.mean(1, keepdim=True)).tanh()


def improved(net: PolicyAndQ, obs: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
    """The policy that maximises Q, plus entropy, minus its KL from the network's; and its value."""
    logits, q = net(obs)
    scores = (q + CONFIG["kl"] * logits) / (CONFIG["kl"] + CONFIG["entropy"])
    policy = scores.masked_fill(mask == 0, -torch.inf).softmax(1)
    return policy, (policy * q).sum(1)


def learn(run: amazons.Run, budget: int, games: int) -> None:
    boards, horizon, net = int(CONFIG["boards"]), int(CONFIG["horizon"]), PolicyAndQ()
    optimizer = torch.optim.Adam(net.parameters(), CONFIG["lr"])
    steps = run.restore(net, optimizer=optimizer)
    envs = amazons.VectorEnv(boards, SETUP, territory="lookahead", dtype=np.float32)
    obs, info = envs.reset(seed=steps)
    while steps < budget:
        seen, rewards, discounts = list[tuple[Tensor, ...]](), [], []
        with torch.no_grad():
            for _ in range(horizon + 1):
                planes, mask = torch.from_numpy(obs), torch.from_numpy(info["action_mask"])
                policy, value = improved(net, planes, mask)
                if len(seen) < horizon:
                    action = (policy / torch.empty_like(policy).exponential_()).argmax(1, True)
                    seen.append((planes, mask, policy, action, value))
                    obs, reward, _, _, info = envs.step(action[:, 0])
                    rewards.append(reward)
                    discounts.append(info["discount"])
        planes, mask, policy, action, values = map(torch.cat, zip(*seen, strict=True))
        gain = advantages(rewards, discounts, values.view(horizon, -1), value, lam=CONFIG["lam"])
        returns = values + torch.from_numpy(gain).flatten()
        for rows in torch.randperm(len(returns)).view(-1, boards):
            logits, q = net(planes[rows])
            log_policy = logits.masked_fill(mask[rows] == 0, -1e9).log_softmax(1)
            policy_loss = -(policy[rows] * log_policy).sum(1).mean()
            q_loss = (q.gather(1, action[rows])[:, 0] - returns[rows]).square().mean()
            optimizer.zero_grad()
            torch.autograd.backward(policy_loss + q_loss)
            optimizer.step()
        before, steps = steps, steps + boards * horizon
        run.log(steps, policy_loss=policy_loss, q_loss=q_loss)
        if 4 * before // budget < 4 * steps // budget:
            run.rate(steps, net, games)
            run.save(steps, net, optimizer=optimizer)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=1_000_000)
    parser.add_argument("--games", type=int, default=200, help="for each rating")
    args = parser.parse_args()
    torch.manual_seed(0)
    with amazons.Run("runs/q", setup=SETUP, config=CONFIG, resume="auto") as run:
        learn(run, args.steps, args.games)
    amazons.train.ppo(SETUP, steps=args.steps, rate_games=args.games, out="runs/ppo", resume="auto")
    print(amazons.compare({"q": "runs/q", "ppo": "runs/ppo"}))
    print(amazons.match("runs/q", "random", setup=SETUP, seed=0))
