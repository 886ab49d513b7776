import threading

import pytest
from amazons import Board, Clock, Color, VectorEnv, match
from amazons._games.referee import Referee
from amazons._games.schedule import play_all
from amazons.agents import RESIGN, Neural, Random
from amazons.agents._protocol import ForfeitError


def first(board):
    return next(iter(board.legal_moves))


def flat(obs):
    return obs[:, 3].reshape(len(obs), -1), obs[:, 0, 0, 0]


def games(a, b="random", games=6, **options):
    played = match(a, b, games=games, setup="6x6", seed=0, **options).games
    return [(game.moves, game.winner, game.reason, game.headers.get("fault")) for game in played]


def step(opponent):
    envs = VectorEnv(3, "6x6", opponent=opponent, actions="turn")
    envs.reset(seed=0)
    return envs.step(envs.sample_actions())


class Many:
    def __init__(self, choose=first):
        self.choose, self.sizes = choose, []

    def select(self, board, clock=None):
        return self.choose(board)

    def select_many(self, boards):
        self.sizes.append(len(boards))
        return [self.choose(board) for board in boards]


class Counted:
    """Counts the players that are open."""

    def __init__(self):
        self.open, self.most = [], 0

    def select(self, board, clock=None):
        return first(board)

    def for_game(self, seed):
        self.open.append(player := Random(seed=seed))
        self.most = max(self.most, len(self.open))
        player.close = lambda: self.open.remove(player)
        return player


def scribble(board):
    board.push(move := first(board))
    return move


def forfeit(board):
    raise ForfeitError("out of order", "time")


@pytest.mark.parametrize(
    "choose", [scribble, forfeit, lambda board: RESIGN, lambda board: "a1-a2/a3"]
)
def test_a_batched_choice_is_refereed_like_any_other(choose):
    agent = Many(choose)
    assert games(agent) == games(choose)
    assert agent.sizes[0] == 6


def test_a_long_match_keeps_the_batch_full_and_closes_every_player():
    agent, other = Many(), Counted()
    assert games(agent, other, 300) == games(first, games=300)
    assert (max(agent.sizes), other.most, other.open) == (128, 128, [])


def test_an_opponent_answers_for_all_its_boards_in_one_call():
    agent = Many(scribble)
    assert (step(agent)[0] == step(first)[0]).all()
    assert agent.sizes == [3]
    assert step(Many(lambda board: RESIGN))[1].tolist() == [1, 1, 1]
    with pytest.raises(RuntimeError, match="the opponent Many raised ForfeitError"):
        step(Many(forfeit))


@pytest.mark.parametrize(
    ("answer", "error", "reason"),
    [
        (lambda boards: [RESIGN], ValueError, "Many chose 1 moves, not 3"),
        (lambda boards: None, TypeError, "the choices of Many"),
        (lambda boards: "abc", TypeError, "the choices of Many"),
        (lambda boards: [None] * 3, TypeError, "Many"),
    ],
)
def test_a_malformed_batch_is_explained(answer, error, reason):
    agent, other = Many(), Counted()
    agent.select_many = answer
    with pytest.raises(error, match=reason):
        games(agent, other, 3)
    assert other.open == []
    with pytest.raises((error, RuntimeError), match=reason):
        step(agent)


def test_offers_are_heard_before_a_batch():
    keen, willing = Many(), Many()
    keen.offer, willing.accept = lambda board: Color.WHITE, lambda board, winner: True
    assert {game[1:3] for game in games(keen, willing)} == {(Color.WHITE, "agreement")}
    assert (keen.sizes, willing.sizes) == ([], [3])


@pytest.mark.parametrize("base", [Neural, Many])
def test_an_overridden_select_is_not_skipped_by_an_inherited_select_many(base):
    class Quitter(base):
        def select(self, board, clock=None):
            return RESIGN

    class Heir(Quitter):
        pass

    patched = base(flat)
    patched.select = lambda board, clock=None: RESIGN
    for agent in Quitter(flat), Heir(flat), patched:
        assert {reason for _, _, reason, _ in games(agent)} == {"resignation"}
        assert step(agent)[1].tolist() == [1, 1, 1]


def test_the_players_that_for_game_makes_are_the_ones_asked():
    class Seeded(Random):
        def select_many(self, boards):
            return [self.select(board) for board in boards]

    assert games(Seeded()) == games("random")
    shared = Many()
    shared.for_game = lambda seed: shared
    games(shared)
    assert shared.sizes[0] == 6


def test_games_go_one_at_a_time_with_a_clock_or_an_agent_that_cannot_be_in_many():
    agent, costly, seen = Many(), Counted(), []
    costly.close = lambda: None
    games(agent, clock=Clock(600))
    games(agent, costly)
    games(agent, lambda board: seen.append(len(board.moves)) or first(board), 2)
    assert (agent.sizes, costly.most) == ([], 1)
    assert seen == sorted(seen, key=lambda turn: (1 - turn % 2, turn))


def test_a_network_chooses_for_many_boards_as_for_each():
    agent, boards = Neural(flat, simulations=4), [Board("6x6"), Board("6x6", first="black")]
    assert agent.select_many(boards * 600) == [agent.select(board) for board in boards] * 600
    assert agent.select_many([]) == []
    with pytest.raises(ValueError, match="of one kind"):
        agent.select_many([Board("6x6"), Board()])


@pytest.mark.parametrize(("agent", "workers"), [(Many(), 1), (Random(), 1), (Random(), 3)])
def test_closing_the_scheduler_stops_the_open_games(agent, workers):
    other, before = Counted(), threading.active_count()

    def begin(number):
        return Referee(agent, other, Board("6x6"), None, number)

    ended = play_all(begin, range(10**9), [agent, other], False, workers)
    assert next(ended)[1].reason == "no moves"
    ended.close()
    assert (other.open, threading.active_count()) == ([], before)


@pytest.mark.parametrize("allowed", [0, 1])
def test_a_worker_that_cannot_start_is_an_error(allowed, monkeypatch):
    games("random")  # The first progress bar starts a thread of its own.
    start, started = threading.Thread.start, []

    def start_a_few(thread):
        if len(started) == allowed:
            raise RuntimeError("can't start new thread")
        started.append(thread)
        start(thread)

    monkeypatch.setattr(threading.Thread, "start", start_a_few)
    with pytest.raises(RuntimeError, match="can't start new thread"):
        games("random", games=10**6, workers=3)
    assert not any(thread.is_alive() for thread in started)
