"""Go Fish: collect the most books, which are four cards of one rank.

Ask another player for a rank that you hold. They must hand over all that they have of it, and you ask again. If they
have none, go fish: draw a card. If that is of the rank, show it and ask again. Otherwise your turn ends.

Lay down each book as soon as you have it. If your hand is empty, draw a card while there are any.
"""

from simulator.games.kit import CardGame, Counter, Flag, Whole, Zone, move_kind, random_choice, strategy

ASK = move_kind("ask", "seat", "rank")


class GoFish(CardGame):
    players = range(2, 7)
    decks = range(1, 4)
    scores = range(40)
    highest_wins = True

    hand = Zone(per_seat=True, seen_by="owner")
    books = Zone(per_seat=True, seen_by="all")

    asked = Counter(per_seat=True)  # the rank that each seat last asked for, as a reminder for the players

    hand_size = Whole(low=1, high=8, default=5, meaning="The cards dealt to each player.")
    lucky_draw = Flag(default=True, meaning="Whether drawing the rank that you asked for lets you ask again.")

    def deal(self):
        self.deal_out(self.hand, self.hand_size)
        for seat in range(self.players):
            for rank in range(1, 14):
                self.lay_books(seat, rank)
        self.refill_hands()

    def moves(self, seat):
        return [
            ASK(other, rank)
            for rank in range(1, 14)
            if self.hand[seat].of_rank(rank)
            for other in range(self.players)
            if other != seat and self.hand[other]
        ]

    def apply(self, seat, move):
        hand, wanted = self.hand[seat], self.hand[move.seat].of_rank(move.rank)
        self.asked[seat] = move.rank
        if wanted:
            self.move_all(wanted, hand, face_up=True)
            self.next_seat = seat
        elif self.stock:
            is_lucky = self.lucky_draw and self.stock.top.rank == move.rank
            self.lay_books(seat, self.draw(self.stock, hand, face_up=is_lucky).rank)
            if is_lucky:
                self.next_seat = seat
        self.lay_books(seat, move.rank)
        self.refill_hands()
        if sum(1 for cards in self.hand if cards) < 2:  # nobody is left to ask
            self.finish([len(cards) // 4 for cards in self.books])

    def lay_books(self, seat, rank):
        cards = self.hand[seat].of_rank(rank)
        for _ in range(len(cards) // 4 * 4):
            self.move(cards.top, cards, self.books[seat])

    def refill_hands(self):
        for cards in self.hand:
            if not cards:
                self.draw(self.stock, cards)


@strategy
def attentive(view):
    """Ask a player for a rank that you have seen them take or heard them ask for, and otherwise at random."""
    sure = [move for move in view.moves if view.hand[move.seat].of_rank(move.rank)]
    likely = [move for move in view.moves if view.asked[move.seat] == move.rank]
    if sure:
        return sure[0]
    return likely[0] if likely and view.random() < 0.8 else random_choice(view, view.moves)
