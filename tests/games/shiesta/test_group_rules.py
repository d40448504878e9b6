"""Jokers, other decks, marks and the rarer house rules, each from a position set by hand."""

from collections import Counter

import pytest

import simulator
from simulator.games.shiesta import ALL_RANKS, GAME, PICK_UP, TRY_STOCK, Holding, Lay, Rank, each, position
from simulator.games.shiesta.ranks import names_of
from tests.games.shiesta.turns import (
    EVERY_RANK,
    GOES_ON,
    ILLEGAL,
    OVER,
    THREE_OTHERS,
    hand,
    legal,
    next_seat,
    opening,
    turn,
)


@pytest.mark.parametrize(
    ("pile", "rules", "expected"),
    [
        ("A", {}, "2 3 10 joker"),
        ("7", {}, "2 3 4 5 6 7 joker"),
        ("A joker", {}, f"{EVERY_RANK} joker"),
        ("A joker", {"glass": "joker"}, "2 3 10 joker"),
        ("7", {"burn": "10+joker"}, "2 3 4 5 6 7"),
        ("K J", {"wild": "2+J"}, f"{EVERY_RANK} joker"),
        ("9", {"low": "7+9"}, "2 3 4 5 6 7 8 9 joker"),
        ("7", {"low": "7+9"}, "2 3 4 5 6 7 joker"),
        ("K", {"low_on_any": True}, "2 3 7 10 A joker"),
        ("7", {"low_strict": True}, "2 3 4 5 6 joker"),
        ("7", {"low_strict": True, "equal": True}, "2 3 4 5 6 joker"),
        ("7", {"low": "7+9", "low_strict": True, "low_on_any": True}, "2 3 4 5 6 7 9 joker"),
        ("", {"low_on_any": True, "special_lead": False}, "4 5 6 8 9 J Q K A"),
        ("J", {"burn_up_to": "J"}, "2 3 10 Q K A joker"),
        ("Q", {"burn_up_to": "J"}, "2 3 K A joker"),
        ("joker", {"burn_up_to": 9}, f"{EVERY_RANK} joker"),
        ("4 K", {"burn_up_to": 9, "glass": "K"}, "2 3 5 6 7 8 9 10 J Q K A joker"),
        ("7", {"burn_up_to": 6, "burn_on_low": True}, "2 3 4 5 6 7 joker"),
        ("K", {"reverse": "4", "again": "5"}, "2 3 10 A joker"),
        ("", {"reverse": "4", "again": "5", "special_lead": False}, "4 5 6 8 9 J Q K A"),
    ],
)
def test_what_is_legal(pile, rules, expected):
    assert legal(f"{EVERY_RANK} joker", pile, jokers=2, **rules) == expected


def test_cheap_first_is_ranked_wild_glass_burn_attack_each_upward():
    view = position("4", rules={"jokers": 1, "wild": "2+K", "glass": "joker+5", "attack": "A+3"})
    assert " ".join(names_of(sorted(each(view.rules.ranks), key=view.cost))) == "4 6 7 8 9 J Q 2 K 5 joker 10 3 A"


@pytest.mark.parametrize(("order", "rank"), [("23456789TJQKA", Rank.ACE), ("X23456789TJQKA", Rank.JOKER)])
def test_priority_lays_the_joker_last_unless_it_is_named(order, rank):
    assert GAME.strategy("priority")(position("A X", rules={"jokers": 1}), order=order) == Lay(rank, 1)


def test_the_view_shows_the_deck_and_the_sets_of_each_role():
    view = position("4", others=[Holding("5")], decks=2, rules={"jokers": 3, "without": "3+9", "low": "7+9+J"})
    rules = view.rules
    assert [view.in_deck(rank) for rank in (3, 4, Rank.JOKER)] == [0, 8, 6]
    assert (rules.cards, rules.attack, rules.attack_ranks, rules.wild, rules.low) == (94, 0, 0, 2, 7)
    assert (list(each(rules.wild_ranks)), list(each(rules.low_ranks))) == ([2, 15], [7, 11])
    assert position("4").rules.ranks == ALL_RANKS


@pytest.mark.parametrize(
    ("players", "rules", "decks", "is_short"),
    [
        (5, {"jokers": 3}, 1, False),
        (5, {"jokers": 2}, 1, True),
        (4, {"without": "4+5+6"}, 1, True),
        (4, {"without": "4+5+6+8"}, 2, False),
    ],
)
def test_decks_and_short_hands_go_by_the_cards_that_there_are(players, rules, decks, is_short):
    state = simulator.new_game("shiesta", players=players, rules=rules, seed=1)
    assert (state.config.decks, len(state.events[0]["hand"])) == (decks, 5 - is_short)


@pytest.mark.parametrize(("burn_again", "leader"), [(False, 1), (True, 0)])
@pytest.mark.parametrize("rank", ["9", "7", "10"])
def test_marks_1_four_burn_and_neither_role_nor_mark_applies(rank, burn_again, leader):
    rules = {"four_burns": True, "reverse": rank, "again": rank, "burn_again": burn_again}
    view, _ = turn(f"{rank} " * 4 + "K", f"{rank} " * 4, pile="4", rules=rules)
    assert (view.pile_size, view.direction, next_seat(view)) == (0, 1, leader)


@pytest.mark.parametrize(
    ("move", "rules"),
    [("9", {"reverse": 9}), ("9 9", {"reverse": 9}), ("7", {"reverse": 7}), ("7", {"reverse": 7, "low_reverses": 0})],
)
def test_marks_2_play_reverses_once(move, rules):
    view, _ = turn(f"{move} K", move, rules=rules)
    assert (view.direction, next_seat(view)) == (-1, 3)


@pytest.mark.parametrize(
    ("move", "rules", "leader", "last_hand"),
    [("3", {}, 2, "4 5 6"), ("3", {"attack_skips": False}, 3, "4 5 6"), ("10", {}, 3, "5 6"), ("8", {}, 2, "5 6")],
)
def test_marks_3_the_role_applies_in_the_new_direction(move, rules, leader, last_hand):
    view, _ = turn(f"{move} K", move, pile="4", rules={"reverse": move, "skip": 8} | rules)
    assert (next_seat(view), hand(view, 1), hand(view, 3)) == (leader, "5 6", last_hand)


@pytest.mark.parametrize(
    ("move", "top", "pile_size", "direction", "next_hand"),
    [
        ("9", 9, 2, 1, "5 6"),
        ("2", 2, 2, 1, "5 6"),
        ("7", 7, 2, -1, "5 6"),
        ("8", 4, 2, 1, "5 6"),
        ("10", 0, 0, 1, "5 6"),
        ("3", 0, 0, 1, "4 5 6"),
    ],
)
def test_marks_4_the_same_player_goes_again_on_the_pile_as_it_then_is(move, top, pile_size, direction, next_hand):
    view, _ = turn(f"{move} K", move, pile="4", rules={"again": move, "glass": 8})
    assert (next_seat(view), view.top, view.pile_size, view.direction) == (0, top, pile_size, direction)
    assert hand(view, 1) == next_hand


@pytest.mark.parametrize(("move", "leader"), [("9", 1), ("3", 2)])
def test_marks_4_one_who_is_out_does_not_go_again(move, leader):
    assert next_seat(turn(move, move, rules={"again": move, "play_out": True})[0]) == leader


@pytest.mark.parametrize(("count", "others", "seat"), [(1, 3, 2), (2, 3, 3), (3, 3, 0), (4, 3, 1), (2, 1, 1)])
def test_each_skip_card_may_pass_the_turn_on_once_more(count, others, seat):
    rules = {"skip": 8, "skip_each": True}
    assert next_seat(turn("8 8 8 8 4", "8 " * count, rules=rules, others=THREE_OTHERS[:others])[0]) == seat


def test_skips_count_only_those_still_in():
    assert next_seat(turn("8 8 8", "8 8 8", rules={"skip": 8, "skip_each": True, "play_out": True})[0]) == 1


@pytest.mark.parametrize(
    ("pile", "move", "pile_size"),
    [("9 8 9 8 8", "9 9", 0), ("9 9 2 8", "9 9", 6), ("9 9 8", "9", 4), ("8 8 9", "8 8", 5), ("9 8 8", "8 8", 0)],
)
def test_four_may_be_made_through_glass(pile, move, pile_size):
    rules = {"glass": 8, "equal": True, "four_burns": True, "four_through_glass": True}
    assert turn(f"{move} 4", move, pile=pile, rules=rules)[0].pile_size == pile_size


@pytest.mark.parametrize(("held", "move"), [("4", None), ("A", TRY_STOCK)])
def test_the_top_of_the_stock_is_turned_as_a_blind_card_is(held, move):
    rules = {"stock_try": True, "hand_size": 1}
    view, _ = turn(held, move, pile="9", stock="K K", rules=rules)
    assert (hand(view), view.top, view.stock_size, next_seat(view)) == (held, Rank.KING, 1, 1)
    view, _ = turn(held, move, pile="9", stock="5 5", rules=rules)
    assert (view.hand_size(0), view.seen(0, 5), view.pile_size, view.stock_size, next_seat(view)) == (3, 1, 0, 1, 1)


def test_a_card_from_the_stock_has_its_effect_and_is_followed_by_the_draw():
    view, _ = turn("4", pile="9", stock="10 10 10", rules={"stock_try": True, "hand_size": 2, "burn_again": True})
    assert (hand(view), view.pile_size, view.stock_size, next_seat(view)) == ("4 10", 0, 1, 0)


def test_when_the_stock_may_not_be_tried():
    assert turn("A", TRY_STOCK, stock="K")[1] == turn("A", TRY_STOCK, rules={"stock_try": True})[1] == ILLEGAL
    assert hand(turn("4", pile="9", rules={"stock_try": True})[0]) == "4 9"
    holdings = [Holding("4"), Holding("5")]
    assert not opening(holdings, "K", stock_try=True).may_try_stock
    assert opening(holdings, "K", stock_try=True, opening="free").may_try_stock
    assert opening([Holding("2"), Holding("7")], "K", stock_try=True).may_try_stock


@pytest.mark.parametrize(
    ("held", "face_up", "move", "after", "row"),
    [
        ("", "5 5 9", None, "5 K", 2),
        ("", "2 A", PICK_UP, "K A", 1),
        ("", "3 10", PICK_UP, "10 K", 1),
        ("4", "5 9", None, "4 K", 2),
    ],
)
def test_a_pick_up_from_the_row_may_take_its_cheapest_card(held, face_up, move, after, row):
    view, _ = turn(held, move, face_up=face_up, pile="K", rules={"face_up_pickup": True, "voluntary_pickup": True})
    assert (hand(view), view.face_up_size(0), view.seen_size(0)) == (after, row, 2 - len(held))


def test_the_victim_of_an_attack_keeps_the_row():
    view, _ = turn("3 4", "3", pile="K", others=[Holding("", "5 9")], rules={"face_up_pickup": True})
    assert (hand(view, 1), view.face_up_size(1)) == ("K", 2)


@pytest.mark.parametrize(
    ("held", "stock", "move", "outcome", "left"),
    [
        ("9 9", "", "9 9 9", GOES_ON, (0, 1)),
        ("9 9", "", "9 9 9 9", OVER, (0, 0)),
        ("9 9", "", "9", GOES_ON, (1, 2)),
        ("9 9", "4", "9 9 9", ILLEGAL, (2, 2)),
        ("9 9 K", "", "9 9 9", ILLEGAL, (3, 2)),
    ],
)
def test_the_whole_hand_may_be_laid_with_face_up_cards(held, stock, move, outcome, left):
    view, state = turn(held, move, face_up="9 9", stock=stock, rules={"hand_with_face_up": True})
    assert (state, (view.hand_size(0), view.face_up_size(0))) == (outcome, left)


def test_baselines_count_those_face_up_cards():
    assert GAME.strategy("lowest")(position("9", face_up="9 9 K", rules={"hand_with_face_up": True})) == Lay(9, 3)


@pytest.mark.parametrize(
    ("cards", "rules", "seat", "ranks"),
    [
        (["2 7/", "4/"], {"opening": "free"}, 0, "2 7"),
        (["9/", "2 5 K/"], {"opening": "free", "starter": "lowest"}, 1, "2 5 K"),
        (["2 9 K/", "4/"], {"opening": "free", "special_lead": False}, 0, "9 K"),
        (["4/2 7 9", "J K/8", "5/8"], {"starter": "face_up"}, 1, "J"),
        (["4/9", "2 7/8"], {"starter": "face_up"}, 1, "2 7"),
        (["9/2", "4/7"], {"starter": "face_up"}, 0, "9"),
    ],
)
def test_who_opens_and_with_what(cards, rules, seat, ranks):
    view = opening([Holding(*zones.split("/")) for zones in cards], **rules)
    assert (view.seat, " ".join(names_of(each(view.legal)))) == (seat, ranks)


@pytest.mark.parametrize(
    ("hands", "starter", "tied"),
    [("9 5 6 5", "lowest", [1, 3]), ("2 7 3", "lowest", [0, 1, 2]), ("9 5", "face_up", [0, 1]), ("5 5", "first", [0])],
)
def test_a_tie_for_the_opening_may_be_drawn_by_lot(hands, starter, tied):
    holdings = [Holding(card) for card in hands.split()]
    seats = Counter(opening(holdings, seed=seed, starter=starter, starter_tie="lot").seat for seed in range(180))
    assert seats == pytest.approx(dict.fromkeys(tied, 180 / len(tied)), abs=27)  # four standard errors


def test_the_lot_does_not_disturb_the_cards():
    def cards(tie, seed):
        moves = simulator.replay("shiesta", preset="karma", rules={"starter_tie": tie}, seed=seed, quiet=True).document
        return [move["cards"] or move["hand"] for move in moves["moves"] if move["event"] in ("dealt", "drew")]

    assert all(cards("first", seed) == cards("lot", seed) for seed in range(8))


@pytest.mark.parametrize("swap_seen", [True, False])
def test_the_rows_may_be_chosen_unseen(swap_seen):
    state = simulator.new_game("shiesta", players=3, rules={"swap_seen": swap_seen}, seed=1)
    while state.decision == "swap":
        assert [state.view.face_up_size(seat) for seat in range(3)] == [3 * swap_seen] * 3
        state.apply(state.ask("saver"))
    assert [state.view.face_up_size(seat) for seat in range(3)] == [3] * 3
    assert any(state.view.seen_size(seat) for seat in range(3)) == swap_seen


def test_replay_gives_the_cards_of_a_pick_up_an_attack_and_a_burn():
    pile, met = [], set()
    for move in simulator.replay("shiesta", "random", players=3, seed=1, quiet=True).document["moves"]:
        event = move["event"]
        if event in ("laid", "laid_blind", "failed_blind"):
            pile += move["cards"]
        if event in ("picked_up", "attacked", "burned", "failed_blind"):
            moved = [card for card in pile if card != "3"]
            assert sorted(move["taken" if event == "failed_blind" else "cards"]) == sorted(moved)
            met, pile = met | ({event} if moved else set()), []
    assert met >= {"picked_up", "attacked", "burned"}
