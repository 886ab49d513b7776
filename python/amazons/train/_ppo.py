"""Masked PPO by self-play, in which one network plays both sides.

This file uses only public names, so you can copy it and change it.
"""

import copy
import itertools
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Annotated, Any, Literal, NamedTuple

import numpy as np
import torch
from safetensors.torch import load_file
from torch import Tensor, nn

import amazons
from amazons import arrays
from amazons.agents import Pool
from amazons.train import Learner, Training, advantages, trainer

Fraction = Annotated[float, 0, 1]
Weight = Annotated[float, 0, 100]

NEW_NETWORK = {"territory": "lookahead", "architecture": "resnet", "channels": 16, "blocks": 1}
# Without the lookahead planes, a resnet hardly learns.
PLAIN_NETWORK = NEW_NETWORK | {"architecture": "graph", "blocks": 2}
ROWS = 20


class Batch(NamedTuple):
    """Steps, with the network's outputs when it took them. The last three fields are scalars."""

    obs: Tensor
    mask: Tensor
    action: Tensor
    log_probability: Tensor
    value_target: Tensor
    advantage: Tensor
    clip: Tensor
    value_weight: Tensor
    entropy_weight: Tensor


def masked(logits: Tensor, mask: Tensor) -> Tensor:
    """A finite floor for illegal actions keeps 0 * log(0) a number."""
    return torch.where(mask, logits, -1e9)


def ppo_loss(model: Callable[..., Any], batch: Batch) -> dict[str, Tensor]:
    """The clipped surrogate, the value's squared error and the entropy bonus, each with its weight.

    The batch has ``obs``, ``mask``, ``action``, its ``log_probability`` when it was taken,
    ``value_target`` and the normalised ``advantage``, and the numbers ``clip``, ``value_weight``
    and ``entropy_weight``.
    """
    logits, value, *_ = model(batch.obs)
    policy = masked(logits, batch.mask).log_softmax(1)
    ratio = (policy.gather(1, batch.action[:, None])[:, 0] - batch.log_probability).exp()
    clipped = ratio.clamp(1 - batch.clip, 1 + batch.clip)
    return {
        "policy_loss": -torch.min(ratio * batch.advantage, clipped * batch.advantage).mean(),
        "value_loss": batch.value_weight * (value.flatten() - batch.value_target).square().mean(),
        # On a CPU, `exp` of the floor takes fifteen times as long as `softmax`.
        "entropy_loss": batch.entropy_weight * (policy.softmax(1) * policy).sum(1).mean(),
    }


def linear_decay(progress: float) -> float:
    return 1 - progress


@trainer
def ppo(
    setup: amazons.Board | str | Sequence[amazons.Board | str] = "6x6",
    *,
    misere: bool | None = None,
    teams: bool | None = None,
    first: amazons.Color | str | None = None,
    network: nn.Module | Callable[[], nn.Module] | str | os.PathLike[str] | None = None,
    territory: bool | Literal["lookahead"] | None = None,
    architecture: Literal["graph", "resnet"] | None = None,
    channels: Annotated[int, 1, 4096] | None = None,
    blocks: Annotated[int, 0, 256] | None = None,
    loss: Callable[[Any, Batch], Mapping[str, Tensor]] = ppo_loss,
    optimizer: Callable[[Any], torch.optim.Optimizer] | None = None,
    schedule: Callable[[float], float] = linear_decay,
    learning_rate: Fraction = 0.005,
    batch_size: Annotated[int, 2, 10**6] | None = None,
    boards: Annotated[int, 1, 10**6] | None = None,
    horizon: Annotated[int, 2, 10**4] = 9,
    epochs: Annotated[int, 1, 1000] = 1,
    gamma: Fraction = 1.0,
    lam: Fraction = 0.85,
    clip: Weight = 0.2,
    entropy: Weight = 0.15,
    value_weight: Weight = 1.0,
    shaping: Weight = 0.0,
    pool: Annotated[int, 0, 1000] = 0,
    opening_turns: Annotated[int, 0, 128] = 3,
    endings: Fraction = 0.25,
    minutes: float | None = 2.0,
    steps: int | None = None,
    seed: int = 0,
    device: str | torch.device | None = None,
    threads: int | None = None,
    out: str | os.PathLike[str] | None = None,
    resume: bool | str = False,
    config: str | os.PathLike[str] | None = None,
    keep: int | None = None,
    rate_every: int | None = None,
    rate_games: int | None = None,
    callback: Callable[[dict[str, Any], Any], object] | None = None,
    tensorboard: bool = False,
    progress: bool = True,
) -> Any:
    """Train a network by proximal policy optimisation, and return it.

    A step is one action. [The shared arguments](training.md#shared-arguments) are not listed here.

    Args:
        batch_size: Samples in each update. The default is 512 on a CPU, and 4,096 on an
            accelerator.
        boards: The number of environments. The default is as for `batch_size`.
        horizon: The rollout length: steps on each board between two rounds of learning.
        epochs: Passes over each rollout. Steps cost so little that each is best used once.
        gamma: The discount for each step.
        lam: GAE's lambda.
        clip: The clip range, epsilon.
        entropy: The weight of the entropy bonus, which decays linearly to a fifth of that. With
            much less, self-play settles on a few lines, and the network forgets the rest.
        value_weight: The weight of the value loss.
        shaping: The weight of a reward for territory, as for `Env`. With it, values are no longer
            the expected results that a search needs.
        pool: Play half the games against this many of the latest checkpoints.
    """
    arguments = dict(locals())
    new = NEW_NETWORK if territory in (None, "lookahead") else PLAIN_NETWORK
    run = Training("ppo", arguments, step="one action", new_model=new)
    learner, usual = run.learner, 512 if run.learner.device.type == "cpu" else 4096
    boards, batch_size = boards or usual, batch_size or usual

    def record(**metrics: float) -> None:
        games = 200 if run.progress < 1 else 1000
        with run.paused():
            won = win_rate(run, games)
        run.status = f"wins {won:.0%} against random"
        run.summary = f"It won {won:.1%} of {games:,} games against a random player."
        run.record(win_rate=won, **metrics)

    def add_opponent(weights: dict[str, Tensor] | None = None) -> None:
        """Half the games go to the network itself, and half to the latest `pool` others."""
        module = copy.deepcopy(learner.plain_module).eval()
        module.load_state_dict(weights or module.state_dict())
        league.add(Sampler(module, random))
        recent = min(pool, len(league) - 1)
        league.weights = [recent, *[0] * (len(league) - 1 - recent), *[1] * recent]

    with run:
        rng = np.random.default_rng([seed, run.steps])
        random = torch.Generator(learner.device).manual_seed(int(rng.integers(2**63)))
        league = Pool([Sampler(learner.predict, random)])
        for row in [row for row in run.rows if "checkpoint" in row][-pool:] if pool else []:
            add_opponent(load_file(f"{run.folder}/{row['checkpoint']}"))

        # On each setup, most boards end their games once those are decided, and some play them out.
        options: dict[str, Any] = {"territory": run.territory, "opening_turns": opening_turns}
        options |= {"shaping": shaping, "shaping_gamma": gamma, "threads": threads}
        options |= {"opponent": league, "side": "random"} if pool else {}
        groups = []
        for index, start in enumerate(run.setups[:boards]):
            whole = round(endings * (count := len(range(index, boards, len(run.setups)))))
            sizes = [(size, ends) for size, ends in [(count - whole, True), (whole, False)] if size]
            groups.append(
                [
                    Rollout(n, start, horizon, learner, rng, adjudicate=ends, **options)
                    for n, ends in sizes
                ]
            )

        if run.is_new:
            record()
        while run.progress < 1:
            # Each batch of boards steps on another thread while the network runs on the next.
            for step, rollout in itertools.product(range(horizon), itertools.chain(*groups)):
                rollout.act(step, random)
            played = [
                [*map(torch.cat, zip(*(r.finish(gamma, lam) for r in own), strict=True))]
                for own in groups
            ]

            weights = torch.tensor(
                [clip, value_weight, entropy * (1 - 0.8 * run.progress)], device=learner.device
            )
            for _ in range(epochs):
                # The setups take turns.
                shuffled = (minibatches(columns, batch_size, random) for columns in played)
                for obs, *columns, gain in filter(
                    None, itertools.chain(*itertools.zip_longest(*shuffled))
                ):
                    advantage = (gain - gain.mean()) / (gain.std() + 1e-8)
                    batch = Batch._make([obs.float(), *columns, advantage, *weights])
                    learner.step(loss, batch, run.progress)

            run.advance(boards * horizon)
            if (is_row := run.has_passed(ROWS)) or (rate_every and run.is_rating_due):
                record(**diagnostics(learner, batch))
            if is_row and pool:
                add_opponent()
    return learner.module


class Rollout:
    """Some boards, and the steps that they have taken since the last round of learning."""

    def __init__(
        self,
        count: int,
        start: amazons.Board,
        horizon: int,
        learner: Learner,
        rng: np.random.Generator,
        **options: Any,
    ) -> None:
        # For an accelerator, the planes travel as bits, through pinned memory.
        self._learner, self._size = learner, (start.height, start.width)
        self._packed = learner.device.type != "cpu" and "opponent" not in options
        self._envs = amazons.VectorEnv(count, start, packed=self._packed, **options)
        shape = horizon + 1, count, *(self._envs.single_observation_space.shape or ())
        self._obs = np.empty(shape, np.uint8)
        self._masks = np.empty((horizon + 1, count, start.height * start.width), bool)
        if learner.device.type == "cuda":
            self._obs, self._masks = (
                torch.from_numpy(a).pin_memory().numpy() for a in (self._obs, self._masks)
            )
        self._envs.reset(seed=int(rng.integers(2**63)), out=(self._obs[-1], self._masks[-1]))
        self._steps: list[tuple[Tensor, ...]] = []
        self._results: list[tuple[Any, Any]] = []

    def _look(self, step: int) -> tuple[Tensor, Tensor]:
        """The planes and masks after that many steps, on the device."""
        if step:
            _, reward, _, _, info = self._envs.recv()
            self._results.append((reward, info["discount"]))
        else:
            self._obs[0], self._masks[0] = self._obs[-1], self._masks[-1]
        device = self._learner.device
        obs, mask = (
            torch.from_numpy(a[step]).to(device, non_blocking=True)
            for a in (self._obs, self._masks)
        )
        return arrays.unpack(obs, self._size) if self._packed else obs, mask

    def act(self, step: int, random: torch.Generator) -> None:
        obs, mask = self._look(step)
        logits, value = self._learner.predict(obs)
        action, log_probability = sample(logits, mask, random)
        self._envs.send(action.cpu().numpy(), out=(self._obs[step + 1], self._masks[step + 1]))
        # A compiled module may reuse the memory of its outputs.
        self._steps.append((obs, mask, action, log_probability, value.clone()))

    def finish(self, gamma: float, lam: float) -> list[Tensor]:
        """Each step's planes, mask, action, log-probability, value target and advantage."""
        _, last_value = self._learner.predict(self._look(len(self._steps))[0])
        *columns, value = map(torch.cat, zip(*self._steps, strict=True))
        rewards, discounts = zip(*self._results, strict=True)
        values = value.view(len(self._steps), -1).cpu()
        gain = advantages(rewards, discounts, values, last_value.cpu(), gamma=gamma, lam=lam)
        advantage, self._steps, self._results = (
            torch.from_numpy(gain).flatten().to(value.device),
            [],
            [],
        )
        return [*columns, value + advantage, advantage]


def sample(logits: Tensor, mask: Tensor, random: torch.Generator) -> tuple[Tensor, Tensor]:
    """Legal actions and their log-probabilities. `torch.multinomial` can pick a masked one."""
    probabilities = masked(logits.nan_to_num(-1e8, neginf=-1e8), mask).softmax(1)
    # Sums of integers are exact on every device, so an action without weight is never drawn.
    totals = (probabilities * 2**30).long().cumsum(1)
    drawn = torch.randint(2**62, (len(totals), 1), generator=random, device=totals.device)
    action = torch.searchsorted(totals, drawn % totals[:, -1:], right=True)
    return action[:, 0], probabilities.gather(1, action)[:, 0].log()


def minibatches(
    columns: list[Tensor], size: int, random: torch.Generator
) -> Iterator[list[Tensor]]:
    order = torch.randperm(len(columns[0]), generator=random, device=columns[0].device)
    for rows in order.tensor_split(max(1, len(order) // size)):
        yield [column.index_select(0, rows) for column in columns]


def diagnostics(learner: Learner, batch: Batch) -> dict[str, float]:
    """The policy's entropy, and its KL divergence from the one that played."""
    policy = masked(learner.predict(batch.obs)[0], batch.mask).log_softmax(1)
    log_ratio = policy.gather(1, batch.action[:, None])[:, 0] - batch.log_probability
    entropy, kl = -(policy.exp() * policy).sum(1).mean(), (log_ratio.expm1() - log_ratio).mean()
    return {"entropy": entropy.item(), "kl": kl.item()}


def win_rate(run: Training, games: int) -> float:
    """That of the likeliest actions against `Random`. It moves long before the Elo does."""
    wins, options = 0, dict[str, Any](opponent="random", autoreset_mode="NextStep")
    for side in amazons.Color:
        envs = amazons.VectorEnv(
            games // 2, run.start, territory=run.territory, side=side, **options
        )
        (obs, info), playing = envs.reset(seed=run.steps), np.ones(games // 2, bool)
        # Only each board's first game counts. Later ones would favour short games.
        while playing.any():
            actions = envs.sample_actions()
            logits = (
                run.learner.predict(torch.from_numpy(obs[playing]))[0].cpu().numpy().clip(-1e30)
            )
            actions[playing] = np.where(info["action_mask"][playing], logits, -np.inf).argmax(1)
            obs, reward, terminated, _, info = envs.step(actions)
            wins += int((reward[playing] > 0).sum())
            playing &= ~terminated
    return wins / games


class Sampler(NamedTuple):
    """An opponent that samples from a network's policy."""

    network: Callable[[Tensor], Any]
    random: torch.Generator

    @torch.no_grad()
    def act(self, obs: Any, mask: Any) -> Any:
        planes, legal = (torch.from_numpy(array).to(self.random.device) for array in (obs, mask))
        return sample(self.network(planes.float())[0], legal != 0, self.random)[0].cpu().numpy()
