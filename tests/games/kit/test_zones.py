"""Zones, counters and moves behave as the reference page says."""

import pytest

from simulator import BadInput
from simulator.games.kit import HEARTS, JOKER, NO_CARD, NO_SUIT, PASS, QUEEN, SPADES, card_of, move_kind
from tests.games.kit.playing import EXAMPLES, Plain, write_game

NO_DEAL = "def deal(self):\n    pass\ndef moves(self, seat):\n    return [PASS]\n"


@pytest.fixture
def table():
    return Plain(
        write_game(NO_DEAL + "decks = 2\ndeck = Deck(ACES_HIGH, jokers=1)\nbid = Counter(size=2, start=-1)")
    ).table


def test_a_hand_is_sorted_and_a_pile_keeps_its_order(table):
    cards = [card_of(9, SPADES), card_of(2, HEARTS), card_of(9, SPADES), card_of(14, HEARTS)]
    for card in cards:
        table.move(card, table.stock, table.pile)
    assert (table.pile, table.pile.top, table.pile[1:3]) == (cards, cards[-1], cards[1:3])
    assert (table.pile.count(cards[0]), table.pile.index(cards[1]), table.pile.has(2, HEARTS)) == (2, 1, True)
    table.move_all(table.pile, table.hand[-1])
    assert (table.hand[2], table.pile) == (sorted(cards), [])
    assert table.hand[2].of_suit(HEARTS) == cards[1::2]
    table.move_all(table.hand[2].of_rank(9), table.stock, at=0)
    assert (table.stock[:2], len(table.stock)) == (cards[::2], 104)


def test_a_loop_runs_through_the_cards_that_a_zone_had(table):
    stock = list(table.stock)
    for card in reversed(table.stock):
        table.move(card, table.stock, table.pile, at=0)
    assert table.pile == stock
    assert table.draw(table.stock, table.hand[0]) == NO_CARD
    assert table.draw(table.pile, table.hand[0], count=500) == stock[0]
    assert [(card.suit, str(card)) for card in table.hand[0].of_rank(JOKER)] == [(NO_SUIT, "JK1")] * 2


def test_counters_start_afresh_and_a_view_cannot_change_them():
    game = Plain(write_game("bid = Counter(per_seat=True, start=-1)"))
    game.table.bid[1] += 3
    assert game.view(0).bid == [-1, 2, -1]
    with pytest.raises(TypeError, match="cannot change a counter"):
        game.view(0).bid[0] = 1
    game.steps.reset(game.state)
    assert game.table.bid == [-1] * 3


def test_a_move_has_the_parts_of_its_kind():
    give, bid = move_kind("give", "card", "seat"), move_kind("bid", suit=range(NO_SUIT, 4), number=range(1, 8))
    move = give(queen := card_of(QUEEN, SPADES), 2)
    assert (move.kind, move.card, move.rank, move.suit, move.seat, move.is_card) == (
        give,
        queen,
        QUEEN,
        SPADES,
        2,
        False,
    )
    assert (str(move), repr(move)) == ("give QS seat 3", "give(card=QS, seat=2)")
    assert (str(bid(NO_SUIT, 7)), bid(HEARTS, 1).number, PASS.suit, PASS.rank) == ("bid none 7", 1, NO_SUIT, 0)
    for wrong in ((2, queen), (queen,), (queen, 1, 1), (queen, 16)):
        with pytest.raises(ValueError, match="the parts that its kind declares"):
            give(*wrong)


def test_a_seat_without_moves_is_passed_over():
    game = Plain(write_game("def moves(self, seat):\n    return [] if seat == 1 else self.hand[seat]"))
    assert [game.seat for _ in game.at_random()] == [0, 2, 0, 2, 0]


def test_a_variant_derives_from_a_game_in_another_file(tmp_path):
    write_game(name="base.py")
    variant = (
        "from base import *\nclass Long(Trial):\n    def deal(self):\n        super().deal()\n        super().deal()\n"
    )
    (tmp_path / "variant.py").write_text(variant)
    game = Plain("variant.py")
    assert (game.game.name, len(game.table.hand[0])) == ("long", 6)
    write_game("def deal(self):\n    self.deal_out(self.hand, 1)", name="base.py")
    assert len(Plain("variant.py").table.hand[0]) == 2


def test_a_person_may_type_a_move_in_several_ways():
    game = Plain(EXAMPLES / "go_fish.py", 4)
    coach, move = game.game.coach(), game.moves()[-1]
    rank = str(move).split()[-1]
    for text in (f"ask seat 4 rank {rank}", f"ASK 4, {rank}", f"4 {rank.lower()}", f"as 4 {rank}"):
        assert coach.read_move(game.state, text).answers == ((move.code,),)
    with pytest.raises(BadInput, match="is not one of your moves"):
        coach.read_move(game.state, f"ask 1 {rank}")
