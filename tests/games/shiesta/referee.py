"""A second reading of Shiesta's rules, on plain lists. It shares no code with the engine."""

import itertools
from collections import Counter
from dataclasses import dataclass, field

RANK = {name: rank for rank, name in enumerate([*"23456789", "10", *"JQKA", "joker"], 2)}
JOKER = RANK["joker"]
FREE = ("wild", "glass", "burn", "attack")
PICK_UP, TRY_STOCK = (-1, 0), (-2, 0)


def ranks(names):
    return [RANK[name] for name in names if name != "none"]


@dataclass
class Seat:
    hand: list
    face_up: list
    face_down: list
    seen: Counter = field(default_factory=Counter)

    def __len__(self):
        return len(self.hand) + len(self.face_up) + len(self.face_down)


class Referee:
    """It is told the deal, and what comes off the stock. All else it works out. `met` names the rules that it used."""

    def __init__(self, rules, decks, dealt, met):
        self.rules, self.met = rules, met
        self.role = {JOKER: "wild"}
        for role in (*FREE, "low", "skip"):
            self.role |= dict.fromkeys(self.named(role), role)
        deck = [*range(2, JOKER)] * 4 + [JOKER] * rules["jokers"]
        self.stock = Counter(rank for rank in deck * decks if rank not in self.named("without"))
        self.seats = [Seat(*(ranks(event[zone]) for zone in ("hand", "face_up", "face_down"))) for event in dealt]
        is_short = len(dealt) * (rules["hand_size"] + 2 * rules["table_size"]) > self.stock.total()
        for seat in self.seats:
            assert len(seat.hand) == rules["hand_size"] - is_short > 0
            assert len(seat.face_up) == len(seat.face_down) == rules["table_size"]
            for card in seat.hand + seat.face_up + seat.face_down:
                self.from_stock(card)
        self.pile, self.gone, self.out, self.step, self.turns, self.is_decided = [], [], [], 1, 0, False

    def named(self, option):
        return ranks(self.rules[option].split("+"))

    def uses(self, option):
        """Whether a rule holds, asked only where that makes a difference."""
        if self.rules[option]:
            self.met.add(option)
        return self.rules[option]

    def from_stock(self, card):
        assert self.stock[card] > 0
        self.stock[card] -= 1
        return card

    def swap(self, number, row):
        seat = self.seats[number]
        if self.rules["swap_seen"]:
            seat.seen = Counter(seat.face_up) - Counter(row)
        seat.hand, seat.face_up = list((Counter(seat.hand + seat.face_up) - Counter(row)).elements()), row

    def is_normal(self, rank):
        return self.role.get(rank) in (None, "skip")

    def lowest_normal(self, cards):
        return min(filter(self.is_normal, cards), default=99)

    def starters(self):
        """The seats that may open."""
        numbers, starter = range(len(self.seats)), self.rules["starter"]
        if starter == "first":
            able = [number for number in numbers if any(map(self.is_normal, self.seats[number].hand))]
            return able[:1] if able and self.rules["opening"] == "lowest" else [0]
        lows = [self.lowest_normal(seat.hand if starter == "lowest" else seat.face_up) for seat in self.seats]
        tied = [number for number in numbers if lows[number] == min(lows)]
        return tied if self.rules["starter_tie"] == "lot" else tied[:1]

    @property
    def top(self):
        return next((card for card in reversed(self.pile) if self.role.get(card) != "glass"), 0)

    def fits(self, rank):
        role, top, under = self.role.get(rank), self.top, self.role.get(self.top)
        if role in ("wild", "attack", "glass") or not top or under == "wild":
            return True
        if role == "burn":
            return top <= RANK[self.rules["burn_up_to"]] and (under != "low" or self.uses("burn_on_low"))
        if role == "low" and self.uses("low_on_any"):
            return True
        if under == "low":
            return rank < top or (rank == top and not self.uses("low_strict"))
        return rank > top or (rank == top and self.uses("equal"))

    def lays(self, number):
        """Every legal (rank, count), and whether this is a forced opening."""
        seat = self.seats[number]
        zone = seat.hand or seat.face_up
        is_forced = not self.turns and self.rules["opening"] == "lowest" and any(map(self.is_normal, zone))
        legal = {self.lowest_normal(zone)} if is_forced else set(filter(self.fits, zone))
        if not self.pile and not self.rules["special_lead"]:
            legal = set(filter(self.is_normal, legal)) or legal
        if len(set(seat.hand)) == 1 and not self.stock.total() and self.rules["hand_with_face_up"]:
            zone = seat.hand + seat.face_up
        return {(rank, count + 1) for rank in legal for count in range(zone.count(rank))}, is_forced

    def choices(self, number):
        """What this seat may answer. A seat with nothing to lay is not asked."""
        moves, is_forced = self.lays(number)
        if moves and self.rules["voluntary_pickup"] and self.pile:
            moves.add(PICK_UP)
        if moves and self.rules["stock_try"] and self.stock.total() and not is_forced:
            moves.add(TRY_STOCK)
        return moves

    def turn(self, number, move, stock_cards):
        """Play one turn, in which `move` is None unless the seat had choices. Gives the next seat."""
        seat, self.turns = self.seats[number], self.turns + 1
        if move is None and (seat.hand or seat.face_up):
            move = TRY_STOCK if self.stock.total() and self.uses("stock_try") else PICK_UP
        if move == PICK_UP:
            if not seat.hand and self.uses("face_up_pickup"):
                self.pile.append(min(seat.face_up, key=self.cost))
                seat.face_up.remove(self.pile[-1])
            return self.after(self.take_pile(number))
        if move in (None, TRY_STOCK):
            rank, count = self.from_stock(next(stock_cards)) if move else seat.face_down.pop(0), 1
            if not self.fits(rank):
                self.pile.append(rank)
                return self.after(self.take_pile(number))
        else:
            (rank, count), had_hand = move, bool(seat.hand)
            for _ in range(count):
                assert seat.hand or not had_hand or self.uses("hand_with_face_up")
                (seat.hand or seat.face_up).remove(rank)
            seat.seen -= Counter({rank: count})
        self.pile += [rank] * count
        while len(seat.hand) < self.rules["hand_size"] and self.stock.total():
            seat.hand.append(self.from_stock(next(stock_cards)))
        if not len(seat):
            self.out.append(number)
            self.is_decided = len(self.out) == len(self.seats) - 1 or not self.uses("play_out")
        return None if self.is_decided else self.effect(number, rank, count)

    def cost(self, rank):
        return (FREE.index(self.role[rank]) if self.role.get(rank) in FREE else -1), rank

    def effect(self, number, rank, count):
        role = self.role.get(rank)
        if role != "attack" and self.makes_four(rank):
            return self.burn(number)
        if rank in self.named("reverse") or (role == "low" and self.uses("low_reverses")):
            self.step = -self.step
        following = self.after(number)
        if role == "attack":
            self.gone += [self.pile.pop() for _ in range(count)]
            self.take_pile(following)
            following = self.after(following) if self.uses("attack_skips") else following
        elif role == "burn":
            following = self.burn(number)
        elif role == "skip":
            for _ in range(count if count > 1 and self.uses("skip_each") else 1):
                following = self.after(following)
        return number if rank in self.named("again") and number not in self.out else following

    def makes_four(self, rank):
        if self.pile[-4:] == [rank] * 4:
            return self.uses("four_burns")
        solid = [card for card in self.pile if self.role.get(card) != "glass"]
        return solid[-4:] == [rank] * 4 and self.rules["four_burns"] and self.uses("four_through_glass")

    def burn(self, number):
        self.gone, self.pile = self.gone + self.pile, []
        return number if number not in self.out and self.uses("burn_again") else self.after(number)

    def take_pile(self, number):
        self.seats[number].hand += self.pile
        self.seats[number].seen.update(self.pile)
        self.pile = []
        return number

    def after(self, number):
        seats = ((number + self.step * distance) % len(self.seats) for distance in itertools.count(1))
        return next(each for each in seats if each not in self.out)

    def outcome(self):
        """The length, the scores, the winners and the losers."""
        scores = [len(seat) for seat in self.seats]
        if self.is_decided:
            return self.turns, scores, self.out[:1], [seat for seat, score in enumerate(scores) if score == max(scores)]
        holders = [seat for seat, score in enumerate(scores) if score]
        return (None, None, self.out[:1], holders) if self.rules["play_out"] else (None, None, [], [])
