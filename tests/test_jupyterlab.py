"""The explorer in real JupyterLab, driven with the mouse and the keyboard."""

import lab
import pytest
from amazons import Board
from lab import control
from playwright.sync_api import expect

pytestmark = pytest.mark.skipif(not lab.CHROMIUM, reason="there is no chromium on PATH")

RECORD = 'Game("6x6", ["b1-b4/d4", "b6-c5/c3", "e1-e3/f3", "e6-e5/e4"], headers=headers)'


@pytest.fixture(scope="module")
def shared_notebook(tmp_path_factory):
    with lab.running(tmp_path_factory.mktemp("lab")) as server:
        notebook = server.open(
            "from amazons import *\none = Explorer()\none",
            "two = Explorer()\ntwo",
            "blitz = Explorer('6x6', opponent='search:seconds=600', clock=Clock(36000))\nblitz",
        )
        expect(notebook.explorer(2)).to_be_visible()
        yield notebook
        assert notebook.errors == []
        allowed = server.url, "data:", "blob:"
        assert [url for url in notebook.requests if not url.startswith(allowed)] == []


@pytest.fixture
def notebook(shared_notebook):
    shared_notebook.python(first="one.board = two.board = Board(); headers = {}")
    return shared_notebook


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
    place = expect(one.locator("[data-text=place]"))
    control(one, "step", -1).click()
    place.to_have_text("3 / 4")
    for key, turn in [("Home", 0), ("ArrowRight", 1), ("End", 4), ("ArrowLeft", 3)]:
        notebook.page.keyboard.press(key)
        place.to_have_text(f"{turn} / 4")
    one.get_by_role("slider").fill("1")
    place.to_have_text("1 / 4")
    control(one.locator(".graph"), "go", 2).click()
    place.to_have_text("2 / 4")

    click(one, "b4 a4 a5")
    expect(one.locator(".aside")).to_contain_text("b4-a4/a5")
    one.get_by_text("Leave the side line").click()
    place.to_have_text("2 / 4")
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
    notebook.page.keyboard.press("ControlOrMeta+A")
    notebook.page.keyboard.press("ControlOrMeta+V")
    expect(one.get_by_role("alert")).to_contain_text('Bad FEN "Q3/<b>q w"')
    assert notebook.python("one.board == Board('6x6')") == "True"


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
