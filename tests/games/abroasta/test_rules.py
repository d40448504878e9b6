"""Each rule and reading, from a position set by hand. The engine's steps run here as plain Python."""

import statistics

import pytest

import simulator
from simulator.games.abroasta import (
    LARGEST,
    OPEN,
    SMALLEST,
    WAIT,
    Rank,
    Reach,
    Suit,
    each,
    engine,
    position,
    slap_position,
)
from simulator.games.abroasta.cards import lay
from simulator.games.abroasta.game import GAME
from simulator.games.abroasta.narration import cards_in
from simulator.games.abroasta.state import EYE, REACH, REACTION, SLAP
from simulator.games.abroasta.timeline import land_next, restart_clock, start_action
from simulator.games.abroasta.view import smallest_looking
from simulator.kernel.match import NOBODY

OTHERS = ["9", "9", "9", "9"]
ILLEGAL = "illegal"


def sizes(view):
    return [view.pile_size(pile) for pile in range(view.piles)]


def steady(view, reactions):
    """The table, with reaction times that hardly vary."""
    view._state.rules.reaction_floor = 0.999
    for seat, reaction in zip(view._state.match.seats, reactions, strict=False):
        seat.agent.traits[REACTION] = reaction
    restart_clock(view._state)
    return view._state


def race(state, choose):
    """Everyone plays by `choose`. Gives the finisher, or ILLEGAL."""
    state.progress.to_ask = engine.seats_with_a_move(state)
    while engine.advance(state) == REACH:
        view = engine.look_at_race(state)
        if not engine.may_reach(view, reach := choose(view)):
            return ILLEGAL
        engine.start_reach(state, reach)
    return state.progress.finisher


def slap(state, finisher):
    """Everyone aims at the smallest pile, and the game ends. Gives the highest total."""
    state.rules.target = 1
    engine.begin_slap(state, finisher)
    while engine.advance(state) == SLAP:
        engine.aim(state, smallest_looking(engine.look_at_slap(state)))
    return engine.highest_total(state)


@pytest.mark.parametrize(("players", "places"), [(2, [1, 1, 0, 0]), (4, [1, 1, 1, 1]), (5, [2, 1, 1, 1])])
def test_starter_places_go_to_the_suits_in_order(players, places):
    view = position("2", others=OTHERS[: players - 1])
    assert [view.free_places(suit) for suit in Suit] == places


@pytest.mark.parametrize(
    ("hand", "piles", "moves"),
    [
        ("AS 2", [], [OPEN]),
        ("AH 2", [], []),
        ("AS 2 3 6", [("S", 1), ("D", 5)], [2, 6]),
        ("AS", [("S", 13)], [Rank.ACE]),
        ("AD", [("S", 13)], [OPEN]),
        ("AD AH", [("S", 13)], [OPEN, Rank.ACE]),
        ("2", [("S", 14)], [2]),
    ],
)
def test_what_is_legal(hand, piles, moves):
    assert list(each(position(hand, piles=piles, others=["9"], decks=2).legal)) == moves


@pytest.mark.parametrize(("which", "expected"), [(SMALLEST, [15, 3]), (LARGEST, [16, 2])])
def test_a_move_chooses_among_piles_with_the_same_top(which, expected):
    view = position("3 3", piles=[("S", 15), ("D", 2)])
    lay(view._state, 0, 3, which)
    assert (sizes(view), list(each(view.wanting(3))) != []) == (expected, True)


def test_the_first_fitting_ace_and_the_four_of_clubs_leave_first():
    view = position("AS AH AC 4 4C", piles=[("S", 3)], decks=2)
    lay(view._state, 0, OPEN, SMALLEST)
    lay(view._state, 0, 4, SMALLEST)
    assert cards_in(view._state.players[0]) == ["AS", "AC", "4"]
    assert (view.aces_laid(Suit.HEARTS), view.club_fours_laid, view.free_places(Suit.HEARTS)) == (1, 1, 0)


def test_an_action_takes_the_floor_and_an_exponential_share():
    table, times = steady(position("2"), [2.0]), []
    table.rules.reaction_floor = 0.25
    for _ in range(4000):
        restart_clock(table)
        start_action(table, 0)
        assert land_next(table) == 0
        times.append(table.clock)
    assert 0.5 <= min(times) < 0.51
    assert statistics.mean(times) == pytest.approx(2.0, abs=0.1)  # four standard errors
    assert statistics.stdev(times) == pytest.approx(1.5, abs=0.14)


def test_the_earliest_reach_lands_and_a_late_one_misses():
    view = position("2 3", piles=[("S", 1)], others=["2 4"])
    assert race(steady(view, [1.0, 0.9]), GAME.strategy("lowest")) == 1
    assert (cards_in(view._state.players[0]), sizes(view)) == (["2"], [4])


def test_a_reach_lands_on_the_pile_that_fits_when_it_arrives():
    view = position("3", piles=[("S", 2), ("D", 1)], others=["3 2 K"])
    assert race(steady(view, [5.0, 1.0]), GAME.strategy("highest")) == 0
    assert sizes(view) == [3, 3]


def test_when_all_wait_one_is_drawn_and_must_move():
    tables = (steady(position("2", piles=[("S", 1)], others=["2", "9"], seed=seed), [1, 1, 1]) for seed in range(400))
    finishers = [race(table, lambda view: Reach(2, SMALLEST) if view.must_move else WAIT) for table in tables]
    assert set(finishers) == {0, 1}
    assert finishers.count(0) == pytest.approx(200, abs=40)  # four standard errors


@pytest.mark.parametrize("answer", [WAIT, Reach(3, SMALLEST), Reach(2, 2), Reach(66, SMALLEST)])
def test_an_illegal_reach_is_refused(answer):
    assert race(steady(position("2 3", piles=[("S", 1)], others=["9"]), [1, 1]), lambda view: answer) == ILLEGAL


def test_a_race_in_which_nobody_can_move_is_blocked():
    assert race(position("5", piles=[("S", 1)], others=["9"])._state, None) == NOBODY


@pytest.mark.parametrize(("finisher", "scores"), [(0, [1, 9 + 8, 5]), (NOBODY, [9, 5 + 8, 1])])
def test_the_finisher_chooses_first_then_the_quickest_and_a_free_place_is_one_card(finisher, scores):
    view = position("", piles=[("S", 9), ("D", 5)], others=["4C 4 K", "Q"])
    table = steady(view, [9.0, 2.0, 1.0])
    assert slap(table, finisher) == max(scores)
    assert [view.total(seat) for seat in range(3)] == scores


def test_each_four_of_clubs_costs_the_penalty():
    view = position("4C 4C", piles=[("S", 1), ("D", 1)], others=["9"], decks=2, rules={"penalty": 5})
    assert slap(steady(view, [1, 1]), NOBODY) == 11


def test_a_poor_eye_sees_sizes_times_a_lognormal_and_the_order_tells_nothing():
    table, errors, firsts = position("2", piles=[("S", 9), ("D", 5)], others=["9"])._state, [], []
    table.match.seats[0].agent.traits[EYE] = 0.01
    table.progress.free_piles = 0b11
    for _ in range(2000):
        engine.perceive_piles(table, 0)
        errors.append(max(table.perceived.looks[:2]) / 9 - 1)
        firsts.append(table.perceived.pile[0])
    assert (statistics.mean(errors), statistics.stdev(errors)) == pytest.approx((0, 0.01), abs=0.001)
    assert statistics.mean(firsts) == pytest.approx(0.5, abs=0.045)  # four standard errors


@pytest.mark.parametrize(("leftover", "held"), [("deal", [18, 17, 17, 17, 18, 17]), ("aside", [17] * 6)])
def test_the_odd_cards_go_to_the_first_seats_dealt_or_aside(leftover, held):
    moves = simulator.replay("abroasta", players=3, seed=1, rules={"leftover": leftover}).document["moves"]
    assert [len(move["hand"]) for move in moves if move["event"] == "dealt"][:6] == held


def test_a_game_ends_with_the_round_in_which_a_total_reaches_the_target():
    first_round = simulator.replay("abroasta", seed=1, rules={"target": 1})
    highest = max(first_round.scores)
    assert first_round.length == simulator.replay("abroasta", seed=1, rules={"target": highest}).length == 1
    assert simulator.replay("abroasta", seed=1, rules={"target": highest + 1}).length == 2
    assert all(first_round.scores[seat - 1] == min(first_round.scores) for seat in first_round.winners)


@pytest.mark.parametrize(("players", "decks"), [(2, 1), (4, 1), (5, 2), (9, 3)])
def test_there_is_a_deck_for_every_four_players(players, decks):
    assert simulator.run("abroasta", players=players, games=1).decks == decks


@pytest.mark.parametrize(
    ("name", "hand", "must_move", "expected"),
    [
        ("lowest", "AD 2", False, Reach(OPEN, SMALLEST)),
        ("highest", "AD 2", False, Reach(2, LARGEST)),
        ("hoarder", "AD 5", False, WAIT),
        ("hoarder", "AD 5", True, Reach(OPEN, LARGEST)),
        ("hoarder", "AD", False, Reach(OPEN, LARGEST)),
        ("hoarder", "AD AH 5", False, Reach(OPEN, LARGEST)),
    ],
)
def test_baselines(name, hand, must_move, expected):
    assert GAME.strategy(name)(position(hand, piles=[("S", 1)], must_move=must_move)) == expected


def test_tactician_leaves_the_smallest_pile_to_the_crowd_unless_unopposed():
    tactician = GAME.strategy("tactician")
    assert tactician.decide("slap", slap_position([20, 5, 6], totals=[0] * 4)) == 2
    assert tactician.decide("slap", slap_position([20, 5, 6])) == 1


def test_tactician_beats_three_highest():
    result = simulator.run("abroasta", ["tactician", "highest"], players=4, games=20_000, seed=1)
    assert result.entrants.win_rate_low[0] > 0.37


@pytest.mark.slow
@pytest.mark.parametrize(("players", "decks"), [(3, 1), (4, 1), (5, 2), (3, 2), (4, 2), (5, 3)])
def test_tactician_is_ahead_of_every_baseline(players, decks):
    lead = simulator.compare(
        "abroasta", players=players, decks=decks, games=60_000 if players == 3 else 20_000, seed=1
    ).lead
    assert (lead["a"], lead["verdict"]) == ("tactician", "better")


def test_what_the_view_shows():
    view = position("AD AD 2 4C 4", piles=[("S", 15), ("H", 3)], others=["2 9", "J", "K"], totals=[7, 9], decks=2)
    assert (view.copies(OPEN), view.aces(Suit.DIAMONDS), view.copies(4), view.club_fours) == (2, 2, 2, 1)
    assert (view.laid(2), view.unseen(2), view.laid(Rank.ACE), view.unseen(Rank.KING)) == (3, 4, 3, 7)
    assert ([view.pile_top(pile) for pile in range(view.piles)], list(each(view.wanting(4)))) == ([2, 3], [1])
    assert (view.hand_size(1), view.total(1), view.round, view.rules.decks) == (2, 9, 1, 2)


@pytest.mark.parametrize(
    ("hand", "piles", "named"),
    [
        ("2 2 2 2 2 2", [], "6 of the card 2"),
        ("2 2 2 2", [("S", 2)], "5 of the card 2"),
        ("4C 4C", [], "2 of the card 4C"),
    ],
)
def test_a_position_has_no_more_of_a_card_than_the_decks_do(hand, piles, named):
    with pytest.raises(simulator.BadInput, match=named):
        position(hand, piles=piles)
    assert position(hand, piles=piles, decks=2).hand_size(0) == len(hand.split())


@pytest.mark.parametrize(("decks", "moves"), [(1, []), (2, [Rank.ACE])])
def test_at_four_players_only_the_ace_of_an_extra_deck_can_go_on_a_king(decks, moves):
    """With one deck, an ace in hand always has its own place free."""
    view = position("AS" if decks == 2 else "AD", piles=[("S", 13)], decks=decks)
    assert [move for move in each(view.legal) if move != OPEN] == moves
