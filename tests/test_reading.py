"""Each notation is written here from a random game, by code of its own."""

import csv
import gzip
import io
import json
import re
import zipfile

import amazons
import pytest
from amazons import Board, Color, Game, Move, NotationError, play, read

STANDARD = play("random", "random", seed=0)
OTHER = play("random", "random", seed=1)
EIGHT = play("random", "random", "8x8", first="black", seed=0)
SPELLINGS = [
    "{0}-{1}/{2}",
    "{0}-{1}({2})",
    "{0}{1}({2})",
    "{0}-{1}-{2}",
    "{0} {1} {2}",
    "{0}-{1} x {2}",
    "{0}\N{EN DASH}{1},{2}",
    "{0}{1}{2}",
    "{0}{1},{1}{2}",
    "{0}{1}p{2}",
    "{0}{1} P@{2}",
]


def squares(move):
    return move.origin, move.destination, move.arrow


def places(move, size=10):
    """Columns and rows from the top left."""
    return [(ord(square[0]) - ord("a"), size - int(square[1:])) for square in squares(move)]


def points(move):
    return "".join(chr(ord("a") + number) for place in places(move) for number in place)


def actions(game, size=10):
    return [row * size + column for move in game.moves for column, row in places(move, size)]


def listed(game, separator=" ", turns=None):
    return separator.join(map(str, game.moves[:turns]))


def gist(games):
    return [(game.start, game.moves, game.winner) for game in games]


def unfinished(game, turns):
    return Game(game.start, game.moves[:turns])


def nodes(game, letters, spell=points, turns=None):
    return "".join(f";{letters[i % 2]}[{spell(m)}]" for i, m in enumerate(game.moves[:turns]))


def contest(game, result):
    spelt = [SPELLINGS[2].format(*squares(move)).upper() for move in game.moves]
    pairs = [f"{i // 2 + 1}  {'  '.join(spelt[i : i + 2])}" for i in range(0, len(spelt), 2)]
    return "\n".join([f"#[AM][甲队][乙队][{result}][2026/1/2 北京][决赛]; 备注", *pairs, ""])


def botzone_lines(game):
    return [" ".join(str(n) for place in places(m, 8) for n in place) for m in game.moves]


def botzone_log(game, *more):
    keys, log = ["x0", "y0", "x1", "y1", "x2", "y2"], []
    for turn, line in enumerate(botzone_lines(game)):
        response = dict(zip(keys, map(int, line.split()), strict=True))
        log += [{"output": {"command": "request"}}, {str(turn % 2): {"response": response}}]
    return json.dumps({"log": [*log, *more]}, indent=1)


def kaggle(game, **more):
    steps = [[{"info": {"actionApplied": a}}, {"info": {}}] for a in [None, *actions(game)]]
    info = {"actionHistory": ["1", "2"], "TeamNames": ["one", "two"]}
    return json.dumps({"name": "open_spiel_amazons", "steps": steps, "info": info, **more})


def playthrough(ids):
    return "game: amazons\n\nGameType.dynamics = 1\n" + "".join(f"# A\naction: {a}\n" for a in ids)


def katago(game, result="", end=""):
    size, sides = game.start.width, dict(zip("BW", ["Qq", "qQ"][game.start.turn], strict=True))

    def point(square):
        return square[0] + chr(ord("a") + size - int(square[1:]))

    placed = "".join(
        f"A{letter}"
        + "".join(f"[{point(at)}]" for at, piece in game.start._history.letters() if piece == own)
        for letter, own in sides.items()
    )
    turns = (
        f";{'BW'[i % 2]}[{point(square)}]C[v={i}]"
        for i, move in enumerate(game.moves)
        for square in squares(move)
    )
    root = f"(;FF[4]GM[1]SZ[{size}]PB[first]PW[second]KM[0]{result}{placed}"
    return f"{root}{''.join(turns)}{end})"


def invader(game, red="A4, D1, G1, J4", blue="A7, D10, G10, J7", arrows="", size=(10, 10)):
    moves = [f"  {n}. {{}} - {{}} ({{}})".format(*squares(m)) for n, m in enumerate(game.moves, 1)]
    blocks = {
        "GAME-INFO": ["Players:", "  Red  - Computer (~3s)", "Red Amazons:", "  A4 D1 G1 J4 "],
        "BOARD-SETUP": [
            *(f"RED-AMAZONS={red}", f"BLUE-AMAZONS={blue}", f"ARROWS={arrows}"),
            *(f"COLUMNS={size[0]}", f"ROWS={size[1]}"),
        ],
        "MOVE-HISTORY": [
            "Red/Blue",
            *("\t".join(moves[i : i + 2]).upper() for i in range(0, len(moves), 2)),
        ],
    }
    return "\n\n".join(
        "\n".join([f"<{name}-START>", "", *lines, f"<{name}-END>"])
        for name, lines in blocks.items()
    )


SAMPLES = {
    "katago": (EIGHT, katago(EIGHT, end=f";{'BW'[len(EIGHT.moves) % 2]}[]")),
    "invader": (STANDARD, invader(STANDARD)),
    "list": (STANDARD, listed(STANDARD, "\n")),
    "pairs": (
        STANDARD,
        " ".join(f"{i // 2 + 1}." * (i % 2 == 0) + f"{m};" for i, m in enumerate(STANDARD.moves)),
    ),
    "tagged": (
        STANDARD,
        "\n".join(f"{i + 1}. [{'BW'[i % 2]}] {m}" for i, m in enumerate(STANDARD.moves)),
    ),
    "log": (
        STANDARD,
        "\n".join(f"Turn {i + 1}: P{i % 2 + 1} {m}" for i, m in enumerate(STANDARD.moves)),
    ),
    "specification": (STANDARD, f"(;FF[4]GM[18]{nodes(STANDARD, 'BW')})"),
    "playstrategy": (STANDARD, f"(;FF[4]GM[18]\n{nodes(STANDARD, 'WB')}\n)"),
    "little golem": (STANDARD, f"(;EV[null]{nodes(STANDARD, 'WB', str)})"),
    "bare nodes": (STANDARD, nodes(STANDARD, "WB").replace(";", "\n;")),
    "contest": (STANDARD, contest(STANDARD, "先/后手胜")),
    "botzone": (EIGHT, "\n".join(["7", "-1 -1 -1 -1 -1 -1", *botzone_lines(EIGHT)])),
    "botzone log": (EIGHT, botzone_log(EIGHT)),
    "actions": (STANDARD, json.dumps(actions(STANDARD))),
    "loose actions": (Game("standard", ["d1-d7/g7"]), json.dumps([93.0, "33", "36"])),
    "kaggle": (STANDARD, kaggle(STANDARD)),
    "playthrough": (STANDARD, playthrough(actions(STANDARD))),
}
PROGRAM_OUTPUT = {"botzone log", "actions", "loose actions", "kaggle", "playthrough"}


def full_width(text):
    return re.sub(r"[(),;]", lambda mark: chr(ord(mark[0]) + 0xFEE0), text)


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_every_spelling_of_a_move_is_read_alone_and_in_lists(spelling):
    spelt = [spelling.format(*squares(move)) for move in STANDARD.moves]
    assert tuple(Move.parse(text.upper()) for text in spelt) == STANDARD.moves
    for separator in (" ", "\n", "; "):
        assert gist(read(text=separator.join(spelt))) == gist([STANDARD])


guessing = pytest.mark.filterwarnings("ignore:.* was guessed")


@guessing
@pytest.mark.parametrize("name", SAMPLES)
def test_every_notation_is_read_however_it_was_saved(name):
    game, text = SAMPLES[name]
    texts = [text, f"\n\n{text}\n\n", f"Club evening, 2 May\n{text}"]
    texts += [text.replace("\n", end) for end in ("\r\n", "\r", "\n\n", " \t\n")]
    if name not in PROGRAM_OUTPUT:
        texts += [text.upper(), text.lower(), full_width(text), text.replace(" ", "\xa0")]
        texts.append(text.replace("-", "\N{EN DASH}"))
    for variant in texts:
        assert gist(read(text=variant)) == gist([game]), variant
    for encoding in ("utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "gbk"):
        assert read(io.BytesIO(text.encode(encoding))) == read(text=text)
    if name != "bare nodes":
        assert gist(read(text=f"{text}\n\n{text}")) == gist([game, game])


@pytest.mark.parametrize(
    ("name", "encoding"),
    [("Müller", "cp1252"), ("王小明", "gbk"), ("Константин", "utf-16-be"), ("Zoë", "utf-32")],
)
@guessing
def test_a_name_survives_its_encoding(name, encoding):
    (game,) = read(io.BytesIO(f"(;GM[18]PB[{name}];B[djddgd])".encode(encoding)))
    assert game.headers == {"white": name}


def test_a_name_far_into_a_file_is_not_garbled_in_silence():
    text = f"{listed(STANDARD)}\n\n" * 400 + f'[White "王小明"]\n{listed(OTHER)}'
    assert read(io.BytesIO(text.encode()))[-1].headers == {"white": "王小明"}
    with pytest.warns(UserWarning, match="was guessed"):
        read(io.BytesIO(text.encode("gbk")))


@pytest.mark.parametrize(
    ("name", "stated", "saved", "given"),
    [
        ("谢", "GBK", "gbk", None),  # These bytes are valid UTF-8 too.
        ("赵·钱", "gb2312", "gbk", None),
        ("Иван", "KOI8-R", "koi8-r", None),
        ("Иван", "ISO-8859-1", "koi8-r", "koi8-r"),
        ("Müller", "ISO-8859-1", "utf-8-sig", None),
        ("Müller", "ISO-8859-1", "utf-16", None),
        ("Müller", "UTF-8", "cp1252", None),
        ("Müller", "UTF-16", "utf-8", None),
        ("Müller", "nonsense", "utf-8", None),
    ],
)
@guessing
def test_a_stated_encoding_wins_unless_it_cannot_be_true(name, stated, saved, given):
    content = f"(;GM[18]CA[{stated}]PB[{name}];B[djddgd])".encode(saved)
    assert read(io.BytesIO(content), encoding=given)[0].headers == {"white": name}


@pytest.mark.parametrize("name", ["杨", "吴", "王", "李明", "Müller", "Zoë"])
def test_a_guessed_encoding_is_named_and_can_be_overruled(name):
    encoding = "cp1252" if name[0].isascii() else "gbk"
    content = f'[White "{name}"]\n1. d1-d7/g7'.encode(encoding)
    with pytest.warns(UserWarning, match=r"(GBK|Windows-1252) was guessed: .* give encoding="):
        read(io.BytesIO(content))
    assert read(io.BytesIO(content), encoding=encoding)[0].headers == {"white": name}


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize("form", ["squares", "texts", "ids"])
def test_a_json_list_of_moves_is_one_game(form, indent):
    def listing(game):
        ids = actions(game)
        return {
            "squares": [list(squares(move)) for move in game.moves],
            "texts": [str(move) for move in game.moves],
            "ids": [ids[first : first + 3] for first in range(0, len(ids), 3)],
        }[form]

    assert gist(read(text=json.dumps(listing(STANDARD), indent=indent))) == gist([STANDARD])
    both = json.dumps([listing(STANDARD), listing(OTHER)], indent=indent)
    assert gist(read(text=both)) == gist([STANDARD, OTHER])


def test_a_bad_triple_is_named():
    with pytest.raises(NotationError, match=r'move 2: "a7 b8 x" is not a move'):
        read(text='[["d1", "d7", "g7"], ["a7", "b8", "x"]]')


@pytest.mark.parametrize("encoding", [None, "ascii", "nonsense"])
def test_bytes_that_are_not_text_are_refused(encoding):
    with pytest.raises(NotationError, match=r"cannot be decoded .* give encoding="):
        read(io.BytesIO(bytes(range(256))), encoding=encoding)


@pytest.mark.parametrize(
    ("text", "winner", "reason"),
    [
        (
            f"(;GM[18]PB[low]PW[high]RE[B+R]{nodes(STANDARD, 'BW', turns=5)})",
            "white",
            "resignation",
        ),
        (f"(;GM[18]PW[low]PB[high]RE[0-1]{nodes(STANDARD, 'WB', turns=5)})", "black", None),
        (f"(;PW[low]PB[high]{nodes(STANDARD, 'WB', str, 5)};B[resign])", "white", "resignation"),
        (f'[White "low"]\n[Black "high"]\n{listed(STANDARD, turns=5)} 0-1', "black", None),
    ],
)
def test_names_and_results_follow_the_side_at_the_bottom(text, winner, reason):
    expected = {"winner": winner, "reason": reason, "headers": {"white": "low", "black": "high"}}
    assert read(text=text) == [Game("standard", STANDARD.moves[:5], **expected)]


@pytest.mark.parametrize(
    ("result", "winner"),
    [("先手胜", 0), ("后手胜", 1), ("先后手胜", None), ("先/后手胜", None), ("先(后)手胜", None)],
)
def test_a_contest_placeholder_gives_no_result(result, winner):
    (game,) = read(text=contest(unfinished(STANDARD, 6), result) + "4\n")
    assert (game.winner, game.headers["white"], len(game.moves)) == (winner, "甲队", 6)


@pytest.mark.parametrize(
    ("ending", "winner", "reason"),
    [
        ("1-0", 0, None),
        ("\nResult: 0-1", 1, None),
        ("\nBlack wins on time.", 1, "time"),
        ("resign", 0, "resignation"),
        ("*", None, None),
        ("{a comment\nover d1-d2/d3 two lines} # and another\n// more (or d1-d2/d3)", None, None),
    ],
)
def test_a_result_or_comment_may_follow_the_moves(ending, winner, reason):
    (game,) = read(text=f"{listed(STANDARD, turns=5)} {ending}")
    assert (game.winner, game.reason, game.moves) == (winner, reason, STANDARD.moves[:5])


@pytest.mark.parametrize(
    ("inside", "between"), [(" ", "\n"), ("\n", "\n\n"), ("\n\n", "\n\n\n"), ("\n", "\nGame 2\n")]
)
def test_unfinished_games_are_told_apart(inside, between):
    games = [unfinished(STANDARD, 9), unfinished(OTHER, 20), STANDARD, unfinished(OTHER, 8)]
    assert gist(read(text=between.join(listed(game, inside) for game in games))) == gist(games)


def test_two_legal_readings_are_refused_until_an_argument_settles_them():
    text = "a4-a5/a4 a7-a8/a7 d1-d2/d1 d10-d9/d10\ng1-g2/g1 g10-g9/g10 j4-j5/j4 j7-j8/j7"
    with pytest.raises(NotationError, match='format="one-game" or format="game-per-line"'):
        read(text=text)
    assert [len(read(text=text, format=f)) for f in ("one-game", "game-per-line")] == [1, 2]
    with pytest.raises(NotationError, match="6x6 and from 6x6-4: say which with setup="):
        read(text="b1-b2/b3")
    assert read(text="b1-b2/b3", setup="6x6-4")[0].start == Board("6x6-4")
    with pytest.raises(NotationError, match='first="black"'):
        read(text="a7-a8/a9 1-0")
    assert read(text="a7-a8/a9 1-0", first="black")[0].winner is Color.WHITE


@pytest.mark.parametrize("first", ["white", "black"])
@pytest.mark.parametrize(("setup", "size"), [("cross", 10), ("8x8", 8), ("6x6", 6), ("6x6-4", 6)])
def test_a_list_finds_its_preset_and_who_starts(setup, size, first):
    game = play("random", "random", setup, first=first, seed=0)
    assert gist(read(text=listed(game))) == gist([game])
    assert gist(read(text=playthrough(actions(game, size)))) == gist([game])


def test_sgf_setup_and_variations():
    text = "(;GM[18]SZ[4:3]AB[aa]AW[dc]AA[ca:cb](;W[dccccc];B[aabaaa])(;W[dcdbdc]))"
    with pytest.raises(amazons.IllegalMoveError):
        read(text=text)
    (game,) = read(text=text.replace("dccccc", "dcccdc"))
    assert game == Game("Q1*1/2*1/3q b", ["d1-c1/d1", "a3-b3/a3"])
    (game,) = read(text="(;GM[18]IP[Qp1/2q[PP\\] w - - 0 1];W[aaabaa])")
    assert game == Game("Q*1/2q w", ["a2-a1/a2"])


@pytest.mark.parametrize(
    "text",
    [
        ";W[djddgd];B[adac]",
        katago(Game(moves=["d1-d7/g7"]), end=";W[ad]"),
        json.dumps([93, 33, 36, 30]),
    ],
)
def test_half_a_turn_is_left_out_with_a_warning(text):
    with pytest.warns(UserWarning, match="no arrow yet"):
        assert gist(read(text=text)) == gist([Game("standard", ["d1-d7/g7"])])


def test_forfeits_in_logs_give_the_result():
    (game,) = read(
        text=kaggle(unfinished(STANDARD, 4), rewards=[-1, 1], statuses=["TIMEOUT", "DONE"])
    )
    assert (game.winner, game.reason, game.headers["white"]) == (Color.BLACK, "time", "one")
    finish = {"output": {"command": "finish", "content": {"0": 0, "1": 2}}}
    (game,) = read(
        text=botzone_log(unfinished(EIGHT, 4), {"0": {"response": "0 0 0 0 0 0"}}, finish)
    )
    assert (game.winner, game.reason, len(game.moves)) == (Color.WHITE, "illegal move", 4)


@pytest.mark.parametrize(
    "text",
    [
        "Q*1/2q[PPpp] w - - 9 5",
        "Qp1/2q w",
        "x#.|..o",
        "X#.|..O",
        str(Board("Q*1/2q w")),
        "Q * .\r\n. . q",
    ],
)
def test_every_form_of_a_position_gives_the_board(text):
    assert Board(text) == Board("Q*1/2q w")


def test_a_file_of_positions_gives_games_without_moves():
    pocket = Board().fen().replace(" ", "/PPpp ", 1)
    games = read(text=f"{pocket}\n#x.|..o {{a remark}}\n")
    assert games == [Game("standard"), Game("*Q1/2q w")]
    with pytest.raises(NotationError, match=r"line 2: .*half-made turn"):
        read(text=f"{pocket}\n{pocket} ½d1d4")


def test_an_illegal_move_is_located(tmp_path):
    path = tmp_path / "games.txt"
    path.write_text(f"{listed(STANDARD)}\n\n1. d1-d7/g7\n2. a7-e7/e8\n")
    reason = "game 2, line 4, move 2: a7-e7/e8: the amazon on d7 blocks the amazon"
    with pytest.raises(amazons.IllegalMoveError, match=re.escape(f"{path}, {reason}")):
        read(path)


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("d1-d7/g7\nrejected: a7-a8/a9\na7-b8/c8", "line 2, move 2: cannot account for"),
        ("d1-d7/g7\nThat move was rejected\nd1-d6/g6", "line 2: cannot account for"),
        ("d0-d6/g6\na6-a7/a8", "line 1, move 1: cannot account for"),
        ("d1-d7 a7-a8 g1-g2", "cannot account for"),
        ("d1-d7/g7 {never closed\na7-a8/a9", "never closed"),
        ("[W] d1-d7/g7\n[W] a7-a8/a9", "marked as the other side's"),
        ("d1-d7/g7 1-0 0-1", "both sides"),
        (f"{listed(STANDARD)} {'1-0' if STANDARD.winner == 1 else '0-1'}", "misere=True"),
        ("5 0 3 2 6 5\n0 5 4 1 4\n", "line 2"),
        ("5 0 3 2 6 9", "not a move on Botzone's"),
        ("[NaN, 33, 36]", "no game was found"),
        ("d1-d7/g7\n[a7-a8/a9]", "cannot account for"),
        ("Just some words", "no game was found"),
        ("(;GM[1];B[aa])", "Amazons is 18"),
        ("(;GM[1]SZ[9]AB[aa]AW[bb];B[cc];W[dd];B[ee])", "Amazons is 18"),
        ("(;GM[1]SZ[19]AB[aa]AW[bb])", "Amazons is 18"),
        ("(;GM[1]SZ[4]AB[aa]AW[dd];B[aa];B[ba];B[ca];W[dd];B[ba])", "follows .* half a turn"),
        ("(;GM[18](;B[djddgd]);W[adacab])", "a node follows its line's variations"),
        (invader(STANDARD, red="A4, K1"), "line 9: K1 is off the board"),
        (invader(STANDARD).replace("ROWS", "RANKS"), "no line ROWS="),
        ("(;GM[18];B[djddgd]", "ends before"),
        ("(;GM[18];B[djddgd];AA[aa])", "middle of the game"),
        ("(;GM[18]AMZ[2])", "upgrade amazons"),
        ('[Amazons "2"]\nd1-d7/g7', "upgrade amazons"),
        ('{"amazons": 4, "future": 1}', "upgrade amazons"),
        ('{"moves": []}', "this JSON is not"),
        ("[93, 33, 36.5]", "not an action"),
        ("(;GM[18]" + "(;" * 2000, "nested more than 1000"),
        ("[" * 100_000, "nested at most 127"),
    ],
    ids=lambda text: text[:30],
)
def test_what_cannot_be_accounted_for_is_refused(text, reason):
    with pytest.raises(NotationError, match=reason):
        read(text=text)


@pytest.mark.parametrize(
    "lines",
    [
        [listed(STANDARD), "d1-d7/g7 a7-e7/e8 g1-g2/g3", listed(OTHER)],
        [listed(STANDARD), "oops d1-d7/g7", listed(OTHER)],
        [f"(;{nodes(STANDARD, 'BW')})", "(;B[djdadb])", f"(;{nodes(OTHER, 'BW')})"],
        [json.dumps(actions(STANDARD)), "[93, 33,", json.dumps(actions(OTHER))],
    ],
)
def test_each_skip_is_asked_for_and_reported(lines):
    with pytest.raises(NotationError, match="game 2, line 2"):
        read(text="\n".join(lines))
    with pytest.warns(UserWarning, match="game 2, line 2.*skipped") as caught:
        assert gist(read(text="\n".join(lines), on_error="skip")) == gist([STANDARD, OTHER])
    assert len(caught) == 1


def test_a_file_past_the_limit_is_refused(tmp_path):
    with (tmp_path / "huge.txt").open("wb") as file:
        file.truncate(513 << 20)
    with pytest.raises(NotationError, match="larger than 512 MB"):
        read(tmp_path / "huge.txt")


def test_a_gzipped_file_is_read_up_to_the_limit_on_what_it_unpacks_to(tmp_path, monkeypatch):
    (path := tmp_path / "games.sgf.GZ").write_bytes(gzip.compress(listed(STANDARD).encode()))
    with gzip.open(path) as unpacked, path.open("rb") as packed:
        assert read(path) == read(unpacked) == read(packed) == read(text=listed(STANDARD))
    monkeypatch.setattr("amazons._records.files.LARGEST_FILE", 1 << 20)
    path.write_bytes(packed := gzip.compress(b" " * (3 << 20)))
    with pytest.raises(NotationError, match="larger than 1 MB"):
        read(path)
    for damaged in packed[:50], packed[:10] + b"\xff" * 50:
        path.write_bytes(damaged)
        with pytest.raises(NotationError, match=r"games\.sgf\.GZ cannot be unpacked"):
            read(path)


def test_a_binary_file_is_told_that_it_may_not_be_text():
    with zipfile.ZipFile(archive := io.BytesIO(), "w") as file:
        file.writestr(zipfile.ZipInfo("a.txt"), "words")
    picture = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"
    for content in archive.getvalue(), picture, bytes(64):
        with pytest.raises(NotationError, match="may not be text at all"):
            read(io.BytesIO(content))


@pytest.mark.parametrize("start", ["standard", Board(first="black"), "q3/4/4/3Q b", "3q/4/4/Q3 w"])
@pytest.mark.parametrize("end", ["", ";B[]", ";B[aa];B[]C[gives up]"])
def test_katagos_first_mover_starts_wherever_it_stands(start, end):
    start = Board(start)
    plain = unfinished(play("random", "random", start, seed=2), 2)
    [game] = read(text=katago(plain, "RE[W+46]", end))
    assert (game.start, game.moves, game.winner) == (start, plain.moves, start.turn.other)
    assert game.headers == {str(start.turn): "first", str(start.turn.other): "second"}
    assert game.comments[1] == "v=0\n\nv=0\n\nv=0"


def test_invaders_setup_is_the_start():
    game = Game("Q1*1/4/3q w", ["a3-b3/a3"])
    assert read(text=invader(game, "A3", "D1", "C3", (4, 3))) == [game]


def test_epds_operations_are_headers():
    lines = [
        '1q2q1/6/6/6/6/1Q2Q1 w - - id "a; #1"; hmvc 0; bm b1b2,b2b3; # best',
        "q4q/6/6/6/6/Q4Q b - - noop;",
    ]
    expected = [
        Game("6x6", headers={"id": "a; #1", "hmvc": "0", "bm": "b1b2,b2b3"}),
        Game("q4q/6/6/6/6/Q4Q b", headers={"noop": ""}),
    ]
    csv.writer(sheet := io.StringIO()).writerows([line, ""] for line in lines)
    for text in "\n".join(lines), sheet.getvalue():
        assert read(text=text) == expected
        assert read(text=text)[0].comments == {0: "best"}


def test_a_source_is_a_path_a_file_or_text():
    assert read(io.StringIO("d1-d7/g7")) == [Game("standard", ["d1-d7/g7"])]
    with pytest.raises(FileNotFoundError, match="pasted text goes in text="):
        read("d1-d7/g7")
    with pytest.raises(TypeError):
        read()
