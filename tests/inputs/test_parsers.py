from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from simulator import BadInput
from simulator.games import find_game
from simulator.games.specs import read_spec
from simulator.games.table_config import read_preset, read_rules
from simulator.inputs.text import MAX_GAMES, read_games, read_series
from tests.helpers import examples

PIECES = [
    "saver",
    "priority",
    "lowest",
    ":",
    ",",
    "=",
    ".",
    "..",
    ".py",
    ".toml",
    "order",
    "swap",
    "reaction",
    "wild",
    "target",
]
PIECES += ["1", "0", "-", "e", "999", "k", "nan", "inf", " ", "~", "/", "\0", "\n", "²", "٣", "\ud800", "9" * 5000]
texts = st.text() | st.lists(st.sampled_from(PIECES), max_size=6).map("".join)
games = st.sampled_from(["shiesta", "abroasta"]).map(find_game)


@examples(600)
@given(games, texts)
@example(find_game("shiesta"), "9" * 5000 + "/mine.py")
@example(find_game("shiesta"), "9" * 5000 + "/model.npz")
def test_any_text_gives_a_value_or_bad_input(game, text):
    with suppress(BadInput):
        assert 1 <= read_games(text) <= MAX_GAMES
    with suppress(BadInput):
        assert read_series("decks", text)
    with suppress(BadInput):
        assert read_preset(game, text).keys() <= game.rules.keys()
    for rule in (text, *(f"{name}={text}" for name in game.rules)):
        with suppress(BadInput):
            assert read_rules(game, [rule]).keys() <= game.rules.keys()
    for spec in (text, f"lowest:{text}", f"priority:order={text}", f"lowest:eye={text}"):
        with suppress(BadInput):
            assert read_spec(game, spec, Path()).strategy.game == game.name


@pytest.mark.parametrize(
    "given", ["1M", " 1m ", "1000k", "1e6", "1,000,000", "1_000_000", "1 000 000", 1e6, np.int64(10**6), "0.001B"]
)
def test_ways_to_write_a_million(given):
    assert read_games(given) == 1_000_000


@pytest.mark.parametrize(
    "given", ["0", "1.5", "1e30", "-1", "", "1,5", "0,005", "1.000", "many", True, float("nan"), 10**15 + 1]
)
def test_what_is_no_number_of_games(given):
    with pytest.raises(BadInput, match="10\\^15"):
        read_games(given)


@pytest.mark.parametrize("given", ["1..3", "1, 2,3", " 1 .. 2 ,3", [1, 2, 3], range(1, 4), np.arange(1, 4), ["1..3"]])
def test_ways_to_write_an_axis(given):
    assert [int(value) for value in read_series("decks", given)] == [1, 2, 3]


def test_rules_ignore_case_spaces_and_the_spelling_of_values():
    typed = [" Equal = YES", "equal=1", "SWAP=off", "burn=t", "Skip=Jack", "glass=NONE", "hand-size=3"]
    expected = {"equal": True, "swap": False, "burn": "10", "skip": "J", "glass": "none", "hand_size": 3}
    assert read_rules(find_game("shiesta"), typed) == expected


def test_a_spec_is_tidied_and_spelled_out():
    entrant = read_spec(find_game(" ABROASTA "), " Lowest : EYE = 0.50 ", Path())
    assert (entrant.as_typed, entrant.spec) == ("lowest:eye=0.5", "lowest:reaction=0.6,eye=0.5")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le"])
def test_a_preset_file_however_it_was_saved(encoding):
    Path("ours.toml").write_bytes('Equal = true\r\nglass = 8\r\nLOW = "None"\r\n'.encode(encoding))
    assert read_preset(find_game("shiesta"), "ours.toml") == {"equal": True, "glass": "8", "low": "none"}
