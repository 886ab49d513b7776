"""Records that invite a wrong reading, each with the right one."""

import io
import json
from pathlib import Path

import pytest
from amazons import Board, Game, Move, NotationError, play, read, write

FAULTS = Path(__file__).parent / "data" / "faults"
A, B, C, D = "g1-g5/c5", "j7-h9/h3", "d1-d2/d1", "a7-a8/a7"
TEAMS = {"white": "Team 1", "black": "Team 2"}
TAGS = '[White "Team 1"]\n[Black "Team 2"]\n'


def game(*moves, **more):
    return Game("standard", moves, **more)


FILES = {
    "no-moves-then-a-game.txt": [
        game(winner="white", headers=TEAMS),
        game(A, B, headers={"white": "Team 3", "black": "Team 4"}),
    ],
    "unescaped-tags.txt": [
        game(A, B, headers={**TEAMS, "event": r"D:\club\spring", "white": 'Team "Grey" 1'})
    ],
    "semicolon-comment.txt": [game(A, B, headers=TEAMS)],
    "turn-labels.txt": [game(A, B)],
    "move-labels.txt": [game(A, B)],
    "drops.txt": [game(A, B)],
    "stated-gbk.sgf": [game("d1-d7/g7", headers={**TEAMS, "white": "谢"})],
    "stated-misere.sgf": [Game(Board(misere=True), ["d1-d7/g7"])],
    "player-to-move.sgf": [Game(Board(first="black"))],
    "version-as-float.jsonl": [Game("6x6", ["b1-b3/c3"])],
}


@pytest.mark.parametrize("name", FILES)
def test_a_file_gives_its_games(name):
    assert read(FAULTS / name) == FILES[name]


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("eight-numbers.txt", "has eight numbers, and a Botzone move has six"),
        ("number-grid.txt", "line 1: this looks like a board of numbers.*FEN.*CGSuite"),
        ("row-before-column.txt", "line 1: the game is legal only with rows and columns swapped"),
    ],
)
def test_a_file_is_refused_for_its_cause(name, cause):
    with pytest.raises(NotationError, match=cause):
        read(FAULTS / name)


def test_the_games_around_a_bad_one_are_kept():
    with pytest.warns(UserWarning, match=r"game 2, line 8, move 3: skipped.*lines 6 to 9"):
        assert read(FAULTS / "bad-game-between.txt", on_error="skip") == [
            game("g1-g8/g9", "a7-d7/c8", "a4-a6/f1", "d10-h6/c1"),
            game("d1-f1/d1", "d10-c9/f6", "j4-j5/c5", "j7-j6/g3"),
        ]


def test_a_game_that_is_also_two_short_ones_is_read_with_a_warning():
    path = FAULTS / "one-game-or-two.txt"
    with pytest.warns(UserWarning, match='legal as two games too.*format="game-per-paragraph"'):
        assert read(path) == [game("g1-e3/e5", "d10-f8/f2", "a4-a2/d2", "a7-d7/d6")]
    assert [len(read(path, format=f)) for f in ("one-game", "game-per-paragraph")] == [1, 2]


def test_one_bad_move_does_not_quietly_make_two_games():
    text = f"{A} {B} {C} {D}\ng1-g2/g1"
    with pytest.warns(UserWarning, match="line 2: read as a new game, but it may be"):
        assert read(text=text) == [game(A, B, C, D), game("g1-g2/g1")]
    for one_game in (TAGS + text, f"{text}\n\n{A} {B} {C}"):
        with pytest.raises(NotationError, match="no amazon on g1"):
            read(text=one_game)


@pytest.mark.parametrize(
    ("text", "winners"),
    [
        (f'{TAGS}[Result "1-0"]\n\n[Event "Next"]\n{TAGS}{A}', [0, None]),
        (f'{TAGS}[Result "1-0"]\n{TAGS}{A}', [0, None]),
        (f"{TAGS}0-1\n{A}", [1, None]),
        (f'[Event "Bye"]\n*\n{TAGS}{A} 1-0', [None, 0]),
        (f"1-0\n\n{A}", [0, None]),
        (f"Game 1\nWhite wins\nGame 2\n{A}", [0, None]),
        (f"#[AM][a][b][先手胜][][]\n#[AM][c][d][][][]\n{A}", [0, None]),
        (f"(;GM[18]RE[B+F])(;GM[18];B[{A}])", [0, None]),
    ],
)
def test_a_game_with_no_moves_keeps_its_result(text, winners):
    assert [(len(game.moves), game.winner) for game in read(text=text)] == list(enumerate(winners))


def test_a_result_belongs_to_the_nearest_moves():
    games = read(text=f"{A} *\n0-1\n{C} 1-0")
    assert games == [game(A), game(winner="black"), game(C, winner="white")]
    assert read(text=f"Result: 1-0\n\n{A}") == read(text=f"1-0\n{A}") == [game(A, winner="white")]


@pytest.mark.parametrize(
    ("tags", "headers"),
    [
        (r'[Event "D:\new\table"]', {"event": r"D:\new\table"}),
        (r'[Event "D:\club\"]', {"event": "D:\\club\\"}),
        (r'[Event "a \"b\" \\ c"]', {"event": 'a "b" \\ c'}),
        ('[White "Team 1"] [Black "Team 2"]', TEAMS),
        ("[White 'Team 1']\n[Black\"Team 2\" ] ; a remark", TEAMS),
        ('[White "Team 1]\n; see [1]\n[Black “Team 2”]', TEAMS),
    ],
)
def test_tags_are_read_as_people_type_them(tags, headers):
    for separator in "\n ":
        if separator == "\n" or ";" not in tags:
            assert read(text=f"{tags}{separator}{A}") == [game(A, headers=headers)]


@pytest.mark.parametrize(
    "moves",
    [
        f"1. {A} {B} ; or g1-g2/g3, {{ which loses\n; j4-j5/j6\n2. {C} {D}",
        f"{A}\n{B} ; j4-j5/j6\n{C} ; good\n{D}",
        f"1. {A}; {B}; 2. {C}; {D};",
        f"1. {A}; {B}\n2. {C}; {D}",
        f"1. {A} {B}; 2. {C} {D}",
        f"{A};\n{B};\n{C};\n{D};",
    ],
)
def test_below_tags_a_semicolon_begins_a_comment_unless_it_parts_the_moves(moves):
    assert read(text=TAGS + moves) == [game(A, B, C, D, headers=TEAMS)]


@pytest.mark.parametrize(
    "form",
    [
        "Turn {0}: Player {1}: {3}",
        "move #{0} - P{1} {3}",
        "Move {0} ({2}): {3}",
        "Ply {0}: {2} {3}",
        "P{1}: {3}",
        "* {3}",
    ],
)
def test_a_log_may_label_its_lines(form):
    lines = form.format(1, 1, "White", A), form.format(2, 2, "Black", B)
    assert read(text="\n".join(lines)) == [game(A, B)]


def test_p_is_still_a_file_on_the_widest_boards():
    assert Move.parse("p1p2pp3") == Move.parse("p1p2p3") == Move.parse("p1p2,p2p3")
    for text in ("p1 p2 p3 a1 a2 a3", "p1 p2,p2p3\na1a2a3", "P1 p1-p2/p3\nP2 a1-a2/a3"):
        assert read(text=text, setup="16/16/q14Q w") == [Game("16/16/q14Q w", ["p1p2p3", "a1a2a3"])]


def test_whole_numbers_may_have_been_through_a_data_frame():
    record = {"amazons": "1", "start": "standard", "moves": [A], "headers": None, "times": None}
    for text in (json.dumps(record), f'[Amazons "1.0"]\n{A}', f"(;GM[18]AMZ[1.0];B[{A}])"):
        assert read(text=text) == [game(A)]


@pytest.mark.parametrize("extension", ["sgf", "txt", "jsonl"])
@pytest.mark.parametrize("variant", ["misere", "teams"])
@pytest.mark.parametrize("stated", [False, True])
def test_no_argument_overrides_what_we_wrote(tmp_path, extension, variant, stated):
    written, path = Game(Board(**{variant: stated})), tmp_path / f"game.{extension}"
    write(written, path)
    assert read(path, setup="cross", first="black", **{variant: stated}) == [written]
    with pytest.raises(NotationError, match="states another variant"):
        read(path, **{variant: not stated})


def test_arguments_fill_in_only_what_a_record_leaves_open():
    with pytest.raises(NotationError, match="states another variant"):
        read(FAULTS / "stated-misere.sgf", misere=False)
    assert read(FAULTS / "player-to-move.sgf", first="white") == FILES["player-to-move.sgf"]
    games = read(text="Q2/2q/3 w\nx..|..o|...", first="black", misere=True)
    assert games == [Game(Board(f"Q2/2q/3 {side}", misere=True)) for side in "wb"]
    assert read(text="x..|..o\nc1-b1/c1") == [Game("Q2/2q b", ["c1-b1/c1"])]
    assert read(io.BytesIO("(;CA[UTF-8]PB[谢])".encode()))[0].headers == {"black": "谢"}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("(;GM[18]PL[W];B[djddgd])", "PL names one side"),
        ("(;GM[18]SZ[8]IP[Q1/1q w])", "different sizes"),
        ("(;GM[18];B[djddgd]);W[adacab])", "follows the tree's closing"),
        ('{"amazons": 1.5}', "not a version"),
        (f"{A} {{one\n{B}\n{C} {{two}}", "line 1: a comment is never closed"),
        (f"{A}\n(;GM[18];B[djddgd])", "another notation"),
        ("5 0 3 2 6 5 0 5 4 1 4 3", "has 12 numbers"),
        ("5 0 3 2 6\n0 5 4 1 4 3", "has five numbers"),
        ("0 1 0 0 1 0\n" + "0 0 0 0 0 0\n" * 4 + "0 2 0 0 2 0", "board of numbers"),
        ("010010\n" + "000000\n" * 4 + "020020", "board of numbers"),
        (json.dumps([[0, 1, 0, 0], [0] * 4, [0] * 4, [0, 0, -1, 0]]), "board of numbers"),
        (json.dumps([1, *[0] * 34, 2]), "board of numbers"),
        ("5 7 7 7 3 3\n0 2 4 6 4 4", "rows counted from the other end"),
        ("6 1 6 2 6 3\n1 6 2 6 3 6", "counted from 1"),
        ("a3-a4/a5 a6-b7/c8", "ranks counted from 0"),
        ("d0-d6/g6", "ranks count from 1"),
        (f"{A}\nRejected move a7-a8/a9\n{B}", "log that lists rejected moves"),
        (f"Turn 1: P1 {A}\nTurn 2: P2 a7-a8/a9 ILLEGAL", "log that lists rejected moves"),
        (f"{A}\na7-a8/a9 (rejected)", "log that lists rejected moves"),
        (f"{A}\na7-a8/a9 [invalid move]", "log that lists rejected moves"),
        (f"{A}\na7-a8/a9\nInvalid move, try again\n{B}", "log that lists rejected moves"),
        (f"{A}\na7-b9/a9\nInvalid move, try again\n{B}", "log that lists rejected moves"),
    ],
    ids=lambda text: text[:30],
)
def test_a_refusal_names_the_cause(text, cause):
    with pytest.raises(NotationError, match=cause):
        read(text=text)


def test_the_moves_after_a_rejected_one_are_no_game():
    with pytest.warns(UserWarning, match="skipped"):
        assert read(text=f"{A}\n{D}\nRejected\n{B}\n{C}", on_error="skip") == []


@pytest.mark.parametrize("content", [b"", b" \r\n\n", b"\xef\xbb\xbf"])
@pytest.mark.parametrize("format", [None, "sgf", "json", "playthrough"])
def test_an_empty_file_gives_no_games_and_a_warning(content, format):
    with pytest.warns(UserWarning, match="the file, which is empty, has no games"):
        assert read(io.BytesIO(content), format=format) == []


@pytest.mark.parametrize("field", ["start", "winner", "reason", "misere", "amazons", "\x1b[2J"])
def test_no_message_has_a_control_character(field):
    nasty = "\x1b[2J\x07\x9b\N{RIGHT-TO-LEFT OVERRIDE}\r" * 1000
    source = io.StringIO(json.dumps({"amazons": 1, "start": "6x6", "moves": [], field: nasty}))
    source.name = nasty[:8]
    with pytest.warns(UserWarning, match="skipped") as caught:
        read(source, on_error="skip")
    source.seek(0)
    with pytest.raises(NotationError) as error:
        read(source)
    for message in (str(caught[0].message), str(error.value)):
        assert message.isprintable()
        assert len(message) < 3000


def test_a_long_list_is_read_in_batches_that_lose_nothing():
    whole = play("random", "random", seed=0)
    games = [Game("standard", whole.moves[: 20 + i % 40]) for i in range(4000)]
    lines = [" ".join(map(str, game.moves)) for game in games]
    assert read(text="\n".join(lines)) == games
    lines[2000] = f"{A} " * 200_000
    with pytest.warns(UserWarning, match="lines 2001 to 2001"):
        assert read(text="\n".join(lines), on_error="skip") == games[:2000] + games[2001:]


def test_nesting_is_read_up_to_its_limit():
    assert read(text="[" * 127 + "93, 33, 36" + "]" * 127) == [game("d1-d7/g7")]
    assert read(text="(;" * 1000 + "B[djddgd]" + ")" * 1000) == [game("d1-d7/g7")]
    with pytest.raises(NotationError, match="at most 127 deep"):
        read(text="[" * 128 + "93, 33, 36" + "]" * 128)
    with pytest.raises(NotationError, match="more than 1000 deep"):
        read(text="(;" * 1001 + ")" * 1001)


def test_a_json_document_is_read_up_to_its_limit():
    text = "[93, 33, 36".ljust((32 << 20) - 1)
    assert read(text=f"{text}]\n") == [game("d1-d7/g7")]
    with pytest.raises(NotationError, match="at most 32 MB"):
        read(text=f"[93, 33, 36] {text} ]\n")


@pytest.mark.parametrize(
    ("event", "moves", "start"),
    [
        ("null", ["d10-d8/c8", "a4-b4/b5"], "cross"),
        ("null", ["d1-d2/d3", "a7-b7/b8"], "standard"),
        ("amazons.ch.1.CROSS", ["d1-d2/d3", "a7-b7/b8"], "cross"),
        ("Cross cup", [], "cross"),
        ("Crossroads Open", ["d1-d2/d3"], "standard"),
        ("CROSS", ["a4-b4/b5"], "standard"),
    ],
)
def test_little_golems_w_is_white_and_moves_first(event, moves, start):
    nodes = "".join(f";{'WB'[turn % 2]}[{move}]" for turn, move in enumerate(moves))
    headers = {"white": "first", "black": "second", "event": event}
    assert read(text=f"(;EV[{event}]PB[second]PW[first]{nodes})") == [
        Game(start, moves, headers=headers)
    ]


@pytest.mark.parametrize(
    "line",
    [
        "q4q/6/2x3/6/6/Q4Q w",
        "q9/10/4x5/10/10/10/10/10/10/3Q6 w",
        "q9/10/4x5/10/10/10/10/10/10/3Q6",
        "r9/10/10/10/10/10/10/10/10/3R6 w - - 0 1",
        "q4q\\6\\6\\6\\6\\Q4Q w",
        "7. q4q/6/2x3/6/6/Q4Q w",
        "After ten moves: q4q/6/6/6/6/Q4Q w",
        "x..|.z.|..o",
        "4 Q . . q",
        "g1-gg/g3",
        "G1 - 2 (G3)",
        "g1gxg3",
    ],
)
@pytest.mark.parametrize("below", ["d1-d2/d3", "(;B[djdidh])", "[93, 83, 73]"])
def test_what_is_shaped_like_a_position_or_a_move_is_never_a_title(line, below):
    with pytest.raises(NotationError, match="line 1"):
        read(text=f"{line}\n{below}")


def test_the_moves_below_a_bad_position_are_skipped_with_it():
    with pytest.warns(UserWarning, match="'x' is not an amazon.*lines 1 to 2"):
        games = read(text="q9/4x5/3Q6 w\nd1-d2/d3\nQ1q w", on_error="skip")
    assert games == [Game("Q1q w")]


@pytest.mark.parametrize("form", ["1. {}", "FEN: {}", '"{}",', "[FEN {}]", "position fen {}"])
def test_a_position_may_have_a_number_or_a_label(form):
    assert read(text=form.format("q4q/6/6/6/6/Q4Q b")) == [Game("q4q/6/6/6/6/Q4Q b")]


@pytest.mark.parametrize(
    "title", ["2026/1/2 Club", "A1 vs B2", "https://example.org/q/1/2", "Q3/Finals/Day one", "a|b"]
)
def test_other_words_are_still_a_title(title):
    assert read(text=f"{title}\n#q4q/6/6/6/6/Q4Q w\n{A}") == [game(A, headers={"title": title})]
    assert read(text=f"{title}\n(;B[{A}])") == [game(A)]


def test_json_reads_a_whole_float_as_its_number_and_names_a_wrong_field():
    line = {"amazons": 1.0, "start": "standard", "moves": [C], "headers": None}
    record = {"amazons": 2, "start": "standard", "moves": [A], "times": [3.0]}
    aside = {"parent": 0.0, "turn": 0.0, "game": line}
    [found] = read(text=json.dumps(record | {"variations": [aside]}))
    assert (found, found.variations) == (game(A, times=[3]), {0: (game(C),)})
    for change, field in [
        ({"variations": [aside | {"parent": 0.5}]}, r"variations\[0\]\.parent"),
        ({"moves": [A, 3]}, r"moves\[1\]"),
        ({"misere": "no"}, "misere"),
        ({"marks": {"1": "bad"}}, r"marks\.1"),
    ]:
        with pytest.raises(NotationError, match=f"line 1: {field}: "):
            read(text=json.dumps(record | change))


def test_a_header_that_is_given_twice_keeps_its_place_and_its_last_value():
    [found] = read(text=r'(;GM[18]PB[a b]EV[c]AMZH[["white","a\\nb"\]];B[djddgd])')
    assert list(found.headers.items()) == [("white", "a\nb"), ("event", "c")]
