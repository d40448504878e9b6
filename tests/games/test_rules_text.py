"""A table's rules, as `rules` spells them out."""

import random

import pytest

from simulator.games import find_game
from simulator.games.table_config import read_config
from tests.games.shiesta.mixtures import mixture
from tests.helpers import cli, cli_json, write

# Under these, every option of Shiesta can come into play.
RICH = {"glass": 8, "skip": 9, "four_burns": True, "starter": "lowest"}
OTHER_VALUE = {
    "custom": "mine.py",
    "starter": "face_up",
    "starter_tie": "lot",
    "opening": "free",
    "without": "5",
    "leftover": "aside",
}


def text_of(game, players=3, preset=None, **rules):
    found = find_game(game)
    return found.rules_text(read_config(found, players, None, rules, preset))


@pytest.mark.parametrize(("game", "base"), [("shiesta", RICH), ("abroasta", {})])
def test_every_option_changes_the_text_in_its_own_way(game, base):
    texts = {"nothing": text_of(game, **base)}
    write("mine.py", f"{find_game(game).hooks.points[0].form} pass")
    for name, option in find_game(game).rules.items():
        given = base.get(name, option.default)
        other = not given if isinstance(given, bool) else OTHER_VALUE.get(name, "4")
        if name != "reaction_floor":  # a model of people, which a group does not play by
            texts[name] = text_of(game, **base | {name: other})
    assert len(set(texts.values())) == len(texts)


@pytest.mark.parametrize(
    ("table", "said"),
    [
        ({"players": 5}, "a hand of 4. The stock is the rest: 2 cards."),
        ({"players": 5}, "draw up to 5 cards"),
        ({}, "- 7: Play changes direction. The next card must be 7 or lower"),
        ({}, "- 10: Goes on anything but a 7. It leaves the game with the pile. The next player starts a new one."),
        ({}, "The next player takes the pile, and misses their turn."),
        ({}, "one rank, higher than the top"),
        ({"burn_up_to": "Q", "burn_on_low": True}, "- 10: Goes on anything but a K or A."),
        ({"low_strict": True, "low_on_any": True}, "- 7: Goes on anything. Play changes direction. The next card must"),
        ({"low_strict": True}, "must be lower than 7"),
        ({"jokers": 2, "without": "4+5"}, "1 deck, with 2 jokers, without any 4 or 5: 46 cards."),
        ({"jokers": 2}, "- 2, joker: Goes on anything. Anything may follow."),
        ({"again": 3}, "The next player takes the pile. You take another turn."),
        ({"preset": "shithead"}, "Whoever has the lowest of 3 4 5 6 8 9 J Q K A in hand starts."),
        ({"preset": "shithead"}, "You start a new pile. A 7 between them breaks the four."),
        ({"preset": "classic"}, "the first in the order 3 4 5 6 7 8 9 J Q K A 2 10."),
        ({"preset": "vandtia"}, "A tie is drawn by lot."),
        ({"preset": "jokers"}, "- joker: Goes on anything. Play changes direction. The card under it still counts"),
    ],
)
def test_what_the_text_says(table, said):
    assert said in text_of("shiesta", **table)


def test_nothing_is_said_of_cards_that_are_not_there():
    text = text_of("shiesta", attack="joker", without=7, table_size=0, face_up_pickup=True)
    assert [word for word in ("joker", "direction", "face", "Four") if word in text] == []


def test_any_mixture_of_rules_has_a_text():
    for seed in range(300):
        text = text_of("shiesta", 2 + seed % 5, **mixture(random.Random(seed)))
        assert all(paragraph.endswith(".") for paragraph in text.split("\n\n"))


def test_abroasta_tells_the_deal_and_the_places():
    text = text_of("abroasta", 5)
    assert "Deal 20 cards to each. The first 4 seats dealt get one more." in text
    assert "2 for spades, 1 for diamonds, 1 for hearts, 1 for clubs." in text


@pytest.mark.parametrize("words", ["shiesta --preset classic --rule jokers=2 --decks 2", "abroasta --players 3"])
def test_the_command_prints_the_text_of_its_json(words):
    document, printed = cli_json("rules", *words.split()), cli("rules", *words.split()).stdout
    table, game = document["table"], find_game(document["game"])
    assert document["text"] == game.rules_text(
        read_config(game, table["players"], table["decks"], table["rules"], None)
    )
    assert printed.split("\n\n", 1)[1].split() == document["text"].split()
    assert document.keys() - cli_json("rules", document["game"]).keys() == {"table", "text"}
    assert max(map(len, printed.splitlines())) <= 80
