"""What the pictures show, read back from their SVG, HTML and pixels."""

import base64
import re
from xml.etree import ElementTree

import amazons
import gymnasium
import numpy as np
import pytest
from amazons import Board, Game
from amazons._pictures import palette

SVG = "{http://www.w3.org/2000/svg}"
HOSTILE = '<script>alert("&")</script>'


def square_at(board, x, y):
    """In a picture with coordinates, which is no wider than its board needs."""
    return f"{chr(ord('a') + int(x - 24) // 48)}{board.height - int(y - 24) // 48}"


def painted(board, color, **options):
    """The squares in which a figure of this colour begins."""
    paths = ElementTree.fromstring(board.svg(**options)).iterfind(f'{SVG}path[@fill="{color}"]')
    starts = re.findall(r"M([\d.]+) ([\d.]+)", " ".join(path.get("d") for path in paths))
    return {square_at(board, float(x), float(y)) for x, y in starts}


def written(board, **options):
    """The texts on each square."""
    found = {}
    for text in ElementTree.fromstring(board.svg(coordinates=True, **options)).iter(f"{SVG}text"):
        x, y = int(text.get("x")), int(text.get("y"))
        if x > 24 and y < 24 + 48 * board.height:
            found.setdefault(square_at(board, x, y), []).append(text.text)
    return found


def words(markup):
    """The text of some markup, which must be well formed."""
    closed = re.sub(r"(<img [^>]*)>", r"\1/>", markup)
    return list(ElementTree.fromstring(closed).itertext())


def test_the_last_arrow_stands_out_unless_that_is_turned_off():
    board = Game(moves=["d1-d7/g7", "a7-b8/c8"]).board()
    assert painted(board, palette.ARROW) == {"g7"}
    assert {"a7", "b8", "c8"} >= painted(board, palette.LAST_MOVE) >= {"c8"}
    assert painted(board, palette.ARROW, last_move=False) == {"g7", "c8"}
    assert not painted(board, palette.LAST_MOVE, last_move=False)


def test_the_lit_squares_are_those_of_the_legal_moves():
    board = amazons.play("random", "random", teams=True, seed=0).board(20)
    moves = list(board.legal_moves)
    origin, destination = moves[-1].origin, moves[-1].destination
    onward = [move for move in moves if move.origin == origin]
    shots = {move.arrow for move in onward if move.destination == destination}
    assert painted(board, palette.MOVABLE, targets=True) == {move.origin for move in moves}
    lit = painted(board, palette.TARGET, targets=origin)
    assert lit == {origin, *(move.destination for move in onward)}
    assert painted(board, palette.TARGET, targets=f"{origin}-{destination}") >= shots


def test_a_territory_mark_makes_way_for_the_number_of_a_suggestion():
    def marks(moves):
        picture = ElementTree.fromstring(Board("Q2*q1 w").svg(territory=True, moves=moves))
        path = picture.find(f'{SVG}path[@fill="{palette.BODY[0]}"]').get("d")
        return [float(y) for y in re.findall(r"M[\d.]+ ([\d.]+)", path)]

    middle = marks(["a1-b1/a1"])
    assert marks(["a1-b1/a1", "a1-b1/c1"]) == [y - 19 for y in middle] != []


def test_territory_is_shaded_for_the_nearer_side_and_totalled():
    board = Board("Q1*4/2*4/2*3q w")
    assert painted(board, palette.TINT[0], territory=True) == {"a1", "a2", "b1", "b2", "b3"}
    assert len(painted(board, palette.TINT[1], territory=True)) == 11
    assert "Territory: White 5, Black 11" in words(board.svg(territory=True))


def test_a_region_shows_its_moves_and_a_defective_one_its_squares_too():
    board = Board("1*1*q2/*Q*****/*******/Q1q*1*1 w")
    counts = sorted(written(board, regions=True).values())
    assert counts == [["1", "of 2"], ["1", "shared"], ["2", "moves"]]


@pytest.mark.parametrize("shape", [(2, 4), (8,)])
def test_a_heat_map_is_laid_out_as_the_actions_are(shape):
    heat = np.array([0, 0.25, np.nan, -np.inf, 0, 0, 1e-9, -0.5]).reshape(shape)
    board = Board("Q3/3q w")
    assert written(board, heat=heat) == {"b2": ["0.25"], "d1": ["-0.50"]}
    assert painted(board, palette.POSITIVE, heat=heat) == {"b2"}
    assert painted(board, palette.NEGATIVE, heat=heat) == {"d1"}


def test_a_heat_map_takes_integers_masks_and_tensors():
    import torch

    board = Board("Q3/3q w")
    masked = np.ma.masked_less(np.arange(8), 7)
    assert written(board, heat=masked) == {"d1": ["7"]}
    assert written(board, heat=torch.eye(8, requires_grad=True)[1]) == {"b2": ["1"]}
    assert written(board, heat=np.zeros(8)) == {}


def test_team_seats_are_numbered():
    numbers = written(Board(teams=True))
    assert {square for square in numbers if numbers[square] == ["2"]} == {"g1", "j4", "g10", "j7"}
    assert len(numbers) == 8
    assert written(Board()) == {}


def test_a_standard_picture_stays_under_20_kb_with_everything_on():
    game = amazons.play("random", "random", teams=True, seed=0)
    heat = np.random.default_rng(0).normal(size=100)
    for turn in range(len(game.moves)):
        options = {"targets": True, "territory": True, "regions": True, "heat": heat}
        board = game.board(turn)
        moves = list(board.legal_moves)[:3]
        assert len(board.svg(**options, moves=moves).encode()) < 20_000


@pytest.mark.parametrize("fen", ["Q w", "Q14q w", "Q/1/1/1/q b", "/".join(["Qq14"] * 8) + " w"])
def test_boards_of_every_shape_are_drawn(fen):
    board = Board(fen)
    picture = ElementTree.fromstring(board.svg(size=200, targets=True, territory=True))
    assert picture.get("width") == "200"
    assert str(board).splitlines()[-1] in picture.itertext()


@pytest.mark.parametrize(
    ("options", "error", "reason"),
    [
        ({"size": 0}, ValueError, "size must be at least 1"),
        ({"territory": "yes"}, TypeError, "territory must be True or False"),
        ({"heat": np.zeros((6, 6))}, ValueError, r"shape \(10, 10\) or \(100,\), not \(6, 6\)"),
        ({"heat": ["x"] * 100}, TypeError, "heat must be an array of numbers"),
        ({"targets": "e5"}, amazons.IllegalMoveError, "there is no amazon on e5"),
        ({"targets": "d1-d10"}, amazons.IllegalMoveError, "the amazon on d10 blocks"),
        ({"targets": "p1"}, amazons.IllegalMoveError, "p1 is off the"),
        ({"targets": "d1-d7/g7"}, ValueError, "targets must be part of a move"),
        ({"targets": 3}, TypeError, "targets must be"),
        ({"moves": "d1-d7/g7"}, TypeError, "moves must be a list"),
        ({"moves": ["d1-e3/e4"]}, amazons.IllegalMoveError, "share no row"),
    ],
)
def test_bad_options_are_refused_with_the_reason(options, error, reason):
    with pytest.raises(error, match=reason):
        Board().svg(**options)


def test_a_game_shows_its_end_and_keeps_its_headers_as_text():
    game = Game("6x6", ["b1-b4/d4"], headers={"white": HOSTILE, HOSTILE: "a comment"})
    markup = game._repr_html_()
    assert {f"{HOSTILE} against Black", HOSTILE, " 1. b1-b4/d4"} <= set(words(markup))
    picture = base64.b64decode(re.search(r'base64,([^"]+)', markup)[1]).decode()
    assert game.board().fen() in picture


def test_an_analysis_lists_its_lines():
    analysis = amazons.analyse(Board("6x6"), nodes=2000, lines=3)
    assert {str(line.moves[0]) for line in analysis.lines} <= set(words(analysis._repr_html_()))


def test_results_show_their_figures_and_keep_names_as_text():
    agents = {HOSTILE: "greedy", "other": "random"}
    table = amazons.tournament(agents, games=4, setup="6x6", seed=0, progress=False)
    match = table.matches[0]
    assert {HOSTILE, f"{table.ratings['other']:+.0f}"} <= set(words(table._repr_html_()))
    assert f"{HOSTILE} against other: {match.wins}-{match.losses}" in words(match._repr_html_())


def cells(frame, board, dx=24, dy=24):
    """The colour at one point of each square, in the order of the actions."""
    points = frame[8 + dy :: 48, 8 + dx :: 48][: board.height, : board.width]
    return np.array([f"#{bytes(rgb).hex()}" for rgb in points.reshape(-1, 3)])


@pytest.mark.parametrize("setup", ["6x6", "Q3q/5/q3Q w"])
def test_every_frame_agrees_with_the_observation(setup):
    env = amazons.Env(setup, render_mode="rgb_array")
    (obs, info), over = env.reset(seed=0), False
    env.action_space.seed(0)
    while not over:
        frame, planes = env.render(), obs.reshape(len(obs), -1)
        assert frame.dtype == np.uint8
        rim = cells(frame, env.board, dx=9)
        assert np.array_equal(rim == palette.BODY[info["player"]], planes[0])
        assert np.array_equal(rim == palette.BODY[1 - info["player"]], planes[1])
        assert np.array_equal(rim == palette.ARROW, planes[2])
        if info["phase"]:
            red, green, _ = frame[32::48, 32::48][: obs.shape[1], : obs.shape[2]].T.astype(int)
            lit = (red < 60) & (green > 100)
            assert np.array_equal(lit.T, obs[6])
        obs, _, over, _, info = env.step(env.action_space.sample(info["action_mask"]))


def test_a_frame_tells_team_seats_apart_by_shape():
    env = amazons.Env("QT2/qt2 w", render_mode="rgb_array")
    env.reset(seed=0)
    corners = cells(env.render(), env.board, dx=9, dy=10)
    assert [corner in palette.BODY for corner in corners] == [False, True, False, False] * 2


def test_a_batch_renders_each_board_as_one_environment_would():
    envs = amazons.VectorEnv(2, "6x6", render_mode="rgb_array")
    env = amazons.Env("6x6", render_mode="rgb_array")
    envs.reset(seed=0)
    env.reset(seed=0)
    envs.step([31, 34])
    env.step(34)
    first, second = envs.render()
    assert np.array_equal(second, env.render())
    assert not np.array_equal(first, second)


def frames_in(folder):
    import imageio_ffmpeg

    (video,) = folder.glob("*.mp4")
    return imageio_ffmpeg.count_frames_and_secs(video)[0]


def test_gymnasium_records_a_video_of_a_game(tmp_path):
    env = gymnasium.make("Amazons-v0", setup="Q2/3/2q w", render_mode="rgb_array")
    with gymnasium.wrappers.RecordVideo(env, str(tmp_path / "videos")) as env:
        (_, info), over, steps = env.reset(seed=0), False, 0
        while not over:
            _, _, over, _, info = env.step(env.action_space.sample(info["action_mask"]))
            steps += 1
    assert frames_in(tmp_path / "videos") == pytest.approx(steps + 1, abs=1)


def test_gymnasium_records_a_video_of_a_batch(tmp_path):
    envs = gymnasium.make_vec("Amazons-v0", 4, setup="6x6", render_mode="rgb_array")
    recorded = gymnasium.wrappers.vector.RecordVideo(envs, str(tmp_path / "videos"))
    recorded.reset(seed=0)
    for _ in range(6):
        recorded.step(envs.sample_actions())
    recorded.close()
    assert frames_in(tmp_path / "videos") == pytest.approx(7, abs=1)
