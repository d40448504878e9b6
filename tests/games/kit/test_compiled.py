"""All that the kit offers a game means the same compiled as in plain Python."""

import pytest

import simulator
from tests.helpers import write

EVERYTHING = """
from enum import IntEnum
from simulator.games.kit import *

MIX = move_kind("mix")
GIVE = move_kind("give", "card", "seat")
PEEK = move_kind("peek", "suit", number=range(3))
TAKE = move_kind("take", "rank", count=range(1, 3))


class Way(IntEnum):
    LEFT = 1
    RIGHT = -1


class Base(CardGame):
    def deal(self):
        self.deal_out(self.hand, 2)


class Everything(Base):
    players = 3
    decks = 2, 1
    deck = Deck(range(1, 5), jokers=2)
    highest_wins = True
    WORTH = {1: 5, JOKER: -2}

    stock = Zone(top_face_up=True)
    hand = Zone(per_seat=True, seen_by="owner")
    blind = Zone(per_seat=True, ordered=True)
    pile = Zone(seen_by="all", ordered=True)

    points = Counter(per_seat=True, start=-3)
    by_suit = Counter(size=4)
    last = Counter()
    dice = Counter()

    way: Way = Way.RIGHT
    share: float = 0.5

    def deal(self):
        super().deal()
        self.deal_out(self.blind, 2)
        self.reveal_at(0, self.blind[1], to=1)

    @property
    def is_late(self):
        return self.turn > 24

    def worth(self, card):
        return self.WORTH.get(card.rank, card.rank)

    def moves(self, seat):
        moves = [GIVE(card, self.after(seat)) for card in self.hand[seat]] + [MIX]
        moves += [TAKE(rank, 1 + rank % 2) for rank in {card.rank for card in self.pile[-2:]}]
        if self.blind[seat]:
            moves.extend([PEEK(seat, min(len(self.blind[seat]), 3) - 1)])
        return moves + self.hand[seat].of_suit(self.last)

    def apply(self, seat, move):
        hand, blind = self.hand[seat], self.blind[seat]
        if move.is_card:
            self.move(move, hand, self.pile, at=self.pile.count(move))
            self.by_suit[move.suit] += self.pile.index(move) + self.pile.has(1, CLUBS)
        elif move.kind == GIVE:
            self.move(move.card, hand, self.blind[move.seat], face_up=move.rank == 2, at=0)
            self.draw(blind, hand)
        elif move.kind == PEEK:
            self.reveal(self.move_at(move.number, blind, hand), hand, to=self.after(seat))
            self.reveal_all(hand.of_suit(move.suit))
        elif move.kind == TAKE:
            self.draw(self.pile.of_rank(move.rank), hand, count=move.count)
            self.move_all(hand.of_rank(3), self.stock, at=0)
        else:
            self.move_all(blind, self.stock)
            self.shuffle(self.stock)
            if self.draw(self.stock, hand) != NO_CARD and max(hand, key=self.worth) <= hand.top:
                self.draw(hand, self.pile)
        self.last, self.dice = self.random_below(4), self.last - 2
        self.points[seat] += int(self.share * sum(map(self.worth, hand)))
        self.next_seat = (seat + self.way) % self.players
        if self.is_late or not any(self.moves(each) for each in range(3)):
            self.finish(self.points)


def note(view, event):
    view.memory[0] += event.kind == EventKind.CHOSE and Move(event.what).kind == GIVE


@strategy(observe=note)
def curious(view):
    hidden = sum(card == UNKNOWN for zone in view.blind for card in zone) + len(view.unseen.of_rank(1))
    wanted = [move for move in view.moves if move.kind == TAKE or move == GIVE(card_of(2, 0), 1)]
    if wanted and view.stock and view.stock.top not in view.unseen and max(view.points) > view.memory[0]:
        return random_choice(view, wanted)
    return sorted(view.moves)[hidden % len(view.moves)]
"""


@pytest.mark.slow
def test_a_game_that_uses_everything_compiles_and_passes_the_differential_check():
    result = simulator.run(write("everything.py", EVERYTHING), games=300, seed=1, strict=True, events=True)
    assert result.timing["plain_python"] == []
    assert result.timing["checked_deals"] > 5
    assert (result.games, result.mean_length) == (300, 25)
