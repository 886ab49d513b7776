"""Games as a web page: as a file, and in Chromium."""

import random
import re

import amazons
import lab
import pytest
from amazons import Game, NotationError
from amazons.cli import main
from helpers import annotated_game, notes
from page import MOVES
from playwright.sync_api import expect, sync_playwright
from stored import DATA, study

MARKUP = "</script><img src=x onerror=alert(1)><!-- data --> é"
needs_chromium = pytest.mark.skipif(not lab.CHROMIUM, reason="there is no chromium on PATH")


def test_a_page_is_read_back_whole(tmp_path):
    rng, path = random.Random(0), tmp_path / "games.html"
    games = [annotated_game(rng) for _ in range(30)]
    games += [Game("6x6", headers={"white": MARKUP}), amazons.play("random", "random", teams=True)]
    amazons.write(games, tmp_path / "games.sgf")
    assert main(["convert", str(tmp_path / "games.sgf"), str(path)]) == 0
    assert list(map(notes, amazons.read(path))) == list(map(notes, games))
    assert "<img" not in path.read_text("utf-8")


def test_a_page_of_version_1_opens():
    assert list(map(notes, amazons.read(DATA / "study-1.html"))) == [notes(study())]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda text: text[: text.index('"games":')], "damaged or cut short"),
        (lambda text: text.replace('{"version":1', '{"version":9'), "upgrade amazons"),
        (lambda text: text.replace('"sgf":', '"other":'), "it has no games"),
    ],
)
def test_a_damaged_page_is_refused(change, cause):
    with pytest.raises(NotationError, match=cause):
        amazons.read(text=change((DATA / "study-1.html").read_text("utf-8")))


def test_a_match_does_not_write_a_page_game_by_game(tmp_path):
    with pytest.raises(ValueError, match="convert that"):
        amazons.match("random", "random", out=tmp_path / "games.html")
    assert not list(tmp_path.iterdir())


def test_a_reviewed_standard_game_is_small(tmp_path):
    game = amazons.review(amazons.play("greedy:moves=8", "greedy", seed=0), nodes=300).game
    amazons.write(game, path := tmp_path / "game.html")
    assert path.stat().st_size < 150_000


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright, lab.chromium(playwright) as browser:
        yield browser


@pytest.fixture
def shown(browser, tmp_path):
    def show(games, **options):
        amazons.write(games, path := tmp_path / "games.html")
        page = browser.new_page(offline=True, **options)
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.on("request", lambda request: request.url == path.as_uri() or faults.append(request))
        page.goto(path.as_uri())
        return page

    faults = []
    yield show
    assert faults == []


def at(page, place):
    expect(page.locator("[data-text=place]")).to_have_text(place)


def occupied(page, width):
    """The squares with a sprite, after the two of the last move's trail."""
    moved = page.locator(".board svg > g[transform]").evaluate_all(
        "all => all.map(g => g.getAttribute('transform'))"
    )
    cells = ([int(n) // 48 - 1 for n in re.findall(r"\d+", text)] for text in moved[2:])
    return {width * y + x for x, y in cells}


@needs_chromium
def test_keys_step_through_games_and_side_lines_and_the_sgf_is_saved(shown):
    named = Game("6x6", MOVES, headers={"white": MARKUP, "event": MARKUP}, comments={1: MARKUP})
    page = shown(games := [named, study()])
    for key, turn in ("End", 3), ("ArrowLeft", 2), ("Home", 0), ("ArrowRight", 1):
        page.keyboard.press(key)
        at(page, f"{turn} / 3")
    assert occupied(page, 6) == {*(1 - named.board(1).observation()[3]).ravel().nonzero()[0]}
    for part in ".white .name", ".moves p", ".about":
        expect(page.locator(part)).to_contain_text(MARKUP)
    page.keyboard.press("PageDown")
    page.get_by_role("button", name="d1-c1/b1").click()
    at(page, "2 / 2")
    end = study().variations[0][0].variations[1][0].board()
    assert occupied(page, 4) == {*(1 - end.observation()[3]).ravel().nonzero()[0]}
    page.keyboard.press("Home")
    at(page, "0 / 1")
    with page.expect_download() as download:
        page.get_by_text("Download SGF").click()
    assert list(map(notes, amazons.read(download.value.path()))) == list(map(notes, games))


@needs_chromium
def test_a_phone_fits_the_page_and_steps_by_taps_and_swipes(shown):
    game = amazons.review(amazons.play("random", "greedy", "6x6", seed=3), nodes=30).game
    page = shown(game, viewport={"width": 360, "height": 640}, has_touch=True, is_mobile=True)
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    lab.control(page, "step", 1).tap()
    touches = page.context.new_cdp_session(page)
    for kind, xs in ("Start", [250]), ("Move", [200]), ("Move", [100]), ("End", []):
        points = [{"x": x, "y": 250} for x in xs]
        touches.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": points})
    at(page, f"2 / {len(game.moves)}")
    lab.control(page.locator(".graph"), "go", 5).click()
    at(page, f"5 / {len(game.moves)}")


@needs_chromium
def test_every_position_of_a_tree_is_reached(shown):
    def positions(game, first=1):
        for turn in range(len(game.moves) + 1):
            yield from [game.board(turn)] * (turn >= first)
            for line in game.variations[turn]:
                yield from positions(line)

    game = max(
        (annotated_game(random.Random(n)) for n in range(20)), key=lambda g: len(str(notes(g)))
    )
    page, seen = shown(game), []
    for entry in page.locator(".moves button").all():
        entry.dispatch_event("click")
        seen.append(sorted(occupied(page, 6)))
    expected = (
        (1 - board.observation()[3]).ravel().nonzero()[0].tolist() for board in positions(game)
    )
    assert sorted(seen) == sorted(expected)
