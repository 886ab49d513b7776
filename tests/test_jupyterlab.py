"""The explorer in real JupyterLab, driven with the mouse and the keyboard."""

import os
import re
import shutil
import signal
from pathlib import Path

import amazons
import helpers
import lab
import pytest
from amazons import Board
from lab import control
from lessons import LESSONS
from page import until
from playwright.sync_api import expect

pytestmark = pytest.mark.skipif(not lab.CHROMIUM, reason="there is no chromium on PATH")

RECORD = 'Game("6x6", ["b1-b4/d4", "b6-c5/c3", "e1-e3/f3", "e6-e5/e4"], headers=headers)'
CELLS = [
    "from amazons import *\nfrom helpers import FakeTime\none = Explorer()\none",
    "two = Explorer()\ntwo",
    "blitz = Explorer('6x6', opponent='search:seconds=600', clock=Clock(36000))\nblitz",
    "",
]
# As long as a person holds the button. A page has time to change under it.
PRESS = {"delay": 100}
MARKUP = "<img src=x onerror=alert(1)>"
THREE_GAMES = f"""
[White "Ann"] [Black "Bob"] 1. d1-d7/g7 2. a7-b8/c8 1-0

[White "{MARKUP}"] [Black "Ann"] 1. g1-g7/d7 2. j7-i8/h8 0-1

[White "Cy"] [Black "Bob"] 1. a4-a5/a6 *
"""


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with lab.running(tmp_path_factory.mktemp("lab")) as server:
        yield server
        assert server.errors == []
        allowed = server.url, "data:", "blob:"
        assert [url for url in server.requests if not url.startswith(allowed)] == []


@pytest.fixture(scope="module")
def shared_notebook(server):
    (server.folder / "helpers.py").write_bytes(Path(helpers.__file__).read_bytes())
    notebook = server.open(*CELLS)
    expect(notebook.explorer(2)).to_be_visible()
    return notebook


@pytest.fixture
def notebook(shared_notebook):
    reset = "one.studies = two.studies = [Game()]; one._controller.handle('mode', 'explore')"
    shared_notebook.python(first=f"{reset}; headers = {{}}")
    return shared_notebook


@pytest.fixture
def one(notebook):
    """An explorer at the end of a short game."""
    notebook.python(first=f"one.game = {RECORD}")
    place(notebook.explorer(0)).to_have_text("4 / 4")
    return notebook.explorer(0)


def another(notebook, explorer):
    """A new explorer in the last cell. The kernel calls it `new`."""
    notebook.run(3, f"new = {explorer}\nnew")
    expect(notebook.explorer(3)).to_be_visible()
    return notebook.explorer(3)


def place(explorer):
    return expect(explorer.locator("[data-text=place]"))


def alert(explorer):
    return expect(explorer.get_by_role("alert"))


def upload(explorer, content, name="games.txt"):
    control(explorer, "mode", "file").click()
    file = {"name": name, "mimeType": "text/plain", "buffer": content}
    explorer.locator("[type=file]").set_input_files(file)


def downloaded(explorer, button="Download SGF"):
    control(explorer, "mode", "file").click()
    return saved_by(explorer.get_by_role("button", name=button))


def saved_by(button):
    with button.page.expect_download() as download:
        button.click()
    return amazons.read(download.value.path())


def click(explorer, squares):
    for square in squares.split():
        control(explorer, "square", square).click()


def status(explorer):
    return expect(explorer.get_by_role("status"))


def test_a_turn_is_clicked_read_in_python_and_undone_and_the_other_widget_stays(notebook):
    one, two = notebook.explorer(0), notebook.explorer(1)
    click(two, "a4")
    click(one, "d1")
    reach = {move.destination for move in Board().legal_moves if move.origin == "d1"}
    expect(one.locator("[data-legal]")).to_have_count(len(reach))
    click(one, "d7 g7")
    status(one).to_have_text("Black to move")
    assert notebook.python("one.game.moves[0]") == "d1-d7/g7"
    assert notebook.python("[one.board.arrows, two.board.arrows]") == "[['g7'], []]"

    control(one, "undo").click()
    status(one).to_have_text("White to move")
    assert notebook.python("one.board == Board() and not one.game.moves") == "True"
    status(two).to_have_text("Move the amazon on a4")
    click(two, "a5")
    notebook.page.keyboard.press("Escape")
    status(two).to_have_text("White to move")


def test_buttons_keys_the_slider_and_the_graph_step_through_a_game(notebook):
    notebook.python(first=f"one.game = two.game = {RECORD}")
    one = notebook.explorer(0)
    control(one, "step", -1).click()
    place(one).to_have_text("3 / 4")
    for key, turn in [("Home", 0), ("ArrowRight", 1), ("End", 4), ("ArrowLeft", 3)]:
        notebook.page.keyboard.press(key)
        place(one).to_have_text(f"{turn} / 4")
    one.get_by_role("slider").fill("1")
    place(one).to_have_text("1 / 4")
    control(one.locator(".graph"), "go", 2).click()
    place(one).to_have_text("2 / 4")

    click(one, "b4 a4 a5")
    expect(one.locator(".aside")).to_contain_text("b4-a4/a5")
    one.get_by_text("Leave the side line").click()
    place(one).to_have_text("2 / 4")
    assert notebook.python("[len(one.board.moves), len(two.board.moves)]") == "[2, 4]"


def test_a_fen_is_copied_and_pasted_and_a_wrong_one_shows_its_reason(notebook):
    one, two = notebook.explorer(0), notebook.explorer(1)
    notebook.python(first="two.board = Board('6x6')")
    expect(two.get_by_label("FEN")).to_have_value(Board("6x6").fen())
    two.get_by_text("Copy").click()
    expect(two.get_by_text("Copied")).to_be_visible()
    one.get_by_label("FEN").click()
    notebook.page.keyboard.press("ControlOrMeta+V")
    expect(control(one, "square")).to_have_count(36)

    notebook.page.evaluate("navigator.clipboard.writeText('Q3/<b>q w')")
    one.get_by_label("FEN").click()
    notebook.page.keyboard.press("ControlOrMeta+V")
    expect(one.get_by_role("alert")).to_contain_text('Bad FEN "Q3/<b>q w"')
    assert notebook.python("one.board == Board('6x6')") == "True"
    notebook.page.keyboard.press("Escape")
    expect(one.get_by_label("FEN")).to_have_value(Board("6x6").fen())


def test_a_name_from_a_record_stays_text(notebook):
    name = "<img src=x onerror=alert(1)>"
    notebook.python(first=f"headers = {{'white': {name!r}}}; one.game = {RECORD}")
    expect(notebook.explorer(0).locator(".white .name")).to_have_text(name)


def test_the_page_and_the_kernel_answer_while_the_opponent_thinks(notebook):
    blitz = notebook.explorer(2)
    click(blitz, "b1 b4 d4")
    status(blitz).to_contain_text("thinking")
    expect(blitz.locator(".black .clock")).to_contain_text("599:5")
    control(blitz, "show", "territory").click()
    expect(blitz.locator("[data-text=totals]")).to_contain_text("Territory: White")
    assert notebook.python("len(blitz.game.moves)") == "1"

    control(blitz, "stop").click()
    blitz.get_by_label("Opponent").select_option("random")
    control(blitz, "start").click()
    status(blitz).to_have_text("White to move: your turn")
    assert notebook.python("len(blitz.game.moves)") == "2"


def test_a_study_is_typed_commented_promoted_and_downloaded(notebook):
    notebook.python(first=f"one.game = {RECORD}")
    one, keyboard, remark = notebook.explorer(0), notebook.page.keyboard, "<img src=x> a]b"
    one.get_by_role("button", name="b6-c5/c3").click()
    expect(one.locator("[data-text=place]")).to_have_text("2 / 4")
    keyboard.type("b4-a4/a5\n")
    expect(one.locator(".aside [aria-current]")).to_contain_text("b4-a4/a5")
    one.get_by_label("Comment").fill(remark)
    control(one, "promote").click()
    expect(one.locator(".moves > p")).to_have_text(remark)
    expect(one.locator(".aside")).to_contain_text("e1-e3/f3")
    control(one, "delete").click()
    place(one).to_have_text("2 / 2")
    keyboard.press("Backspace")
    place(one).to_have_text("3 / 3")
    keyboard.press("Shift+Backspace")
    place(one).to_have_text("2 / 2")
    control(one, "undo").click()

    for [saved] in downloaded(one), downloaded(one, "Download a web page"):
        assert (saved.comments, len(saved.variations[2][0].moves)) == ({3: remark}, 2)


def test_the_keys_step_on_after_a_mark_is_picked(notebook, one):
    control(one, "step", -1).click()
    place(one).to_have_text("3 / 4")
    (menu := one.get_by_label("Mark")).focus()
    one.page.keyboard.press("ArrowDown")
    expect(one.locator(".moves b")).to_have_text("!!")
    for key, turn in ("ArrowRight", 4), ("ArrowLeft", 3), ("Home", 0):
        menu.press(key)
        place(one).to_have_text(f"{turn} / 4")
    assert notebook.python("dict(one.study.marks)") == "{3: '!!'}"


@pytest.mark.parametrize("width", [900, 1000, 1100])
def test_the_clocks_and_the_result_are_in_sight_with_the_board(notebook, one, width):
    one.page.set_viewport_size({"width": width, "height": 720})
    one.evaluate("root => root.scrollIntoView()")
    for part in ".players", ".status", ".board":
        expect(one.locator(part)).to_be_in_viewport(ratio=0.99)
    one.page.set_viewport_size(lab.WINDOW)


def test_records_are_pasted_and_uploaded(notebook, tmp_path):
    one = notebook.explorer(0)
    control(one, "mode", "file").click()
    one.get_by_label("Record").fill("d1-d10/d9")
    one.get_by_text("Open the text").click()
    expect(one.get_by_role("alert")).to_contain_text("move 1")
    one.get_by_label("Record").fill('[White "Zoë"]\n1. d1-d7/g7')
    one.get_by_text("Open the text").click()
    expect(one.locator(".white .name")).to_have_text("Zoë")

    amazons.write([amazons.Game("8x8"), amazons.Game("6x6")], path := tmp_path / "two.jsonl")
    one.locator("[type=file]").set_input_files(path)
    one.locator(".games").select_option(index=1)
    expect(control(one, "square")).to_have_count(36)


def test_a_review_is_run_and_its_mistakes_are_stepped_through(notebook):
    notebook.python(first="one.game = play('random', 'greedy', '6x6', seed=3)")
    one = notebook.explorer(0)
    status(one).to_contain_text("wins")
    control(one, "review").click()
    expect(one.locator(".graph .dot").first).to_be_attached()
    expect(control(one, "review")).to_have_text("Review")
    control(one, "mistake", -1).click()
    expect(one.locator(".moves [aria-current] b")).to_contain_text("?")
    control(one, "show", "values").click()
    control(one, "end").click()
    expect(one.locator(".board")).to_contain_text(re.compile(r"-\d"))
    control(one, "show", "values").click()


def test_typing_in_the_fen_box_replaces_it(notebook):
    one = notebook.explorer(0)
    for preset, squares in ("8x8", 64), ("6x6", 36):
        one.get_by_label("FEN").click()
        notebook.page.keyboard.type(f"{preset}\n")
        expect(control(one, "square")).to_have_count(squares)


def test_every_tab_fits_a_narrow_window(notebook):
    one, page = notebook.explorer(0), notebook.page
    notebook.python(first=f"one.studies = read(text={THREE_GAMES!r})")
    page.evaluate("() => jupyterapp.shell.collapseLeft()")
    page.set_viewport_size({"width": 500, "height": 900})
    for tab in "play", "edit", "file", "explore":
        control(one, "mode", tab).click()
        expect(control(one, "mode", tab)).to_have_attribute("aria-pressed", "true")
        assert one.evaluate("root => root.scrollWidth <= root.clientWidth")
        assert one.evaluate("root => root.getBoundingClientRect().right") <= 500
    page.set_viewport_size(lab.WINDOW)


def test_a_long_cell_does_not_lose_a_blitz_game(notebook):
    blitz = notebook.explorer(2)
    notebook.python(first="blitz.board = '6x6'")
    control(blitz, "start").click()
    status(blitz).to_contain_text("your turn")
    left = "blitz._controller.duel.seconds_left()[0]"
    cell = f"import time; before = {left}; time.sleep(0.3)"
    assert notebook.python("before == after", first=f"{cell}; after = {left}") == "True"


def test_the_page_asks_for_what_another_thread_cannot_send(notebook):
    notebook.python(
        first="""from amazons._explorer.jobs import Job
from threading import current_thread
class Muted(Explorer):
    def _send(self, *message, **options):
        if not isinstance(current_thread(), Job):
            super()._send(*message, **options)"""
    )
    muted = another(notebook, 'Muted("6x6", opponent="search:seconds=0.2")')
    click(muted, "b1 b4 d4")
    expect(muted.locator(".moves button")).to_have_count(2)


# Several games


def test_an_uploaded_file_is_its_own_book_whose_moves_and_games_are_clicked(one):
    upload(one, THREE_GAMES.encode())
    control(one, "go", 0).first.click()
    moves, games = one.locator(".book-moves button"), one.locator(".book-games button")
    expect(moves).to_have_text(["d1-d7/g7250%50%", "a4-a5/a61100%"])
    white, undecided, black = (
        part.bounding_box()["width"] for part in moves.first.locator(".bar *").all()
    )
    assert (white, undecided) == (pytest.approx(black, abs=1), 0)
    moves.first.click(**PRESS)
    place(one).to_have_text("1 / 2")
    expect(games).to_have_text(["1-01. Ann against Bob", f"0-12. {MARKUP} against Annmirrored"])
    games.last.click(**PRESS)
    expect(one.locator(".games :checked")).to_have_text(f"2. {MARKUP} against Ann: Black wins")
    expect(one.locator(".moves [aria-current]")).to_contain_text("g1-g7/d7")
    expect(one.locator("img")).to_have_count(0)


def test_each_game_keeps_its_work_the_list_is_searched_and_all_are_saved(one):
    upload(one, THREE_GAMES.encode())
    place(one).to_have_text("2 / 2")
    one.get_by_label("Comment").fill("First")
    one.get_by_label("Mark").select_option("!")
    one.get_by_role("searchbox").click()
    one.page.keyboard.type("bob")
    expect(one.locator(".games option")).to_have_text([re.compile("^1. Ann"), re.compile("^3. Cy")])
    one.page.keyboard.press("Enter")
    place(one).to_have_text("1 / 1")
    click(one, "a7 a8 a9")
    control(one, "neighbour", -1).click()
    expect(one.get_by_label("Comment")).to_have_value("First")
    first, _, third = downloaded(one)
    assert (first.comments, first.marks, len(third.variations)) == ({2: "First"}, {2: "!"}, 1)


def test_the_menu_names_the_game_on_show_after_undo(one):
    upload(one, THREE_GAMES.encode())
    one.locator(".games").select_option(index=2)
    expect(one.locator(".white .name")).to_have_text("Cy")
    control(one, "undo").click(**PRESS)
    expect(one.locator(".white .name")).to_have_text("Ann")
    expect(one.locator(".games :checked")).to_contain_text("1. Ann")


def test_an_upload_that_leaves_doubt_gets_a_choice(one):
    upload(one, b"d1-d2/d3 a7-a8/a9 g1-g2/g3 j7-j8/j9\na4-b4/c4 d10-d9/d8 j4-i4/h4 g10-g9/g8")
    alert(one).to_have_text(re.compile("legal as one game and as several$"))
    one.get_by_text("Each line is a game").click(**PRESS)
    expect(one.locator(".games option")).to_have_count(2)

    upload(one, THREE_GAMES.replace("j7-i8", "j7-a1").encode())
    alert(one).to_contain_text("game 2")
    one.get_by_text("Open the 2 good games").click(**PRESS)
    expect(one.locator(".games option")).to_contain_text(["1. Ann", "2. Cy"])

    upload(one, '[White "Иван"] 1. d1-d7/g7 *'.encode("koi8-r"))
    alert(one).to_contain_text("Encoding menu")
    one.get_by_label("Encoding").select_option("Cyrillic (KOI8-R)")
    expect(one.locator(".white .name")).to_have_text("Иван")


# Keys


def test_enter_makes_a_new_line_in_either_box_and_never_runs_the_cell(notebook, one):
    keyboard, explorer = one.page.keyboard, notebook.python("id(one)")
    for tab, label in ("explore", "Comment"), ("file", "Record"):
        control(one, "mode", tab).click()
        (box := one.get_by_label(label)).fill("")
        box.click(**PRESS)
        for key in "a", "Enter", "b", "Shift+Enter", "c":
            keyboard.press(key)
        expect(box).to_have_value("a\nb\nc")
    one.get_by_label("FEN").click()
    keyboard.press("Shift+Enter")
    assert notebook.python("id(one)") == explorer
    assert notebook.python("one.study.comments[4]") == "a\nb\nc"


def test_control_z_undoes_the_typing_or_the_move_and_never_the_cell(notebook, one):
    keyboard, box = one.page.keyboard, one.get_by_label("Comment")
    notebook.panel.locator(".cm-content").first.click()
    keyboard.press("ControlOrMeta+End")
    keyboard.type(" ")
    sources = notebook.sources()
    box.click(**PRESS)
    keyboard.type("words")
    for _ in range(7):
        keyboard.press("ControlOrMeta+z")
    expect(box).to_have_value("")
    expect(box).to_be_focused()
    assert notebook.python("dict(one.study.comments)") == "{}"

    click(one, "b4 a4 a5")
    place(one).to_have_text("5 / 5")
    keyboard.press("ControlOrMeta+z")
    place(one).to_have_text("4 / 4")
    keyboard.press("ControlOrMeta+Shift+Z")
    place(one).to_have_text("5 / 5")
    assert notebook.sources() == sources != CELLS


def test_no_key_on_the_board_changes_the_notebook(notebook, one):
    sources = notebook.sources()
    control(one, "mode", "edit").click()
    control(one, "square", "a1").click(**PRESS)
    for key in *"ddxmrvabz", "Shift+M", "Control+Backspace", "Control+Shift+ArrowDown":
        one.page.keyboard.press(key)
    # This button is disabled while it has the focus.
    control(one, "undo").click()
    expect(control(one, "redo")).to_be_enabled()
    control(one, "redo").press("Enter")
    expect(control(one, "redo")).to_be_disabled()
    expect(one).to_be_focused()
    assert (notebook.python("'a1' in one.board.arrows"), notebook.sources()) == ("True", sources)


def test_running_the_cell_from_the_board_asks_first_if_there_is_work_to_lose(notebook):
    new, keyboard = another(notebook, "Explorer('6x6')"), notebook.page.keyboard
    notebook.python(first="old = new")
    click(new, "b1 b4 d4")
    place(new).to_have_text("1 / 1")
    keyboard.press("ControlOrMeta+Enter")
    alert(new).to_contain_text("drops your changes")
    assert notebook.python("new is old") == "True"
    keyboard.press("ControlOrMeta+Enter")
    place(new).to_have_text("0 / 0")


# Clicks


def held(target, meanwhile):
    """Click something, and have the kernel redraw the page while the button is down."""
    target.hover()
    target.page.mouse.down()
    meanwhile()
    target.page.wait_for_timeout(PRESS["delay"])
    target.page.mouse.up()


def test_a_click_counts_though_its_list_changes_under_it(notebook, one):
    one.get_by_label("Comment").click()
    one.page.keyboard.type("a remark")
    one.get_by_role("button", name="b6-c5/c3").click(**PRESS)
    place(one).to_have_text("2 / 4")
    remark = "one._controller.handle('comment', f'{one._controller.study.root.id} More')"
    held(one.get_by_role("button", name="b1-b4/d4"), lambda: notebook.python(remark))
    place(one).to_have_text("1 / 4")
    expect(one.locator(".moves p")).to_have_text(["More", "a remark"])

    new = another(notebook, "Explorer('Q3/4/4/3q w', show='lines')")
    until(lambda: notebook.python("new._view['working']") == "False")
    expect(line := new.locator(".lines button").first).to_have_attribute(
        "data-value", move := notebook.python("new._view['lines'][0]['move']")
    )
    improve = "new._view = {**new._view, 'lines': new._view['lines'][::-1]}"
    held(line, lambda: notebook.python(first=improve))
    expect(new.locator(".moves [aria-current]")).to_contain_text(move)
    notebook.python("new.close()")


def test_a_double_click_deletes_one_move(notebook, one):
    control(one, "delete").hover()
    for count in 1, 2:
        one.page.mouse.down(click_count=count)
        one.page.wait_for_timeout(PRESS["delay"])
        one.page.mouse.up(click_count=count)
        place(one).to_have_text("3 / 3")
    assert notebook.python("len(one.study.moves)") == "3"


def test_the_reason_for_a_refused_click_is_in_sight(notebook):
    one = notebook.explorer(0)
    place(one).to_have_text("0 / 0")
    control(one, "square", "e8").evaluate("square => square.scrollIntoView({block: 'center'})")
    expect(one.get_by_label("FEN")).not_to_be_in_viewport()
    control(one, "square", "e8").click(**PRESS)
    alert(one).to_have_text("There is no amazon on e8")
    alert(one).to_be_in_viewport(ratio=1)


def test_a_comment_that_is_typed_during_a_review_stays_and_so_does_the_mark(notebook):
    one, keyboard = notebook.explorer(0), notebook.page.keyboard
    # The review waits at a gate, so that its verdict comes between two words.
    notebook.python(
        first="""import threading
from amazons._explorer import analyst
gate, judge = threading.Event(), analyst.judge
analyst.judge = lambda *arguments: gate.wait(60) and judge(*arguments)
one.game = Game("Q3*q1 w", ["a1-d1/c1"])"""
    )
    place(one).to_have_text("1 / 1")
    control(one, "review").click(**PRESS)
    one.get_by_label("Comment").click(**PRESS)
    keyboard.type("Before")
    notebook.python("gate.set()")
    expect(one.locator(".moves b")).to_have_text("??")
    keyboard.type(" and after")
    expect(one.locator(".moves > p")).to_have_text(re.compile(r"Before and after\s.. Blunder"))
    assert notebook.python("one.study.marks[1]", first="analyst.judge = judge") == "??"


def test_the_better_move_at_a_mistake_leads_on_to_the_next_mistake(notebook, one):
    better = "{0: [Game('6x6', ['b1-b3/c4'])]}"
    marked = f"Game('6x6', one.game.moves, marks={{1: '?', 3: '??'}}, variations={better})"
    notebook.python(first=f"one.game = {marked}")
    one.get_by_role("button", name="b1-b3/c4").click(**PRESS)
    place(one).to_have_text("1 / 1")
    control(one, "mistake", 1).click(**PRESS)
    expect(one.locator(".moves [aria-current]")).to_contain_text("e1-e3/f3??")


def test_a_blitz_game_goes_on_with_the_times_of_the_turn_on_show(notebook):
    notebook.python(first="now = FakeTime()")
    new = another(notebook, "Explorer('6x6', opponent='random', clock=Clock(6e4, now=now), seed=0)")
    control(new, "start").click()
    for turns in 2, 4:
        status(new).to_contain_text("your turn")
        # As a statement this would not count, since the clocks stand still while a cell runs.
        notebook.python("setattr(now, 'seconds', now.seconds + 12000)")
        move = notebook.python("next(iter(new.board.legal_moves))")
        new.get_by_role("textbox", name="Move").fill(move)
        new.page.keyboard.press("Enter")
        place(new).to_have_text(f"{turns} / {turns}")
    control(new, "stop").click(**PRESS)
    control(new.locator(".graph"), "go", 2).click(**PRESS)
    control(new, "start").click(**PRESS)
    status(new).to_contain_text("your turn")
    assert notebook.python("new._controller.duel.seconds_left()") == "(48000.0, 60000.0)"
    expect(new.locator(".white .clock")).to_have_text(re.compile("^(800|79.):"))
    notebook.python("new.close()")


def test_switching_misere_on_with_a_network_for_normal_play_gives_a_notice(notebook):
    notebook.python(first="import numpy; flat = lambda obs: (numpy.zeros((1, 36)), numpy.zeros(1))")
    new = another(notebook, "Explorer('6x6', network=flat, show='policy')")
    control(new, "mode", "edit").click()
    control(new, "misere").click(**PRESS)
    alert(new).to_contain_text("for normal play, and this game is misère")


# These end the shared notebook, so they come last.


@pytest.mark.parametrize("ending", ["shutdown", "crash"])
def test_without_its_kernel_the_page_says_so_stops_the_clocks_and_saves_every_word(server, ending):
    games = f"amazons.read(text={THREE_GAMES!r})"
    notebook = server.open(
        f"import amazons\namazons.Explorer({games})",
        "amazons.Explorer('6x6', opponent='random', clock=amazons.Clock(9.9))",
        "",
    )
    study, blitz, keyboard = notebook.explorer(0), notebook.explorer(1), notebook.page.keyboard
    study.get_by_label("Comment").fill("First")
    control(study, "neighbour", 1).click()
    control(study, "step", -1).click()
    place(study).to_have_text("1 / 2")
    study.get_by_label("Comment").fill("Heard")
    expect(study.locator(".moves p")).to_have_text("Heard")
    pid = int(notebook.python("os.getpid()", first="import os"))
    control(blitz, "start").click()
    status(blitz).to_contain_text("your turn")
    os.kill(pid, signal.SIGSTOP)
    study.get_by_label("Comment").click()
    keyboard.type(" and [not]")
    os.kill(pid, signal.SIGKILL) if ending == "crash" else notebook.session("shutdown")
    for explorer in study, blitz:
        alert(explorer).to_contain_text("disconnected from its kernel")
    left = blitz.locator(".white .clock").text_content()
    if ending == "crash":
        notebook.page.locator(".jp-Dialog button").last.click()
    first, second, third = saved_by(study.locator(".notice .download"))
    assert (first.comments, second.comments[1].split()) == ({2: "First"}, ["Heard", "and", "[not]"])
    assert (third.headers["white"], blitz.locator(".white .clock").text_content()) == ("Cy", left)
    notebook.close()


def test_a_lesson_that_is_not_trusted_shows_its_pictures(server):
    shutil.copy(LESSONS[-1], server.folder / "lesson.ipynb")
    lesson = server.reopen("lesson.ipynb")
    picture = lesson.panel.locator(".jp-OutputArea img").first
    expect(picture).to_be_visible()
    lesson.page.wait_for_function(
        "picture => picture.naturalWidth > 0", arg=picture.element_handle()
    )
    expect(lesson.panel.get_by_text("<SVG of")).to_have_count(0)


def test_a_study_outlives_a_reload_and_without_its_kernel_says_so_and_reopens_as_a_page(server):
    notebook = server.open("import amazons\namazons.Explorer()")
    page, explorer = notebook.page, notebook.explorer(0)
    still = notebook.panel.locator(".amazons-standby")
    click(explorer, "d1")
    expect(still).to_be_hidden()
    page.keyboard.press("Shift+Enter")
    expect(notebook.panel.locator(".jp-InputPrompt").first).to_have_text("[2]:")

    click(explorer, "d1 d7 g7")
    place(explorer).to_have_text("1 / 1")
    explorer.get_by_label("Mark").select_option("?!")
    explorer.get_by_label("Comment").click(**PRESS)
    page.keyboard.type("unsaved words")
    expect(explorer.locator(".moves p")).to_have_text("unsaved words")
    # The kernel sends what the notebook saves a moment after it redraws the widget.
    expect(still.locator("iframe")).to_have_attribute("srcdoc", re.compile("unsaved words"))
    page.keyboard.press("ControlOrMeta+S")
    until(lambda: "unsaved words" in notebook.path.read_text("utf-8"))
    server.reload()
    notebook = server.reopen(notebook.path.name)
    explorer = notebook.explorer(0)
    expect(explorer.get_by_label("Comment")).to_have_value("unsaved words")
    expect(explorer.locator(".moves b")).to_have_text("?!")

    notebook.session("restartKernel")
    alert(explorer).to_contain_text("disconnected from its kernel")
    expect(control(explorer, "undo")).to_be_disabled()
    notebook.close()
    notebook = server.reopen(notebook.path.name)
    expect(notebook.panel.get_by_text("not connected to a kernel")).to_be_visible()
    frame = notebook.panel.frame_locator(".amazons-standby iframe")
    control(frame, "step", 1).click()
    place(frame).to_have_text("1 / 1")
    expect(frame.locator(".moves p")).to_have_text("unsaved words")
    expect(notebook.panel.get_by_text("model not found")).to_be_hidden()
