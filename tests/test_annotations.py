"""Comments and variations in games and their files, and `review`."""

import pickle
import random
import re
import signal
import threading

import amazons
import pytest
from amazons import Board, Game, read, review, solve, write
from amazons.cli import main
from helpers import annotated_game, notes
from stored import DATA, MARKED, study

ROOT = "(;FF[4]GM[18]SZ[10]"
D7, G2, B8, A8 = "B[djddgd]", "B[gjgigh]", "W[adbccc]", "W[adacab]"


def first_moves(game):
    return {n: [str(one.moves[0]) for one in side] for n, side in game.variations.items()}


@pytest.mark.parametrize("name", ["a.sgf", "a.jsonl"])
def test_files_and_pickles_keep_comments_and_variations(tmp_path, name):
    rng = random.Random(0)
    games = [annotated_game(rng) for _ in range(40)]
    write(games, tmp_path / name)
    for copies in read(tmp_path / name), pickle.loads(pickle.dumps(games)):
        assert list(map(notes, copies)) == list(map(notes, games))


def test_text_keeps_the_comments_and_warns_of_the_variations(tmp_path):
    rng = random.Random(1)
    games = [annotated_game(rng) for _ in range(40)]
    with pytest.warns(UserWarning, match="drops the variations"):
        write(games, tmp_path / "a.txt")
    assert list(map(notes, read(tmp_path / "a.txt"))) == [
        (g, g.comments, {}, g.marks) for g in games
    ]


def test_the_stored_samples_open_whole():
    assert [notes(read(DATA / name)[0]) for name in ("study-1.sgf", "study-2.jsonl")] == [
        notes(study())
    ] * 2
    assert read(DATA / "study-1.txt")[0].comments == study().comments
    game, found = pickle.loads((DATA / "study-1.pickle").read_bytes())
    assert notes(game) == notes(study())
    assert [row["move"] for row in found.rows] == list(found.game.moves) == list(game.moves)


def test_they_take_no_part_in_equality_and_cannot_be_changed():
    game = Game("8x8", comments={0: "a\r\nb"})
    assert game == Game("8x8")
    assert (game.comments, game.comments[5], game.variations[0]) == ({0: "a\nb"}, "", ())
    with pytest.raises(TypeError):
        game.comments[0] = "c"


def test_another_programs_tree_is_read():
    [game] = read(
        text=f"{ROOT}C[start](;C[before]{D7}(;{B8};C[later])(;{A8}))(;C[or];{G2}C[this]))"
    )
    assert game.comments == {0: "start", 1: "before", 2: "later"}
    assert first_moves(game) == {0: ["g1-g2/g3"], 1: ["a7-a8/a9"]}
    assert game.variations[0][0].comments == {0: "or", 1: "this"}


@pytest.mark.parametrize("bad", ["W[aaaaaa]", "W[zz]", "AB[aa]", "W[adac]", G2])
def test_a_bad_variation_is_dropped_with_a_warning(bad):
    with pytest.warns(UserWarning, match="game 1, line 2: a variation is dropped"):
        [game] = read(text=f"{ROOT}(;{D7})\n(;{G2};{bad}))")
    assert (len(game.moves), game.variations) == (1, {})
    with pytest.warns(UserWarning, match="a variation is dropped"):
        [game] = read(text=f"{ROOT}(;{D7})(;{G2}(;{bad})(;{A8})))")
    assert first_moves(game.variations[0][0]) == {1: ["a7-a8/a9"]}


def test_variations_nest_128_deep_and_no_deeper(tmp_path):
    game = Game("6x6", ["b1-b2/b3"])
    for _ in range(128):
        game = Game("6x6", ["b1-b2/b3"], variations={0: [game]})
    for name in "deep.sgf", "deep.jsonl":
        write(game, tmp_path / name)
        assert notes(read(tmp_path / name)[0]) == notes(game)
    with pytest.raises(ValueError, match="nested more than 128 deep"):
        Game("6x6", variations={0: [game]})
    with pytest.warns(UserWarning, match="nested more than 128 deep"):
        read(text=ROOT + f"(;{D7})(;" * 200 + ")" * 201)


@pytest.mark.parametrize(
    ("options", "error", "reason"),
    [
        ({"comments": {2: "x"}}, ValueError, "no position 2 in a game of 1 turns"),
        ({"comments": {-1: "x"}}, ValueError, "at least 0"),
        ({"comments": {0: 3}}, TypeError, "a comment must be text"),
        ({"marks": {1: "bad"}}, ValueError, "a mark must be one of"),
        ({"marks": {0: "?"}}, ValueError, "a mark is for a move"),
        ({"marks": {1: 2}}, TypeError, "a mark must be text"),
        ({"comments": "x"}, TypeError, "a dict whose keys are turns"),
        ({"variations": {1: [Game(moves=["d1-d2/d3"])]}}, ValueError, "must start from"),
        ({"variations": {0: [Game()]}}, ValueError, "needs a move"),
        ({"variations": {0: ["d1-d2/d3"]}}, TypeError, "must be a Game"),
    ],
)
def test_bad_annotations_are_refused(options, error, reason):
    with pytest.raises(error, match=reason):
        Game("standard", ["d1-d7/g7"], **options)


@pytest.mark.parametrize("name", ["marks-1.sgf", "marks-1.txt", "marks-3.jsonl", "marks-1.pickle"])
def test_the_stored_marks_and_properties_come_back_as_sgfs_own(tmp_path, name):
    is_pickle = name.endswith("pickle")
    write(
        pickle.loads((DATA / name).read_bytes()) if is_pickle else read(DATA / name),
        out := tmp_path / "a.sgf",
    )
    moves = ";B[aabaca]BM[2]LB[aa:x][ba:y]C[Mine])"
    moves = moves if name.endswith("txt") else f"({moves}\n(\n;B[aaabac]TE[1]))"
    assert out.read_text().endswith(f"N[Start]\n{moves}\n")
    assert read(out) == read(text=MARKED)


@pytest.mark.parametrize(
    ("mark", "sgf"),
    [
        ("!!", "TE[2]"),
        ("!", "TE[1]"),
        ("!?", "IT[]"),
        ("?!", "DO[]"),
        ("?", "BM[1]"),
        ("??", "BM[2]"),
    ],
)
def test_a_mark_is_sgfs_own_and_a_suffix_in_a_list(tmp_path, mark, sgf):
    for text in f"d1-d7/g7{mark}", f"{ROOT};{D7}{sgf})", f"{ROOT};{sgf}{D7})":
        write(games := read(text=text), tmp_path / "a.sgf")
        assert games[0].marks == {1: mark}
        assert (tmp_path / "a.sgf").read_text().endswith(f";{D7}{sgf})\n")


def test_properties_that_name_a_side_follow_it_and_all_outlast_a_review(tmp_path):
    [game] = read(text="(;XY[a][b];W[d1-d7/g7]GW[1]V[-3]TE[1]BM[1];B[a7-b8/c8]TR[aa])")
    write(review(game, nodes=10).game, tmp_path / "a.sgf")
    written = (tmp_path / "a.sgf").read_text()
    assert all(part in written for part in ("XY[a][b]", f"{D7}TE[1]GB[1]V[3]", ";BM[1]", "TR[aa]"))


def rewritten(text, folder):
    write(games := read(text=text), folder / "a.sgf")
    assert list(map(notes, read(folder / "a.sgf"))) == list(map(notes, games))
    assert read(folder / "a.sgf")[0]._properties == games[0]._properties
    return games[0], (folder / "a.sgf").read_text()


@pytest.mark.parametrize(("ours", "theirs"), ["WB", "BW"])
def test_game_information_stays_where_other_programs_read_it(ours, theirs, tmp_path):
    players = f"P{ours}[one]{ours}R[2100]{ours}T[club]P{theirs}[two]{theirs}R[1800]"
    others = ["TM[300]", "OT[5 s]", "CP[free]", "AN[a model]", "RU[Club rules]"]
    game, text = rewritten(f"(;GM[18]{players}{''.join(others)};{ours}[djddgd])", tmp_path)
    assert [game.headers[name] for name in ("white", "WR", "BR")] == ["one", "2100", "1800"]
    assert all(part in text for part in ["PB[one]", "BR[2100]", "BT[club]", "WR[1800]", *others])
    assert "AMZH" not in text


def test_a_header_that_its_property_cannot_hold_stays_private(tmp_path):
    game = amazons.Game(headers={"TM": "5 min", "RU": "misere"})
    write(game, tmp_path / "a.sgf")
    assert read(tmp_path / "a.sgf") == [game]
    assert not re.search(r"TM\[|RU\[", (tmp_path / "a.sgf").read_text())


@pytest.mark.parametrize(("given", "turned"), [("+1.5", "-1.5"), ("-2", "2"), ("0", "0")])
def test_a_value_stays_a_number_when_the_letters_swap(given, turned, tmp_path):
    assert f"V[{turned}]" in rewritten(f"(;GM[18];W[djddgd]V[{given}])", tmp_path)[1]


def test_nodes_without_a_move_repeat_no_property(tmp_path):
    first = f"{D7}BL[9]BM[1]N[a]GB[1]LB[aa:1]TR[bb]"
    _, text = rewritten(f"{ROOT};{first};BL[x]BM[2]N[b]GW[1]LB[aa:2]CR[bb])", tmp_path)
    nodes = ["B[djddgd]BL[9]BM[1]CR[bb]GB[1]LB[aa:1]N[a]", "BL[x]BM[2]GW[1]LB[aa:2]N[b]TR[bb])"]
    assert text.strip().split(";")[2:] == nodes


def test_a_record_cannot_pass_off_a_move_as_a_property():
    with pytest.raises(amazons.NotationError, match='"B" is not a property'):
        read(text='{"amazons":3,"start":"6x6","moves":[],"properties":{"0":{"B":["aa"]}}}')


def test_a_variation_without_moves_gives_its_comment_to_the_position():
    [game] = read(text=f"{ROOT};{D7}C[one](;{B8})(;C[two])(;C[three](;)(;{A8})))")
    assert (game.comments, first_moves(game)) == ({1: "one\n\ntwo\n\nthree"}, {1: ["a7-a8/a9"]})
    with pytest.warns(UserWarning, match="a variation is dropped: it has no move"):
        read(text=f"{ROOT};{D7}(;{B8})(;W[resign]))")


@pytest.mark.parametrize(
    ("text", "comments"),
    [
        ("{Before} d1-d7/g7 {Wow\uff01 É} a7-b8/c8", [{0: "Before", 1: "Wow\uff01 É"}]),
        (
            "d1-d7/g7 {Two\n\nlines} (or g1-g2/g3) 1-0 # End",
            [{1: "Two\n\nlines\n\nor g1-g2/g3\n\nEnd"}],
        ),
        ("1. d1-d7/g7\n// One\n2. a7-b8/c8 % Two\n/* Three */", [{1: "One", 2: "Two\n\nThree"}]),
        ('[White "a"]\n; One\nd1-d7/g7 ; Two', [{0: "One", 1: "Two"}]),
        ("d1-d7/g7 1-0\n\n# Next\nd1-d6/g6 *", [{}, {0: "Next"}]),
        ("d1-d7/g7 a7-b8/c8 g1-g4/e6\n{One}\n\n{Two}\nd1-d6/g6", [{3: "One"}, {0: "Two"}]),
        (
            "# One\nQ1q w\nx.o|... {Two}\n# Three\nQ2q w ; Four",
            [{0: "One"}, {0: "Two"}, {0: "Three\n\nFour"}],
        ),
        (
            '[Amazons "1"]\n#\xa0"a\\nb"\n1. d1-d7/g7\n\xa0# "c" and more\n*',
            [{0: "a\nb", 1: "c and more"}],
        ),
    ],
)
def test_a_comment_in_a_list_goes_with_its_position(text, comments):
    assert [game.comments for game in read(text=text)] == comments


def test_a_second_review_replaces_only_its_own_words_and_marks():
    [old] = read(DATA / "review-1.sgf")
    turn = min(old.comments)
    stale = "?! Inaccuracy: it loses 0.21. a1-a2/a3 was better."
    sound = next(row["turn"] for row in review(old, nodes=2000).rows if not row["mark"])
    comments = {turn: f"I think {stale} Or not?\nLater", sound: f"Mine\n{stale}"}
    for marks, expected in [
        ({}, ["??", ""]),
        ({turn: "?!", sound: "?!"}, ["??", ""]),
        ({turn: "!", sound: "?"}, ["!", "?"]),
    ]:
        game = review(Game(old.start, old.moves, comments=comments, marks=marks), nodes=2000).game
        assert [game.marks[turn], game.marks[sound]] == expected
        assert re.fullmatch(
            r"I think \?\? Blunder: .* was better\. Or not\?\nLater", game.comments[turn]
        )
        assert game.comments[sound] == "Mine"


def planted_blunders():
    for seed in range(12):
        game = amazons.play("search:nodes=300", "search:nodes=300", "6x6", seed=seed)
        for board in map(game.board, range(14, len(game.moves))):
            if solve(board, nodes=200_000).winner == board.turn:
                after = (Game(game.start, [*board.moves, move]) for move in board.legal_moves)
                lost = (
                    g for g in after if solve(g.board(), nodes=200_000).winner is board.turn.other
                )
                if blunder := next(lost, None):
                    yield blunder
                    break


def test_throwing_away_a_proven_win_is_always_a_blunder():
    games = list(planted_blunders())
    assert len(games) > 8
    for game in games:
        found, turn = review(game, nodes=3000), len(game.moves)
        assert (found.rows[-1]["mark"], found.rows[-1]["turn"]) == ("??", turn)
        assert found.game.comments[turn].startswith("?? Blunder")
        assert found.game.marks[turn] == "??"
        assert found.game.variations[turn - 1][0].moves[0] == found.rows[-1]["best"]


def test_a_review_repeats_keeps_what_was_there_and_displays_itself():
    moves = amazons.play("random", "greedy", "6x6", seed=3).moves
    game = Game("6x6", moves, comments=dict.fromkeys(range(9), "<b>mine"), headers={"white": "A"})
    found = review(game, nodes=2000, threads=1)
    assert list(found.rows[0]) == ["turn", "mover", "move", "best", "score", "loss", "mark"]
    assert found.game == game
    assert all(found.game.comments[turn].startswith("<b>mine") for turn in range(9))
    again = review(found.game, nodes=2000, threads=3)
    assert (again.rows, notes(again.game)) == (found.rows, notes(found.game))
    assert "moves are marked" in repr(found)
    assert "<img" in found._repr_html_()
    assert "<b>" not in found.game._repr_html_()
    assert "0 of 0" in review(Game())._repr_html_()


def test_a_review_stops_on_ctrl_c_and_leaves_no_thread():
    before, timer = (
        threading.active_count(),
        threading.Timer(0.2, signal.raise_signal, [signal.SIGINT]),
    )
    timer.start()
    with pytest.raises(KeyboardInterrupt):
        review(amazons.play("random", "random", seed=0), seconds=600)
    timer.join()
    assert threading.active_count() == before


def test_the_command_writes_the_reviewed_games(tmp_path):
    games = [amazons.play("random", "greedy", "6x6", seed=3), Game(Board("6x6"))]
    write(games, path := tmp_path / "games.sgf")
    assert main(["analyse", str(path), "--nodes", "500", "--out", str(path)]) == 0
    assert read(path) == read(f"{path}.bak") == games
    assert notes(read(path)[0]) == notes(review(games[0], nodes=500).game)
    assert main(["analyse", "--out", str(path)]) != 0
