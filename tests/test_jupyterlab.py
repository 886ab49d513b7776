"""The explorer in real JupyterLab, driven with the mouse and the keyboard."""

import re
import shutil

import amazons
import lab
import pytest
from amazons import Board
from lab import control
from lessons import LESSONS
from page import until
from playwright.sync_api import expect

pytestmark = pytest.mark.skipif(not lab.CHROMIUM, reason="there is no chromium on PATH")

RECORD = 'Game("6x6", ["b1-b4/d4", "b6-c5/c3", "e1-e3/f3", "e6-e5/e4"], headers=headers)'


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with lab.running(tmp_path_factory.mktemp("lab")) as server:
        yield server


@pytest.fixture(scope="module")
def shared_notebook(server):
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
    one.get_by_label("FEN").click()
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
    expect(one.locator(".aside")).to_have_count(0)
    keyboard.press("Backspace")
    expect(one.locator(".aside")).to_have_count(1)
    keyboard.press("Shift+Backspace")
    expect(one.locator(".aside")).to_have_count(0)
    control(one, "undo").click()

    control(one, "mode", "file").click()
    with notebook.page.expect_download() as download:
        control(one, "download").click()
    [saved] = amazons.read(download.value.path())
    assert (saved.comments, len(saved.variations[2][0].moves)) == ({3: remark}, 2)
    control(one, "mode", "explore").click()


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
    control(one, "mode", "explore").click()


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
    page.evaluate("() => jupyterapp.shell.collapseLeft()")
    page.set_viewport_size({"width": 500, "height": 900})
    for tab in "play", "edit", "file", "explore":
        control(one, "mode", tab).click()
        expect(control(one, "mode", tab)).to_have_attribute("aria-pressed", "true")
        assert one.evaluate("root => root.scrollWidth <= root.clientWidth")
        assert one.evaluate("root => root.getBoundingClientRect().right") <= 500
    page.set_viewport_size({"width": 1300, "height": 900})


def test_jupyter_gets_its_keys_and_a_saved_explorer_reopens_as_a_picture(server):
    notebook = server.open(
        "import amazons\nruns = globals().get('runs', 0) + 1\namazons.Explorer()"
    )
    page, still = notebook.page, notebook.page.locator(".amazons-standby img")
    click(notebook.explorer(0), "d1")
    expect(still).to_be_hidden()
    page.keyboard.press("Shift+Enter")
    expect(page.locator(".jp-InputPrompt").first).to_have_text("[2]:")
    click(notebook.explorer(0), "d1")
    page.keyboard.press("ControlOrMeta+S")
    until(lambda: "amazons-standby" in notebook.path.read_text("utf-8"))
    page.evaluate("() => jupyterapp.shell.currentWidget.sessionContext.restartKernel()")
    page.close()

    page = server.reopen(notebook.path.name).page
    expect(page.locator(".amazons-standby img")).to_be_visible()
    expect(page.get_by_text("model not found")).to_be_hidden()
    page.close()


def test_a_lesson_that_is_not_trusted_shows_its_pictures(server):
    shutil.copy(LESSONS[-1], server.folder / "lesson.ipynb")
    page = server.reopen("lesson.ipynb").page
    picture = page.locator(".jp-OutputArea img").first
    expect(picture).to_be_visible()
    page.wait_for_function("picture => picture.naturalWidth > 0", arg=picture.element_handle())
    expect(page.get_by_text("<SVG of")).to_have_count(0)
    page.close()


def test_a_long_cell_does_not_lose_a_blitz_game(notebook):
    blitz = notebook.explorer(2)
    notebook.python(first="blitz.board = '6x6'")
    control(blitz, "start").click()
    status(blitz).to_contain_text("your turn")
    left = "blitz._controller.duel.seconds_left()[0]"
    cell = f"import time; before = {left}; time.sleep(0.3)"
    assert notebook.python("before == after", first=f"{cell}; after = {left}") == "True"


def test_the_page_asks_for_what_another_thread_cannot_send(server):
    notebook = server.open(
        """import amazons
from amazons._explorer.jobs import Job
from threading import current_thread
class Muted(amazons.Explorer):
    def _send(self, *message, **options):
        if not isinstance(current_thread(), Job):
            super()._send(*message, **options)
Muted("6x6", opponent="search:seconds=0.2")"""
    )
    click(notebook.explorer(0), "b1 b4 d4")
    expect(notebook.explorer(0).locator(".moves button")).to_have_count(2)
    notebook.page.close()
