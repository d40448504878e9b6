"""Hearts: take as few points as you can. A game is one hand.

Each heart in your tricks counts 1, and the queen of spades 13. Whoever takes all 26 shoots the moon, and gives
26 to each of the others instead.

First everybody passes three cards: to the left, across, to the right or not at all, as chance decides. Then the two
of clubs leads. Follow suit if you can. The highest card of the suit led takes the trick, and leads the next. Unless you
have no other card, play no points on the first trick, and lead no heart before a card with points has been played.
"""

from simulator.games.kit import (
    ACES_HIGH,
    CLUBS,
    HEARTS,
    QUEEN,
    SPADES,
    CardGame,
    Counter,
    Deck,
    Flag,
    Zone,
    card_of,
    strategy,
)

TWO_OF_CLUBS, QUEEN_OF_SPADES = card_of(2, CLUBS), card_of(QUEEN, SPADES)


def points(card):
    return 13 if card == QUEEN_OF_SPADES else 1 if card.suit == HEARTS else 0


class Hearts(CardGame):
    players = 4
    deck = Deck(ACES_HIGH)
    scores = range(27)
    max_turns = 64

    hand = Zone(per_seat=True, seen_by="owner")
    pass_pile = Zone(per_seat=True, seen_by="owner")
    trick = Zone(seen_by="all", ordered=True)
    discards = Zone(seen_by="all")

    pass_by = Counter()  # the number of seats by which cards are passed on, until that has been done
    taken = Counter(per_seat=True)
    broken = Counter()

    passing = Flag(default=True, meaning="Whether cards may be passed before play.")

    def deal(self):
        self.deal_out(self.hand)
        self.pass_by = self.random_below(4) if self.passing else 0
        if not self.pass_by:
            self.start_play()

    def start_play(self):
        for seat in range(4):
            if TWO_OF_CLUBS in self.hand[seat]:
                self.next_seat = seat

    def moves(self, seat):
        hand = self.hand[seat]
        if self.pass_by:
            return hand
        if not self.trick:
            if not self.discards:
                return hand.of_rank(2).of_suit(CLUBS)
            return hand if self.broken else [card for card in hand if card.suit != HEARTS] or hand
        follows = hand.of_suit(self.trick[0].suit)
        if self.discards:
            return follows or hand
        return follows or [card for card in hand if not points(card)] or hand

    def apply(self, seat, card):
        if self.pass_by:
            self.pass_card(seat, card)
            return
        self.move(card, self.hand[seat], self.trick)
        self.broken |= points(card) > 0
        if len(self.trick) == 4:
            self.take_trick(leader=self.after(seat))

    def pass_card(self, seat, card):
        self.move(card, self.hand[seat], self.pass_pile[seat])
        if len(self.pass_pile[seat]) < 3:
            self.next_seat = seat
        elif seat == 3:
            for giver in range(4):
                self.move_all(self.pass_pile[giver], self.hand[(giver + self.pass_by) % 4])
            self.pass_by = 0
            self.start_play()

    def take_trick(self, leader):
        highest = self.trick.of_suit(self.trick[0].suit).top
        winner = self.next_seat = (leader + self.trick.index(highest)) % 4
        self.taken[winner] += sum(points(card) for card in self.trick)
        self.move_all(self.trick, self.discards)
        if not self.hand[winner]:
            moon = 26 in self.taken
            self.finish([26 - taken if moon else taken for taken in self.taken])


@strategy
def ducker(view):
    """Play your highest card that loses the trick, or else your lowest. Pass and discard the most dangerous cards."""
    if view.pass_by or (view.trick and view.moves[0].suit != view.trick[0].suit):
        return max(view.moves, key=lambda card: points(card) + card.rank)
    winning = view.trick.of_suit(view.trick[0].suit).top.rank if view.trick else 0
    return max(view.moves, key=lambda card: card.rank if card.rank < winning else -card.rank)
