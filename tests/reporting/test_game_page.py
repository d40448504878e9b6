"""The page of a game in Chromium, driven by keys and taps, against the JSON of the same game."""

import io
import os
import shutil
from collections import Counter
from pathlib import Path

import pytest

import simulator
from simulator.commands.advise.evaluator import Evaluator
from tests.helpers import write_class_strategy

pytestmark = pytest.mark.slow

NAME = "<img src=x onerror=alert(1)><!--<script>&amp;.py"
OFFLINE = "--disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update"
PHONE = {"viewport": {"width": 360, "height": 740}, "has_touch": True, "is_mobile": True}


@pytest.fixture(scope="module")
def browser():
    if not (program := os.environ.get("CHROMIUM") or shutil.which("chromium")):
        pytest.skip("Chromium is not on PATH, nor named in $CHROMIUM")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=[*OFFLINE.split(), "--disable-sync"])


@pytest.fixture(scope="module")
def game(tmp_path_factory):
    """The result, the replay and the report of a person's game, against a strategy with an awkward name."""
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("game"))
        patch.setattr("sys.stdin", io.StringIO("489\n" + "\n" * 500))
        patch.setattr(Evaluator, "budget", Evaluator.budget / 4)
        played = simulator.play("shiesta", [write_class_strategy(NAME), "saver"], preset="shithead", seed=3, out="out")
        return played.document, simulator.replay("out").document, played.report()[0].resolve()


@pytest.fixture
def visit(browser):
    """Open a file. It must ask for nothing else, and raise no error."""
    contexts, troubles = [], []

    def opened(path, **device):
        contexts.append(browser.new_context(offline=True, **device))
        page, address = contexts[-1].new_page(), Path(path).resolve().as_uri()
        for event in ("pageerror", "console", "dialog"):
            page.on(event, lambda trouble: troubles.append(trouble))
        page.on("request", lambda request: request.url == address or troubles.append(request.url))
        page.goto(address)
        return page

    yield opened
    for context in contexts:
        context.close()
    assert troubles == []


def cards(page, where):
    return page.locator(f"{where} [data-card]").evaluate_all("cards => cards.map(card => card.innerText)")


def step_of(page):
    return int(page.locator("#slider").input_value())


def when(page):
    return page.locator("#story h3 span").first.text_content()


def test_each_step_shows_the_cards_of_the_replay(game, visit):
    played, replay, report = game
    page, turns, chosen = visit(report), [], []
    last_of_turn = {move["when"]: move for move in replay["moves"]}
    for _ in range(int(page.locator("#slider").get_attribute("max"))):
        if page.locator("#story .move, #story .mistake").count():
            chosen.append(page.locator(".card.made").all_inner_texts())
        elif (move := last_of_turn[when(page)])["turn"]:
            turns.append(move["turn"])
            for zone in ("hand", "face up", "face down"):
                shown = cards(page, f"[data-seat='{move['seat']}'] [data-zone='{zone}']")
                assert Counter(shown) == Counter(move[zone.replace(" ", "_")])
            assert len(cards(page, "[data-zone=pile]")) == move["pile_size"]
        page.keyboard.press("ArrowRight")
    assert turns == list(range(1, replay["length"] + 1))
    made = iter(Counter(move.split()) for move in played["moves"])
    assert len(chosen) >= 10
    assert all(Counter(each) in made for each in chosen)
    assert (when(page), page.locator("#reading").inner_text()) == ("the end", f"{1 in played['losers']:.0%}")
    for key, step in (("ArrowRight", step_of(page)), ("ArrowLeft", step_of(page) - 1), ("Home", 0), ("ArrowLeft", 0)):
        page.keyboard.press(key)
        assert step_of(page) == step


def test_the_mistakes_are_marked_with_the_better_move(game, visit):
    played, _, report = game
    page, worst = visit(report, **PHONE), sorted(played["worst"], key=lambda each: each["turn"])
    listed, dots = page.locator("#marks button:has(.mistake)"), page.locator("#graph .mistake")
    assert listed.count() == dots.count() == len(worst) > 0
    for place, mistake in enumerate(worst):
        listed.nth(place).tap()
        assert when(page) == (f"turn {mistake['turn']}" if mistake["turn"] else "the swap")
        said = f"You chose {mistake['made']}. Better was {mistake['best']}, by {100 * mistake['cost']:.1f} points"
        assert said in page.locator("#story").inner_text()
        for marked, move in (("wrong", "made"), ("better", "best")):
            assert Counter(page.locator(f".card.{marked}").all_inner_texts()) == Counter(mistake[move].split())
    step = step_of(page)
    page.locator("#first").tap()
    dots.last.scroll_into_view_if_needed()
    dot = dots.last.bounding_box()
    page.touchscreen.tap(dot["x"] + dot["width"] / 2, dot["y"] + dot["height"] / 2)
    assert step_of(page) == step


def test_a_phone_needs_only_a_thumb(game, visit):
    page = visit(game[2], **PHONE)
    for button, step in (("forward", 1), ("forward", 2), ("back", 1), ("first", 0)):
        box = page.locator(f"#{button}").bounding_box()
        assert min(box["width"], box["height"]) >= 44
        assert box["y"] + box["height"] <= 740
        page.locator(f"#{button}").tap()
        assert step_of(page) == step
    felt, touch = page.locator("#felt").bounding_box(), page.context.new_cdp_session(page)
    for kind, xs in (("touchStart", [300]), ("touchMove", [200]), ("touchMove", [100]), ("touchEnd", [])):
        points = [{"x": x, "y": felt["y"] + 50} for x in xs]
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    page.wait_for_selector("#story h3 span:text-matches('^2 of')")
    widths = "game.steps.map((_, index) => (show(index), document.documentElement.scrollWidth))"
    assert set(page.evaluate(widths)) == {360}


def test_hidden_cards_can_be_hidden(game, visit):
    _, replay, report = game
    page = visit(report)
    assert Counter(cards(page, "[data-seat='2'] [data-zone=hand]")) == Counter(replay["moves"][1]["hand"])
    page.keyboard.press("h")
    assert cards(page, "[data-seat='2'] [data-zone=hand]") == cards(page, "[data-zone='face down']") == []
    assert page.locator("[data-seat='2']").get_by_role("img", name="a hidden card").count() == 6
    assert cards(page, "[data-seat='1'] [data-zone=hand]") == replay["moves"][0]["hand"]


def test_users_text_stays_text_in_light_and_dark(game, visit):
    backgrounds = set()
    for scheme in ("light", "dark"):
        page = visit(game[2], color_scheme=scheme)
        assert page.locator("[data-seat='2'] bdi").inner_text() == NAME
        page.keyboard.press("End")
        assert page.locator("#game img").count() == 0
        backgrounds.add(page.evaluate("getComputedStyle(document.body).backgroundColor"))
    assert len(backgrounds) == 2


def test_a_replay_of_abroasta_has_the_same_page(visit, little_work):
    table = {"players": 3, "rules": {"target": 15}, "seed": 1}
    replay = simulator.replay("abroasta", ["tactician", "lowest"], **table, html="page.html").document
    page = visit("page.html", **PHONE)
    for seat, dealt in enumerate(replay["moves"][:3], 1):
        shown = page.locator(f"[data-seat='{seat}'] .card").evaluate_all("all => all.map(card => card.dataset.card)")
        assert shown == dealt["hand"]
    assert page.get_by_role("img", name="4 of clubs").count() == 1
    page.locator("#last").tap()
    assert page.locator("[data-zone=total] .note").all_inner_texts() == [str(score) for score in replay["scores"]]
    assert page.locator("#reading").inner_text() == f"{1 not in replay['winners']:.0%}"
