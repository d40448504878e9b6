"""Crazy Eights: be the first to get rid of your cards.

Lay a card of the top card's rank or suit, or lay an eight and name a suit. If you cannot, draw until you can, and
otherwise pass. Play ends when a hand is empty, or when the stock is and all have passed.

An eight counts 50, a court card 10, and any other card its pips. The hand with the fewest points scores what each of
the others has above it.
"""

from simulator.games.kit import PASS, CardGame, Counter, Preset, Whole, Zone, between, move_kind, strategy

DRAW = move_kind("draw")
NAME = move_kind("name", "suit")


def points(card):
    return 50 if card.rank == 8 else min(card.rank, 10)


class CrazyEights(CardGame):
    players = range(2, 8)
    scores = range(509)
    highest_wins = True

    hand = Zone(per_seat=True, seen_by="owner")
    pile = Zone(seen_by="all", ordered=True)

    suit = Counter()  # the one to follow
    naming = Counter()  # an eight has been laid, and its suit is yet to be named
    drawn = Counter()  # in this turn
    passes = Counter()  # in a row, since the stock ran out

    draws = Whole(low=1, high=52, default=52, meaning="The most cards drawn in a turn.")
    presets = {"single": Preset({"draws": 1}, "Whoever cannot lay draws one card only.")}

    def deal(self):
        self.deal_out(self.hand, 7 if self.players == 2 else 5)
        while self.stock.top.rank == 8:
            self.shuffle(self.stock)
        self.suit = self.draw(self.stock, self.pile).suit

    def playable(self, seat):
        hand = self.hand[seat]
        return hand.of_suit(self.suit) + hand.of_rank(self.pile.top.rank) + hand.of_rank(8)

    def moves(self, seat):
        if self.naming:
            return [NAME(suit) for suit in range(4)]
        return self.playable(seat) or [DRAW if self.stock and self.drawn < self.draws else PASS]

    def apply(self, seat, move):
        if move == DRAW:
            self.draw(self.stock, self.hand[seat])
            self.drawn += 1
            self.next_seat = seat
            return
        if move == PASS:
            self.passes += not self.stock
        elif move.kind == NAME:
            self.suit, self.naming = move.suit, False
        else:
            self.move(move, self.hand[seat], self.pile)
            self.suit, self.naming, self.passes = move.suit, move.rank == 8, 0
        self.drawn = 0
        if not self.hand[seat] or self.passes == self.players:
            self.score_hands()
        elif self.naming:
            self.next_seat = seat

    def score_hands(self):
        held = [sum(points(card) for card in cards) for cards in self.hand]
        least = min(held)
        self.finish([sum(held) - self.players * least if each == least else 0 for each in held])


@strategy
def thrifty(view, length=between(-10.0, 10.0, default=5.0)):
    """Keep eights for last. Shed points, counting `length` more for each card held in the suit."""
    hand = view.hand[view.seat]
    if view.naming:
        return max(view.moves, key=lambda move: len(hand.of_suit(move.suit)))
    return max(
        view.moves, key=lambda card: -999 if card.rank == 8 else points(card) + length * len(hand.of_suit(card.suit))
    )
