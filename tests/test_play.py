import io
import pickle

import amazons
import pytest
from amazons import Board, Clock, Color, Game, play
from amazons.agents import RESIGN, Random
from amazons.cli import main
from helpers import FakeTime


class Scripted:
    """Plays its first legal move, and notes what it was shown."""

    def __init__(self, offers=None, accepts=False, now=None, thinks=0):
        self.offers, self.accepts, self.now, self.thinks = offers, accepts, now, thinks
        self.seats, self.times = [], []

    def select(self, board, clock=None):
        self.seats.append(board.seat)
        if clock:
            self.times.append(clock.remaining(board.turn))
            self.now.seconds += self.thinks
        move = next(iter(board.legal_moves))
        board.push(move)
        return move

    def offer(self, board):
        return self.offers

    def accept(self, board, winner):
        return self.accepts


def test_a_seed_decides_the_game():
    agent = Random()
    game = play(agent, agent, "6x6", seed=1)
    assert game == play("random", "random", "6x6", seed=1) != play(agent, agent, "6x6", seed=2)
    assert (game.reason, game.winner) == ("no moves", game.board(len(game.moves)).winner)
    assert (game.start, game.headers) == (Board("6x6"), {"white": "random", "black": "random"})
    assert pickle.loads(pickle.dumps(game)) == game


def test_random_games_last_about_69_turns():
    turns = [len(play("random", "random", seed=seed).moves) for seed in range(200)]
    assert 67 < sum(turns) / len(turns) < 71


def test_resigning_and_illegal_moves_lose():
    game = play("random", lambda board: RESIGN)
    assert (game.winner, game.reason, len(game.moves)) == (Color.WHITE, "resignation", 1)
    game = play(lambda board: "a1-a2/a3", "random")
    assert (game.winner, game.reason) == (Color.BLACK, "illegal move")
    assert "no amazon on a1" in game.headers["fault"]
    with pytest.raises(TypeError, match="a Move or RESIGN"):
        play(lambda board: None, "random")


def test_an_offer_ends_the_game_only_if_every_opposing_seat_accepts():
    keen, willing = Scripted(offers=Color.WHITE), Scripted(accepts=True)
    game = play(keen, willing, "6x6")
    assert (game.winner, game.reason, game.moves) == (Color.WHITE, "agreement", ())
    assert play(keen, Scripted(), "6x6").reason == "no moves"
    assert play(keen, "random", "6x6").reason == "no moves"
    assert play(keen, (willing, Scripted()), "6x6", teams=True).reason == "no moves"


def test_partners_take_their_own_turns_and_share_a_clock():
    now = FakeTime()
    agents = [Scripted(now=now, thinks=thinks) for thinks in (3, 1, 4, 1)]
    game = play(agents[::2], agents[1::2], teams=True, clock=Clock(10, increment=1, now=now))
    assert [set(agent.seats) for agent in agents] == [{0}, {1}, {2}, {3}]
    assert (agents[0].times, agents[2].times) == ([10, 5], [8, 3])
    assert (game.winner, game.reason, game.times) == (Color.BLACK, "time", (8, 10, 5, 10, 3, 10))


@pytest.mark.parametrize(
    ("call", "reason"),
    [
        (lambda: Clock(-1), "positive"),
        (lambda: Clock(1, increment=-1), "increment"),
        (lambda: play(("random", "random"), "random"), "with teams a pair"),
        (lambda: play("random:depth=2", "random"), "no option 'depth'"),
        (lambda: play("random", "random", "Qq w"), "already over"),
        (lambda: Game("Q1q w", ["a1-b1/a1"], winner="black"), "White won on the board"),
        (lambda: Game(reason="time"), "needs a winner"),
        (lambda: Game(winner="white", reason="no moves"), "the game goes on"),
        (lambda: Game(moves=["d1-d7/g7"], times=[1, 2]), "2 clock times for 1 moves"),
        (lambda: Random().select(Board("Qq w")), "the game is over"),
    ],
)
def test_bad_input_is_explained(call, reason):
    with pytest.raises(ValueError, match=reason):
        call()


def test_a_person_gets_reasons_and_can_undo_and_resign(monkeypatch, capsys):
    typed = ["undo", "b1-b6/a6", "nonsense", "moves", "b1-b2/b3", "undo", "e1-e2/e3", "resign"]
    monkeypatch.setattr("sys.stdin", io.StringIO("\n".join(typed)))
    assert main(["play", "--setup", "6x6", "--black", "random", "--clock", "300"]) == 0
    said = capsys.readouterr().out
    for words in [
        "no move to take back",
        "the amazon on b6 blocks the amazon",
        "is not a move",
        "b1 can go to",
        "1. White plays b1-b2/b3",
        "1. White plays e1-e2/e3",
        "Black 5:00",
        "Black wins (resignation)",
    ]:
        assert words in said


def test_the_command_line_reports_an_error_in_one_line(capsys):
    assert main(["play", "--setup", "7x7"]) == 1
    assert "neither a preset" in capsys.readouterr().err
    assert issubclass(amazons.InvalidPositionError, ValueError)
