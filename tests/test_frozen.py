"""What no release may change. Each digest is from the first release that could give it."""

import hashlib

import amazons
import numpy as np
import pytest
from amazons import Board, VectorEnv

VARIANTS = {
    "normal": {},
    "misere": {"misere": True},
    "teams": {"teams": True},
    "misere teams": {"misere": True, "teams": True, "first": "black"},
}
SETUPS = "standard", "8x8", "6x6", "q2*q2/7/2*4/Q3Q1* w"


def digest(parts):
    seen = hashlib.sha256()
    for part in parts:
        seen.update(part.tobytes() if isinstance(part, np.ndarray) else str(part).encode())
    return seen.hexdigest()[:16]


def episodes(steps, **options):
    envs = VectorEnv(8, **options)
    envs.reset(seed=0)
    for _ in range(steps):
        obs, reward, over, _, info = envs.step(envs.sample_actions())
        keys = "action_mask", "player", "phase", "discount", "winner"
        yield from (obs, reward, over, *(info[key] for key in keys))


def games(a, b, variant):
    for setup in SETUPS:
        result = amazons.match(a, b, games=6, seed=0, setup=setup, **VARIANTS[variant])
        yield from ((game.moves, game.winner) for game in result.games)


def adjudications(variant):
    """Where each of 4,000 random games is stopped. Every earlier position was not proven."""
    for setup in SETUPS:
        start = Board(setup, **VARIANTS[variant])
        envs = VectorEnv(1000, start, adjudicate=True, record=True, autoreset_mode="NextStep")
        envs.reset(seed=0)
        for _ in range(3 * start.width * start.height):
            envs.step(envs.sample_actions())
        yield from ((game.board().fen(), game.winner, game.reason) for game in envs.take_games())


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, "7b90536846ed3e77"),
        ({"setup": "8x8", "teams": True, "misere": True, "adjudicate": True}, "2b40abcfc1d7eca9"),
        (
            {"setup": "6x6", "actions": "turn", "opponent": "random", "side": "random"},
            "7c95f8b997b454a9",
        ),
        (
            {"setup": "6x6-4", "territory": True, "shaping": 1, "adjudicate": True},
            "070a00e18bba2e11",
        ),
    ],
)
def test_the_seeded_episodes_of_amazons_v0_never_change(options, expected):
    assert digest(episodes(500, **options)) == expected


@pytest.mark.parametrize(
    ("variant", "expected"),
    [
        ("normal", "ac82ae20548bfc68"),
        ("misere", "07de0c4561aa721b"),
        ("teams", "1c7edad5da7f1da7"),
        ("misere teams", "c2da38f7ce21523e"),
    ],
)
def test_seeded_episodes_against_greedy_never_change(variant, expected):
    options = {"opponent": "greedy", "side": "random", **VARIANTS[variant]}
    assert digest(part for s in SETUPS for part in episodes(130, setup=s, **options)) == expected


@pytest.mark.parametrize(
    ("variant", "expected"),
    [
        ("normal", "7b21c125077b6555"),
        ("misere", "eca56ef15a6451fb"),
        ("teams", "50fdb07b623650b1"),
        ("misere teams", "26fa18127fc3fec1"),
    ],
)
def test_seeded_matches_of_greedy_and_random_never_change(variant, expected):
    assert (
        digest([*games("greedy", "greedy", variant), *games("greedy", "random", variant)])
        == expected
    )


@pytest.mark.parametrize(
    ("variant", "expected"),
    [
        ("normal", "d2a416d3e5508bb9"),
        ("misere", "6fa9022b13f2d00a"),
        ("teams", "4e37f4eba838ae20"),
        ("misere teams", "880f80103bcb3c44"),
    ],
)
def test_the_adjudication_rule_never_changes(variant, expected):
    assert digest(adjudications(variant)) == expected


@pytest.mark.parametrize(
    ("variant", "expected"),
    [
        ("normal", "00d34113e1bb1748"),
        ("misere", "74b4cb12f6f5af3c"),
        ("teams", "9c3184cef47092e0"),
        ("misere teams", "cbe06667609b0b45"),
    ],
)
def test_seeded_games_of_greedy_with_few_moves_never_change(variant, expected):
    played = [
        *games("greedy:moves=1", "greedy:moves=2,epsilon=0.5", variant),
        *games("greedy:moves=4", "greedy:moves=200", variant),
        *episodes(200, opponent="greedy:moves=16", side="random", **VARIANTS[variant]),
    ]
    assert digest(played) == expected
