"""`advise`: its figures against values worked out by hand and against real games, and how it reads a position."""

import shlex
from pathlib import Path

import numpy as np
import pytest

import simulator
from simulator.commands.advise.document import format_chances, format_portion
from simulator.commands.advise.evaluator import gap_to_best
from simulator.commands.advise.session import Session
from simulator.errors import BadInput
from simulator.execution.driver import AS_GIVEN
from simulator.execution.jobs import Lineup
from simulator.games.shiesta import GAME, Holding, Rank, position
from simulator.games.specs import read_spec
from simulator.games.table_config import read_config
from simulator.kernel.match import winners_and_losers
from simulator.kernel.states import copy_state, snapshot
from simulator.search.rollouts import PairedComparison
from tests import snapshots
from tests.helpers import cli, cli_json, figures

SAVERS = {"against": "saver", "afterwards": "saver", "seed": 1}
EXAMPLE = {"other": "J Q ? / 5 6 8 / ?3", "pile": "5 8", "stock": 4, "preset": "shithead", "games": 300}


def advise(me, **options):
    return simulator.advise("shiesta", me, **SAVERS | options).document


def by_move(document):
    return {each["move"]: each for each in document["moves"]}


def session_at(players, seed=1, spec="saver", preset=None, rules=None):
    config, entrant = read_config(GAME, players, None, rules, preset), read_spec(GAME, spec, Path())
    return Session(GAME.coach(), Lineup(GAME, config, (entrant,) * players, AS_GIVEN, seed))


@pytest.mark.slow
def test_an_endgame_without_chance_gives_all_or_nothing():
    king, five = advise("5 K", other="9", games=200)["moves"]
    assert (king["move"], king["win_rate"], king["loss_rate"], king["verdict"]) == ("K", 1, 0, "best")
    assert (five["move"], five["win_rate"], five["behind"], five["verdict"]) == ("5", 0, 1, "worse")


@pytest.mark.parametrize(
    ("me", "options", "chances"),
    [
        # Their card is any of 50. On a king, 16 are legal: A, 2, 3 and 10. On a five, all but the 4s and 5s.
        ("5 K", {"other": "?"}, {"K": 34 / 50, "5": 7 / 50}),
        ("5 K", {"other": "/ / ?"}, {"K": 34 / 50, "5": 7 / 50}),
        ("5 K", {"other": "?", "gone": "A A A A 2 2 4"}, {"K": 33 / 43, "5": 6 / 43}),
        ("5 K", {"other": "?", "decks": 2}, {"K": 70 / 102, "5": 15 / 102}),
        ("/ / ?", {"other": "A", "pile": "K"}, {"play blind": 15 / 50}),
    ],
)
def test_endgames_with_chance_give_the_values_worked_out_by_hand(me, options, chances):
    moves = by_move(advise(me, games=40_000, **options))
    assert list(moves) == list(chances)
    for move, chance in chances.items():
        assert moves[move]["win_rate_low"] < chance < moves[move]["win_rate_high"] < moves[move]["win_rate_low"] + 0.012
        assert moves[move]["low"] <= max(chances.values()) - chance <= moves[move]["high"]


@pytest.mark.parametrize("preset", ["shiesta", *GAME.presets])
@pytest.mark.parametrize("by", ["win", "loss"])
def test_going_out_comes_first_though_every_imagined_game_is_won_without_it(preset, by):
    document = advise("A A", other="4 5 6", pile="J", preset=preset, by=by, games=20)
    best, second, *_ = document["moves"]
    assert (best["move"], best["goes_out"], best["win_rate_low"], best["loss_rate_high"]) == ("A A", True, 1, 0)
    assert (second["move"], second["goes_out"], second["win_rate"]) == ("A", False, 1)
    assert document["finding"] == "Play A A: you go out at once, and win."


def test_going_out_after_the_winner_is_no_win():
    document = advise("A A", other=["4 5 6", "/ /", "4 5"], preset="karma", games=20)
    assert document["finding"] == "Play A A: you go out at once, and so do not lose."


def test_a_lay_that_leaves_a_face_down_card_does_not_go_out():
    assert not any(each["goes_out"] for each in advise("A A / / ?", other="4 5 6", games=20)["moves"])


def test_of_moves_that_win_alike_the_quickest_comes_first():
    assert advise("K K K A", other="4 5 6", preset="karma", games=20)["moves"][0]["move"] == "K K K"


def test_a_rate_is_never_rounded_to_all_or_none():
    rates = [0, 0.0004, 0.68, 0.9996, 1]
    assert list(map(format_portion, rates)) == ["none", "under 0.1%", "68.0%", "over 99.9%", "all"]


@pytest.mark.slow
def test_a_figure_agrees_with_real_games_that_have_the_same_view():
    """The deck is small, so that many real deals look the same. The tolerance is four standard errors."""
    rules = {"without": "3+4+5+6+7+8+10+J+Q+A", "hand_size": 2, "table_size": 1, "swap": False, "opening": "free"}
    rules |= {"equal": True, "max_turns": 200}
    session, wins = session_at(2, rules=rules), {2: [], 9: []}
    for deal in range(1, 40_000):
        session.deal(deal, [0, 1])
        me, other = session.state.players[:2]
        if me.hand.count[2] and me.hand.count[9] and me.face_up.count[13] and other.face_up.count[9]:
            dealt = snapshot(session.state)
            for rank, outcomes in wins.items():
                copy_state(session.state, dealt)
                session.make([(rank, 1)])
                outcomes.append(winners_and_losers(session.match, GAME.engine_code(session.state))[0] == 1)
    moves = by_move(advise("2 9 / K / ?", other="?2 / 9 / ?", stock=4, rules=rules, games=50_000))
    for rank, outcomes in wins.items():
        assert len(outcomes) > 1_000
        assert np.mean(outcomes) == pytest.approx(moves[str(rank)]["win_rate"], abs=4 * 0.5 / len(outcomes) ** 0.5)


def test_of_many_equal_moves_none_is_called_worse_more_than_one_time_in_twenty():
    chance, false_alarms = np.random.default_rng(1), 0
    for _ in range(400):
        comparison = PairedComparison.of(chance.integers(0, 2, (100, 12, 3)).astype(float), "win")
        best = comparison.ranking()[0]
        false_alarms += any(gap_to_best(comparison, best, move).low > 0 for move in range(12))
    assert false_alarms <= 20


def test_a_seed_gives_one_answer_whatever_the_workers():
    options = EXAMPLE | {"games": 30_000}
    one, three = (figures(advise("4 9 9 K / 2 10 A / ?3", workers=workers, **options)) for workers in (1, 3))
    assert one == three
    assert one["by"] == "loss"


def test_the_why_gives_the_likeliest_turns_and_what_they_turn_on():
    """Their card cannot go on a king 34 times in 50, and the game turns on nothing else."""
    document = advise("5 K", other="?", games=2_000)
    king = document["moves"][0]
    assert (king["proved"], king["line"], king["line_players"]) == (None, ["K", "pick up", "5"], [0, 1, 0])
    assert document["why"] == [
        "Right after this move, the next player picks up about 7 times in 10.",
        "When they did, you won nearly every time; otherwise seldom or never.",
    ]


def test_a_pick_up_that_is_likeliest_and_yet_unlikely_is_explained():
    """Of the 49 cards that they may hold, the 14 from 3 to 6 cannot go on a 7. No other rank has more than 4."""
    document = advise("3 7", other="?", pile="6", preset="karma", games=2_000)
    assert document["moves"][0]["line"][:2] == ["7", "pick up"]
    assert document["why"][0].endswith("about 3 times in 10, though no other single answer is likelier.")


def test_nobody_is_advised_to_seek_a_win_that_has_gone():
    position = {"other": ["/ /", "4 Q Q"], "preset": "shithead", "games": 2}
    assert "has already won" in advise("6 K", by="win", **position)["finding"]
    assert "has already won" not in advise("6 K", **position)["finding"]


def test_an_interval_whose_ends_read_alike_is_one_figure():
    assert [format_chances(*ends) for ends in [(0, 0.0004), (0, 0.004), (0.9996, 1)]] == [
        "<0.1",
        "<0.1 to 0.4",
        ">99.9",
    ]


@pytest.mark.usefixtures("little_work")
def test_gaps_between_players_who_repeat_one_game_are_called_accidents():
    document = advise("3 3 4 4 5 6 6 8 J A", other="3 4 4 6 7 7 9 J Q K", preset="shithead", games=20)
    assert {(each["proved"], each["loss_rate"]) for each in document["moves"]} == {(None, 0), (None, 1)}
    assert "may be accidents" in document["finding"]
    assert "may be accidents" not in advise("5 K", other="?", games=200)["finding"]


def test_a_hand_is_dealt_nothing_that_it_is_said_to_lack():
    """Of the 46 cards that are no ace, 12 go on a king."""
    document = advise("5 K", other="?", lacks="1: A", games=40_000)
    assert document["moves"][0]["win_rate_low"] < 34 / 46 < document["moves"][0]["win_rate_high"]
    assert '--lacks "1 ?1: A"' in document["position"]


@pytest.mark.slow
def test_the_why_says_when_another_opponent_changes_the_best_move():
    position = {"me": "4 9 K / 2 10 A / ?3", "other": "?3 / 5 6 8 / ?3", "pile": "?6 5", "afterwards": "master"}
    strong = advise(**position, against="master", games=10_000)
    assert [each["moves"][0]["move"] for each in (strong, advise(**position, games=10_000))] == ["9", "K"]
    assert any(each.startswith("It depends on your opponents: against saver, K is") for each in strong["why"])


def test_the_swap_evaluates_each_different_row_once():
    document = advise("2 2 9 / 4 4 A / ?3", other="?3 / 6 9 Q / ?3", swap=True, preset="karma", games=1_000)
    rows = list(by_move(document))
    assert len(rows) == len(document["moves"]) == 10
    assert rows.index("2 2 A") < rows.index("4 4 9")
    assert document["finding"].startswith(f"Put {rows[0]} face up")


def test_every_kind_of_move_is_tried():
    moves = by_move(advise("4 9 9 / 2 10 A / ?3", **EXAMPLE | {"preset": "karma", "rules": {"stock_try": True}}))
    assert set(moves) == {"9", "9 9", "pick up", "try stock"}


@pytest.mark.parametrize(
    "me",
    ["4,9,9,k/2,t,a/???", "4s 9H 9♥ King / two 10d ace / ? ?2", "K 9 of hearts 4 9♥️/A T 2/?3", "4 99K/210A/?3"],
)
def test_cards_are_read_as_people_type_them(me):
    assert advise(me, **EXAMPLE)["moves"] == advise("4 9 9 K / 2 10 A / ?3", **EXAMPLE)["moves"]


@pytest.mark.parametrize("other", ["JQ / 0 / 0", "J Q / none / none", "jq / - / -"])
def test_an_empty_row_is_read_as_people_type_it(other):
    assert '--other "J Q / /"' in advise("5 K", other=other, games=2)["position"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ('--me "K K K" --other "K K"', "5 cards of rank K"),
        ('--me "4 / / 9" --other ?', "face-down card"),
        ("--me 4 --other ? --stock 51", "leave 50 at most"),
        ("--me 4 --other ?52", "only 51 are not named"),
        ('--me "4 / 5 6 7 8" --other ?', "face-up row is too long"),
        ('--me 4 --other "/ / ?4"', "face-down row is too long"),
        ('--me "/ /" --other ?', "already over"),
        ('--me 4 --other "/ /" --preset shithead', "already over"),
        ('--me 4 --other ? --other ""', "already over"),
        ('--me "4 ?" --other ?', "your own hand"),
        ('--me 4 --other "? / ?"', "a face-up row"),
        ("--me 4 --other ? --pile 1", "'1' is not a card"),
        ("--me 4 --other 23", "write ?23"),
        ("--me 4 --other 3?", "write ?3"),
        ("--me 4 --other ? --pile 22,5", "write ?22"),
        ("--me 4 --other ? --gone 23", "Name the cards"),
        ("--me 4 --other ? --pile 10", "burn card"),
        ("--me joker --other ?", "jokers"),
        ("--me 4 --other ?999999", "more cards than any table"),
        ("--me 4", "--other"),
        ("--me 4 --other ? --players 3", "give 2 seats"),
        ("--me 4 --other ? --seen 5", "must be in that hand"),
        ("--me 4 --other ? --swap", "Write each seat in full"),
        ("--me 4 --other ? --swap --rule swap=false", "no swap"),
    ],
)
def test_an_impossible_position_exits_2_with_the_cause(options, cause):
    result = cli("advise", "shiesta", *shlex.split(options))
    assert result.exit_code == 2
    assert cause in result.stderr


def test_a_game_without_turns_is_sent_to_review():
    with pytest.raises(BadInput, match="review abroasta"):
        simulator.advise("abroasta", "4", other="?")


def test_with_no_legal_card_it_says_so():
    document = cli_json("advise", "shiesta", "--me", "4 5", "--other", "9", "--pile", "K", "--games", 50)
    assert document["finding"].startswith("You have no legal card, so you must pick up the pile, but against")
    assert (document["moves"][0]["proved"], document["moves"][0]["line"]) == ("loss", ["pick up", "9"])


def test_unfinished_games_are_no_wins_and_are_mentioned():
    document = advise("4 5 6 8", other="?5", rules={"max_turns": 3}, games=50)
    assert {(each["win_rate"], each["unfinished"]) for each in document["moves"]} == {(0, 50)}
    assert "100% reached the limit" in document["finding"]


def test_snapshot_of_advice():
    options = "--against saver --afterwards saver --games 2000 --seed 1"
    snapshots.check("advise", cli("advise", "shiesta", "--me", "5 K", "--other", "?", *options.split()).stdout)


def test_the_plot_shows_each_gap():
    (axes,) = simulator.advise("shiesta", "5 K", other="9", games=50, **SAVERS).plot().axes
    assert [label.get_text() for label in axes.get_yticklabels()] == ["K", "5"]
    assert [line.get_xdata()[0] for line in axes.lines if line.get_marker() == "o"] == [0, 100]


def test_position_takes_unknown_cards():
    view = position("4 9", face_down="?3", others=[Holding("J ?4", "5", "?", seen="J")], stock="?6", gone="K K")
    assert (view.hand_size(1), view.face_down_size(0), view.stock_size) == (5, 3, 6)
    assert (view.gone(Rank.KING), view.gone(Rank.ACE), view.unseen(Rank.ACE), view.unseen(Rank.JACK)) == (2, 0, 4, 3)
    assert position("4 9").gone(Rank.ACE) == 4
