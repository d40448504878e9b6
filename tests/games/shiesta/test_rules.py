"""Each rule and reading of the published game and its first house rules, from a position set by hand."""

import pytest

import simulator
from simulator.games.shiesta import KEEP, PICK_UP, Holding, Lay, Rank, each, lay_cheapest, position, strategy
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
        ("", {}, EVERY_RANK),
        ("9", {}, "2 3 10 J Q K A"),
        ("A", {}, "2 3 10"),
        ("5", {}, "2 3 6 7 8 9 10 J Q K A"),
        ("A 2", {}, EVERY_RANK),
        ("7", {}, "2 3 4 5 6 7"),
        ("7", {"burn_on_low": True}, "2 3 4 5 6 7 10"),
        ("9", {"equal": True}, "2 3 9 10 J Q K A"),
        ("", {"special_lead": False}, "4 5 6 8 9 J Q K A"),
        ("2", {"special_lead": False}, EVERY_RANK),
        ("K 8", {"glass": 8}, "2 3 8 10 A"),
        ("7 8 8", {"glass": 8}, "2 3 4 5 6 7 8"),
        ("8", {"glass": 8, "special_lead": False}, EVERY_RANK),
        ("9", {"skip": 8}, "2 3 10 J Q K A"),
        ("9", {"wild": "none", "attack": "none", "burn": "none"}, "10 J Q K A"),
        ("J", {"low": "jack", "burn": 4, "wild": "A"}, "2 3 5 6 7 8 9 10 J A"),
    ],
)
def test_what_is_legal(pile, rules, expected):
    assert legal(EVERY_RANK, pile, **rules) == expected


def test_a_special_card_may_lead_where_the_zone_has_no_normal_one():
    assert legal("2 7", special_lead=False) == "2 7"


def test_a_lay_goes_on_the_pile_and_play_goes_clockwise():
    view, state = turn("9 9 9 K", "9 9", pile="4")
    assert (state, hand(view), view.top, view.pile_size, next_seat(view)) == (GOES_ON, "9 K", 9, 3, 1)


@pytest.mark.parametrize(
    "move", [Lay(4, 1), Lay(12, 1), Lay(9, 2), Lay(9, 0), Lay(9, -1), Lay(73, 1), Lay(-55, 1), PICK_UP]
)
def test_an_illegal_move_is_refused(move):
    assert turn("4 9", move, pile="5")[1] == ILLEGAL


@pytest.mark.parametrize(
    ("held", "stock", "left"), [("9 9 K", "4 4 4 4 4", 1), ("9 9 K", "4", 0), ("9 9 J J J K K", "4", 1)]
)
def test_a_player_draws_up_to_hand_size_while_the_stock_lasts(held, stock, left):
    view, _ = turn(held, "9 9", stock=stock)
    assert view.stock_size == left
    assert view.hand_size(0) == len(held.split()) - 2 + len(stock.split()) - left


def test_without_a_legal_card_the_pile_is_taken_and_the_next_player_leads():
    view, _ = turn("4", pile="9 K", face_up="A")
    assert (hand(view), view.face_up(0, Rank.ACE), view.pile_size, next_seat(view)) == ("4 9 K", 1, 0, 1)
    assert (view.seen(0, 9), view.seen(0, 4), view.seen_size(0)) == (1, 0, 2)


def test_the_face_up_row_is_played_only_with_an_empty_hand():
    assert names_of(each(position("9", face_up="9 K").legal)) == ["9"]
    assert turn("9", "9 9", face_up="9")[1] == ILLEGAL
    view, _ = turn("", "K", face_up="4 K", pile="9")
    assert (view.top, view.face_up_size(0)) == (Rank.KING, 1)


def test_face_up_cards_stay_when_the_pile_is_taken():
    view, _ = turn("", face_up="4 5", pile="K")
    assert (hand(view), view.face_up_size(0)) == ("K", 2)


@pytest.mark.parametrize(
    ("card", "pile", "held"), [("K", "9", ""), ("4", "9", "4 9"), ("10", "7", "7 10"), ("7", "7", ""), ("2", "", "")]
)
def test_a_blind_card_meets_the_same_test(card, pile, held):
    view, _ = turn("", face_down=f"{card} A", pile=pile, rules={"special_lead": False})
    assert (hand(view), view.face_down_size(0), next_seat(view)) == (held, 1, 3 if card == "7" else 1)


def test_the_game_ends_before_the_last_cards_effect():
    view, state = turn("3", "3", pile="9 K")
    assert (state, view._state.match.winner, hand(view, 1)) == (OVER, 0, "5 6")


def test_a_player_who_draws_is_not_out():
    assert turn("9", "9", stock="4")[1] == GOES_ON


@pytest.mark.parametrize(("rules", "leader"), [({}, 1), ({"burn_again": True}, 0)])
def test_a_burn_takes_the_pile_out_of_the_game(rules, leader):
    view, _ = turn("10 4", "10", pile="9 K", rules=rules)
    assert (view.pile_size, view.top, view.gone(10), view.gone(9), next_seat(view)) == (0, 0, 8, 8, leader)


@pytest.mark.parametrize(
    ("pile", "rules", "leader"), [("9 K", {}, 2), ("", {}, 2), ("9 K", {"attack_skips": False}, 1)]
)
def test_an_attack_gives_the_pile_to_the_next_player(pile, rules, leader):
    view, _ = turn("3 3 4", "3 3", pile=pile, rules=rules)
    assert (hand(view, 1), view.gone(3), view.pile_size, next_seat(view)) == (f"5 6 {pile}".strip(), 8, 0, leader)


@pytest.mark.parametrize(
    ("move", "options", "seat"),
    [("7", {}, 3), ("7 7", {}, 3), ("7", {"clockwise": False}, 1), ("7", {"rules": {"low_reverses": False}}, 1)],
)
def test_the_low_card_reverses_once(move, options, seat):
    assert next_seat(turn("7 7 4", move, **options)[0]) == seat


@pytest.mark.parametrize(("move", "others", "seat"), [("8", 3, 2), ("8 8", 3, 2), ("8", 1, 0)])
def test_a_skip_passes_over_one_player(move, others, seat):
    assert next_seat(turn("8 8 4", move, rules={"skip": 8}, others=THREE_OTHERS[:others])[0]) == seat


def test_glass_leaves_the_top_as_it_was():
    view, _ = turn("8 4", "8", pile="K", rules={"glass": 8})
    assert (view.top, view.pile_size) == (Rank.KING, 2)


@pytest.mark.parametrize(
    ("pile", "move", "rules", "pile_size", "leader"),
    [
        ("9 9", "9 9", {}, 0, 1),
        ("9 9", "9 9", {"burn_again": True}, 0, 0),
        ("9 9", "9 9", {"four_burns": False}, 4, 1),
        ("9 9 8", "9 9", {"glass": 8}, 5, 1),
        ("9 8 8 8", "8", {"glass": 8}, 0, 1),
        ("7 7 7", "7", {}, 0, 1),
        ("8 8 8", "8", {"skip": 8}, 0, 1),
        ("9", "3 3 3 3", {"burn_again": True}, 0, 2),
    ],
)
def test_four_of_a_rank_burn_in_place_of_their_own_effect(pile, move, rules, pile_size, leader):
    view, _ = turn(f"{move} 4", move, pile=pile, rules={"equal": True, "four_burns": True} | rules)
    assert (view.pile_size, next_seat(view), view.direction) == (pile_size, leader, 1)


def test_the_pile_may_be_taken_by_choice():
    view, state = turn("K", PICK_UP, pile="4 9", stock="J", rules={"voluntary_pickup": True})
    assert (state, hand(view), view.pile_size, view.stock_size, next_seat(view)) == (GOES_ON, "4 9 K", 0, 1, 1)


def test_the_pile_may_be_taken_by_choice_from_the_face_up_row():
    view, _ = turn("", PICK_UP, face_up="K", pile="9", rules={"voluntary_pickup": True})
    assert (hand(view), view.face_up_size(0)) == ("9", 1)


def test_an_empty_pile_cannot_be_taken_and_a_blind_player_is_not_asked():
    rules = {"voluntary_pickup": True}
    assert not position("K", rules=rules).may_pick_up
    assert turn("K", PICK_UP, rules=rules)[1] == ILLEGAL
    assert turn("", PICK_UP, face_down="K 4", pile="9", rules=rules)[0].top == Rank.KING


def test_play_goes_on_past_those_who_are_out():
    others = [Holding(), Holding("5"), Holding("6")]
    view, state = turn("3", "3", pile="K", others=others, rules={"play_out": True})
    assert (state, view._state.match.winner, hand(view, 2), next_seat(view)) == (GOES_ON, 1, "5 K", 3)
    assert (view.after(3), view.after(0), view.before(1)) == (2, 2, 3)


def test_one_who_burns_and_is_out_does_not_lead():
    assert next_seat(turn("10", "10", rules={"play_out": True, "burn_again": True})[0]) == 1


def test_playing_out_ends_with_one_player_left():
    view, state = turn("3", "3", pile="K", others=[Holding(), Holding("5")], rules={"play_out": True})
    assert (state, hand(view, 2)) == (OVER, "5")


@pytest.mark.parametrize(
    ("hands", "starter", "seat", "ranks"),
    [
        (["2 7 9 9 K", "4"], "first", 0, ["9"]),
        (["2 7", "3 10", "8 J", "4"], "first", 2, ["8"]),
        (["2 7", "3 10"], "first", 0, ["2", "7"]),
        (["9", "2 5", "5", "6"], "lowest", 1, ["5"]),
    ],
)
def test_who_opens_and_with_what(hands, starter, seat, ranks):
    view = opening([Holding(each) for each in hands], starter=starter)
    assert (view.seat, names_of(each(view.legal))) == (seat, ranks)


def moves_of(strategies, event, **options):
    document = simulator.replay("shiesta", strategies, seed=1, quiet=True, **options).document
    return [move for move in document["moves"] if move["event"] == event]


@pytest.mark.parametrize(("players", "decks", "in_hand"), [(4, 1, 5), (5, 1, 4), (6, 2, 5), (10, 2, 4)])
def test_hands_are_dealt_one_short_where_that_is_enough(players, decks, in_hand):
    result = simulator.run("shiesta", players=players, games=1)
    assert (result.decks, bool(result.notes)) == (decks, in_hand == 4)
    sizes = {
        tuple(len(move[zone]) for zone in ("hand", "face_up", "face_down"))
        for move in moves_of(None, "dealt", players=players)
    }
    assert sizes == {(in_hand, 3, 3)}


def test_a_hand_of_one_is_never_dealt_short():
    assert simulator.run("shiesta", players=8, rules={"hand_size": 1}, games=1).decks == 2


def test_all_swap_at_once_and_cards_taken_from_the_row_are_seen():
    in_swap, in_play = [], []

    def rows(view):
        return [names_of(rank for rank in range(2, 15) for _ in range(view.face_up(seat, rank))) for seat in range(2)]

    def watch_swap(view):
        assert view.cards_left(0) == view.cards_left(1) == 11
        in_swap.append(rows(view))
        return KEEP

    @strategy(swap=watch_swap)
    def watcher(view):
        in_play.append(view.seen_size(0))
        return lay_cheapest(view)

    dealt = moves_of(["saver", watcher], "dealt", no_jit=True)
    (swapped,) = moves_of(["saver", "lowest"], "swapped")
    assert in_swap == [[move["face_up"] for move in dealt]]
    assert swapped["face_up"] != dealt[0]["face_up"]
    assert sorted(swapped["hand"] + swapped["face_up"]) == sorted(dealt[0]["hand"] + dealt[0]["face_up"])
    assert in_play[0] > 0
    assert not moves_of(["saver", "lowest"], "swapped", rules={"swap": False})


def test_a_game_that_ends_on_its_last_allowed_turn_is_finished():
    length = simulator.replay("shiesta", seed=1).length
    assert simulator.replay("shiesta", seed=1, rules={"max_turns": length}).length == length
    cut = simulator.replay("shiesta", seed=1, rules={"max_turns": length - 1})
    assert (cut.length, cut.scores, cut.winners) == (None, None, [])


def test_what_the_view_shows():
    others = [Holding("9 J J", "Q Q", "4", seen="J J"), Holding("", "9", "5 5")]
    view = position("9 K", pile="5 8 8", face_up="A", others=others, stock="9 6", clockwise=False)
    assert (view.top, view.run(8), view.run(5), view.in_pile(8), view.pile_size, view.stock_size) == (8, 2, 0, 2, 3, 2)
    assert (view.after(0), view.before(0), view.direction, view.still_in, view.cards_left(1)) == (2, 1, -1, 3, 6)
    assert [list(each(ranks)) for ranks in (view.hand, view.seen_ranks(1), view.face_up_ranks(1))] == [
        [9, 13],
        [11],
        [12],
    ]
    assert (view.unseen(9), view.unseen(Rank.JACK), view.unseen(5), view.gone(5)) == (2, 0, 2, 1)
    assert [view.cost(rank) for rank in (4, Rank.QUEEN, 2, 10, 3)] == [0, 7, 10, 11, 12]
