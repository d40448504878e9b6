"""A second reading of the rules, on plain lists, checks every turn of the compiled engine under any house rules."""

import itertools

from hypothesis import given, settings

import simulator
from simulator.games.shiesta.ranks import find_rank
from tests.games.setups import lineups


class Referee:
    def __init__(self, rules, holdings):
        self.rules, self.holdings = rules, holdings
        self.role = {find_rank(rules[role]): role for role in ("wild", "attack", "burn", "glass", "low", "skip")}
        self.pile, self.step, self.out = [], 1, []

    def is_normal(self, rank):
        return self.role.get(rank) in (None, "skip")

    def fits(self, rank):
        top = next((card for card in reversed(self.pile) if self.role.get(card) != "glass"), None)
        on_low = self.role.get(top) == "low"
        if self.role.get(rank) == "burn":
            return not on_low or self.rules["burn_on_low"]
        if self.role.get(rank) in ("wild", "attack", "glass") or top is None or self.role.get(top) == "wild":
            return True
        return rank <= top if on_low else rank > top or (rank == top and self.rules["equal"])

    def after(self, seat):
        seats = ((seat + self.step * distance) % len(self.holdings) for distance in itertools.count(1))
        return next(each for each in seats if each not in self.out)

    def opening(self):
        lows = [(min(filter(self.is_normal, hand), default=0), seat) for seat, (hand, _, _) in enumerate(self.holdings)]
        lows = [low for low in lows if low[0]] or [(0, 0)]
        return min(lows) if self.rules["starter"] == "lowest" else lows[0]

    def take_pile(self, seat):
        self.holdings[seat][0].extend(self.pile)
        self.pile = []

    def turn(self, seat, moves, forced):
        """Check one turn. Gives the next seat, or None at the end of the game."""
        hand, face_up, face_down = self.holdings[seat]
        zone, cards = hand or face_up, [find_rank(card) for card in moves[0]["cards"]]
        assert moves[0]["seat"] == seat + 1
        legal = {forced} if forced else set(filter(self.fits, zone))
        if not self.pile and not self.rules["special_lead"]:
            legal = set(filter(self.is_normal, legal)) or legal
        if not zone:
            assert cards == [face_down.pop(0)]
            stands = self.fits(cards[0])
        elif stands := bool(cards):
            assert cards[0] in legal
            for card in cards:
                zone.remove(card)
        else:
            assert not legal or (self.rules["voluntary_pickup"] and self.pile)
        self.pile += cards
        if not stands:
            self.take_pile(seat)
            return self.after(seat)
        drawn = [find_rank(move["cards"][0]) for move in moves if move["event"] == "drew"]
        assert len(drawn) == min(self.stock, max(0, self.rules["hand_size"] - len(hand)))
        self.stock -= len(drawn)
        hand += drawn
        if not any(self.holdings[seat]):
            self.out.append(seat)
            if not self.rules["play_out"] or len(self.out) == len(self.holdings) - 1:
                return None
        return self.effect(seat, cards)

    def effect(self, seat, cards):
        role = self.role.get(cards[0])
        if role == "attack":
            del self.pile[-len(cards) :]
            victim = self.after(seat)
            self.take_pile(victim)
            return self.after(victim) if self.rules["attack_skips"] else victim
        if role == "burn" or (self.rules["four_burns"] and self.pile[-4:] == cards[:1] * 4):
            self.pile = []
            return seat if self.rules["burn_again"] and seat not in self.out else self.after(seat)
        if role == "low" and self.rules["low_reverses"]:
            self.step = -self.step
        return self.after(self.after(seat) if role == "skip" else seat)


@settings(max_examples=150)
@given(lineup=lineups("shiesta"))
def test_every_turn_follows_the_rules(lineup):
    table, specs = lineup.conditions, [each.as_typed for each in lineup.entrants]
    game = simulator.replay(
        "shiesta", specs, decks=table.decks, rules=table.rules, seed=lineup.seed, quiet=True
    ).document
    turns = [list(moves) for _, moves in itertools.groupby(game["moves"], lambda move: move["turn"])]
    after_swap = {move["seat"]: move for move in turns[0]}
    holdings = [
        [list(map(find_rank, move[zone])) for zone in ("hand", "face_up", "face_down")] for move in after_swap.values()
    ]
    referee = Referee(table.rules, holdings)
    referee.stock = 52 * table.decks - sum(len(zone) for zones in holdings for zone in zones)
    forced, seat = referee.opening()
    for moves in turns[1:]:
        seat, forced = referee.turn(seat, moves, forced), 0
    if seat is None:
        assert (game["length"], game["winners"]) == (len(turns) - 1, [referee.out[0] + 1])
        assert game["scores"] == [sum(map(len, zones)) for zones in holdings]
    else:
        assert (game["length"], len(turns) - 1) == (None, table.rules["max_turns"])
