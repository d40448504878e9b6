"""`play`, through standard input."""

import io
import json
import re
from collections import Counter
from itertools import takewhile
from pathlib import Path

import pytest
from typer.testing import CliRunner

import simulator
from simulator.cli import app
from simulator.errors import BadInput, StrategyFailed
from simulator.games.shiesta import GAME
from simulator.games.table_config import read_config
from tests import snapshots
from tests.helpers import figures, write, write_class_strategy

TABLE = ["shiesta", "-s", "saver", "--players", "3", "--preset", "shithead", "--seed", "3"]
ENOUGH = "\n" * 500
COUNTING_BOT = """
from simulator.games.shiesta import *
@strategy
class Bot:
    turns = 0
    def __call__(self, view):
        self.turns += 1
        return lay_cheapest(view) if self.turns % 3 else Lay(highest(view.legal), 1)
"""


pytestmark = pytest.mark.usefixtures("little_work")


def typing(lines, *words, columns=80):
    result = CliRunner().invoke(app, words, input=lines, env={"COLUMNS": str(columns)}, catch_exceptions=False)
    assert result.exit_code == 0, result.stderr
    return result


def tables_in(printed):
    """For each turn that was drawn, each seat's three zones."""
    for turn, body in re.findall(r"╭─ Turn (\d+) .*?\n(.*?)\n│ +│\n", printed, re.S):
        header, *rows = body.splitlines()
        edges, seats = [1, *map(header.index, ("hand", "face up", "face down")), -1], {}
        for row in rows:
            name, *zones = (row[start:end].strip() for start, end in zip(edges, edges[1:], strict=False))  # noqa: RUF007
            seat = seats.setdefault(name or list(seats)[-1], [[], [], []])
            for cards, zone in zip(seat, zones, strict=True):
                cards += zone.split()
        yield int(turn), seats


def seen_taken(events, seat, before_turn):
    """The cards that everyone saw enter a seat's hand, worked out from the umpire's account."""
    seen, dealt = Counter(), Counter()
    for event in (each for each in events if each["seat"] == seat and each["turn"] < before_turn):
        if event["event"] == "dealt":
            dealt = Counter(event["face_up"])
        elif event["event"] == "swapped":
            seen = dealt - Counter(event["face_up"])
        elif event["event"] == "laid":
            seen -= Counter(event["cards"])
        elif event["event"] in ("picked_up", "failed_blind", "attacked"):
            seen += Counter(event.get("taken", event["cards"]))
    return seen


@pytest.mark.parametrize("table", [TABLE, TABLE[:5] + TABLE[7:]], ids=["shithead", "published"])
def test_a_whole_game_shows_no_hidden_card(table):
    printed = typing(ENOUGH, "play", *table, "--out", "game").stdout
    replay = simulator.replay("game").document
    tables = list(tables_in(printed))
    assert len(tables) == len(simulator.load("game").document["moves"]) - 1 > 8
    for turn, seats in tables:
        assert {card for zones in seats.values() for card in zones[2]} <= {"?", "-"}
        for seat, name in ((2, "saver"), (3, "saver #2")):
            assert Counter(card for card in seats[name][0] if card[0] not in "?-") == seen_taken(
                replay["moves"], seat, turn
            )
    told = re.findall(r"^saver(?: #2)? (.*)", printed, re.M)
    named = [card for line in told for card in re.findall(r"\b(10|[2-9JQKA])\b(?! card)", line)]
    shown = ("laid", "laid_blind", "failed_blind")
    watched = takewhile(lambda each: (each["seat"], each["event"]) != (1, "went_out"), replay["moves"])
    assert named == [card for each in watched if each["seat"] > 1 and each["event"] in shown for card in each["cards"]]
    assert f"After {replay['length']} turns, the win goes to" in printed
    assert ("You win!" in printed) == (replay["winners"] == [1])


def test_taking_every_default_is_the_game_of_saver():
    played = json.loads(typing(ENOUGH, "play", *TABLE, "--no-save", "--json").stdout)
    replay = simulator.replay("shiesta", ["saver"], players=3, preset="shithead", seed=3, deal=1).document
    assert all(played[name] == replay[name] for name in ("scores", "length", "winners", "losers"))


@pytest.mark.slow
@pytest.mark.parametrize("ending", ["quit\n\n\n", ""])
def test_a_game_that_is_left_resumes_to_the_same_end(ending):
    typing(ENOUGH, "play", *TABLE, "--out", "whole")
    assert "cardsim resume left" in typing(f"\nhint\n\nnonsense\n\n{ending}", "play", *TABLE, "--out", "left").stdout
    assert "winners" not in simulator.replay("left").document
    assert simulator.review("left", guesses=4).decisions == 2
    assert "Your move" in typing("\n" + ending, "resume", "left").stdout
    typing(ENOUGH, "resume", "left")
    assert figures(simulator.load("left")) == figures(simulator.load("whole"))
    assert simulator.review("left", guesses=4).decisions == simulator.load("whole").decisions
    assert all(path.exists() for path in simulator.load("whole").report())


def test_play_that_goes_on_without_me_is_summed_up():
    printed = typing(ENOUGH, "play", *TABLE, "--out", "game").stdout
    replay = simulator.replay("game").document
    mine, next_out = (each for each in replay["moves"] if each["event"] == "went_out")
    assert (mine["seat"], next_out["seat"], replay["losers"]) == (1, 2, [3])
    turns = replay["length"] - mine["turn"]
    summary = f"The others play on for {turns} turns. Out next: saver. Left with cards: saver #2."
    assert printed.partition("You are out.")[2].partition("You win!")[0].split() == summary.split()


@pytest.mark.slow
def test_a_game_with_moves_taken_back_is_the_game_of_those_that_stand():
    bot = write("bot.py", COUNTING_BOT)  # it would play otherwise if it remembered the turns that were taken back
    table = ["shiesta", "-s", bot, *TABLE[3:]]
    typing(ENOUGH, "play", *table, "--out", "straight")
    printed = typing("undo\nkeep\n\n\nundo\nUNDO\nundo\nundo\nquit\n", "play", *table, "--out", "game").stdout
    assert printed.count("You have made no move to take back.") == 2
    assert "You lay" not in printed.partition("You take back")[2]
    assert simulator.review("game", guesses=2).decisions == 0
    typing(ENOUGH, "resume", "game")
    game, straight = figures(simulator.load("game")), figures(simulator.load("straight"))
    assert [each["number"] for each in game["undone"]] == [3, 2, 1]
    assert [each["move"] for each in game["undone"]] == re.findall(r"You take back (.*)\.", printed)
    assert game["finding"].startswith(f"{straight['finding']} You took back 3 moves")
    assert game | {"undone": [], "finding": ""} == straight | {"finding": ""}
    assert figures(simulator.replay("game")) == figures(simulator.replay("straight"))
    typing("\n\n\n\nundo\nundo\n" + ENOUGH, "play", *table, "--out", "unbroken")
    assert simulator.load("unbroken").document["moves"] == straight["moves"]


@pytest.mark.parametrize(
    ("typed", "move"),
    [("99", "9 9"), ("1010", "10 10"), ("tT", "10 10"), ("KK", "K K"), ("play kk K", "K K K"), ("10", "10")],
)
def test_cards_may_be_typed_without_spaces(typed, move):
    position = {"me": "9 9 10 10 K K K / 2 4 A / ?3", "other": ["?3"], "pile": "8"}
    state = GAME.coach().read_position(read_config(GAME, 2, None, None, None), position)
    assert GAME.coach().read_move(state, typed).text == move


def test_the_rules_can_be_read_at_the_table():
    printed = typing("rules\nquit\n", "play", *TABLE, "--no-save").stdout
    assert " ".join(GAME.rules_text(read_config(GAME, 3, None, None, "shithead")).split()) in " ".join(printed.split())


def test_a_hint_says_which_move_goes_out():
    rules = ["hand_size=4", "table_size=0", "without=3+4+5+6+7+8+9+10+J+Q+K", "opening=free"]
    table = ["shiesta", "-s", "saver", "--players", "2", "--seed", "3", *(f"--rule={each}" for each in rules)]
    printed = typing("hint\n\n" * 9, "play", *table, "--no-save").stdout
    assert re.search(r"^(2 2|A A).*: best; you go out at once, and win$", printed, re.M)
    assert re.search(r"; you (win|lose) by force, within \d+ turns$", printed, re.M)
    unproved = typing("hint\nquit\n", "play", *TABLE, "--by", "win", "--no-save").stdout
    assert re.search(r"; you won .* of the imagined games", unproved)


def test_ctrl_c_keeps_the_game(monkeypatch):
    class Interrupting(io.StringIO):
        def readline(self):
            if line := super().readline():
                return line
            raise KeyboardInterrupt

    monkeypatch.setattr("sys.stdin", Interrupting("keep\n"))
    with pytest.raises(KeyboardInterrupt) as stopped:
        simulator.play("shiesta", "saver", players=3, preset="shithead", seed=3, out="game")
    assert "cardsim resume game" in stopped.value.__notes__[0]
    assert json.loads(Path("game/checkpoint.json").read_text())["progress"] == {"moves": ["4 8 9"]}


def test_a_stored_move_that_does_not_fit_is_refused():
    typing(ENOUGH, "play", *TABLE, "--out", "game")
    stored = json.loads(Path("game/result.json").read_text())
    Path("game/result.json").write_text(json.dumps(stored | {"moves": ["A A A"]}))
    with pytest.raises(BadInput, match="does not fit"):
        simulator.review("game")


def test_snapshot_of_a_narrow_terminal_with_illegal_moves():
    printed = typing("help\n2 2\nq,J 2h\n9\n\nzz\npick up\n9 9\nquit\n", "play", *TABLE, "--no-save", columns=50).stdout
    assert max(map(len, printed.splitlines())) <= 50
    snapshots.check("play", printed)


@pytest.mark.parametrize(
    ("typed", "reason"),
    [
        ("4", "4 does not go on 8"),
        ("9 K", "of one rank"),
        ("9 9 9", "only 2 of rank 9"),
        ("999", "only 2 of rank 9"),
        ("101", "not a card"),
        ("Q", "no Q in your hand"),
        ("A", "face up, and has to wait"),
        ("pick up", "only when you have no legal card"),
        ("try stock", "no stock_try"),
        ("?", "Name each card"),
    ],
)
def test_an_illegal_move_is_given_its_reason(typed, reason):
    position = {"me": "4 9 9 K / 2 10 A / ?3", "other": ["?3"], "pile": "8"}
    state = GAME.coach().read_position(read_config(GAME, 2, None, None, None), position)
    with pytest.raises(BadInput, match=reason):
        GAME.coach().read_move(state, typed)


def test_an_opponents_fault_is_explained_from_the_game_that_was_played(monkeypatch):
    bot = write_class_strategy("bot.py", "lay_cheapest(view) if view.turn < 6 else 1 // 0")
    monkeypatch.setattr("sys.stdin", io.StringIO(ENOUGH))
    with pytest.raises(StrategyFailed) as in_play:
        simulator.play("shiesta", bot, players=2, seed=3, out="game")
    assert str(in_play.value).startswith("The strategy bot.py, in seat 2, raised ZeroDivisionError")
    assert "line 5" in str(in_play.value)
    for command in (simulator.replay, simulator.review):
        with pytest.raises(StrategyFailed) as later:
            command("game")
        assert str(later.value) == str(in_play.value)


def test_a_game_is_reviewed_by_the_measure_that_it_was_played_for():
    typing("\nquit\n", "play", *TABLE, "--by", "win", "--out", "game")
    assert [simulator.review("game", guesses=2, by=by).by for by in (None, "loss")] == ["win", "loss"]


@pytest.mark.parametrize(
    "words",
    ["play shiesta -s saver", "review shiesta --games 1 --guesses 2", "advise shiesta --me 4 --other ? --games 2"],
)
def test_the_expert_says_when_it_was_not_trained_for_the_table(words):
    table = ["--players", "2", "--rule", "hand_size=20", "--rule", "max_turns=50", "--seed", "1", "--no-save"]
    assert "champion was not trained with hand_size=20" in typing("quit\n", *words.split(), *table).stderr
