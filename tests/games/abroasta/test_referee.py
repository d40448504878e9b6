"""A second reading of Abroasta's rules, on plain lists, follows the compiled engine through games of random moves."""

import random
import re
from collections import Counter

import pytest

import simulator
from simulator.games.abroasta import LARGEST, OPEN, SMALLEST, WAIT, Reach

SUITS = "SDHC"
DECK = [f"A{suit}" for suit in SUITS] + [*"2356789", "10", *"JQK"] * 4 + ["4", "4", "4", "4C"]
RANK = {f"A{suit}": 1 for suit in SUITS} | dict(zip([*"23456789", "10", *"JQK"], range(2, 14), strict=True)) | {"4C": 4}


class Referee:
    """It is told the deal, and whose hand lands when. All else it works out."""

    def __init__(self, state, reactions, chance):
        self.state, self.reactions, self.chance = state, reactions, chance
        self.rules, self.seats = state.config.rules, range(state.players)
        self.events, self.totals, self.rounds, self.met = list(state.events), [0] * state.players, 0, set()

    def expect(self, kind, seat):
        event = self.events.pop(0)
        assert (event["event"], event["seat"], event["round"]) == (kind, seat, self.rounds)
        self.met.add(kind)
        return event

    def asked(self, decision, seats):
        assert (self.events, self.state.decision) == ([], decision)
        assert self.state.seat in seats
        return self.state.seat

    def landing(self, started):
        """Whose hand lands next. Time runs forward, and no action is quicker than its floor."""
        seat, now = self.events[0]["seat"], self.events[0]["seconds"]
        assert now >= max(self.clock, started.pop(seat) + self.reactions[seat] * self.rules["reaction_floor"]) - 1e-5
        self.clock = now
        return seat

    def play(self):
        while max(self.totals) < self.rules["target"]:
            self.rounds += 1
            self.deal()
            for seat, cards in sorted(self.slap(self.race()).items()):
                self.totals[seat] += cards + self.rules["penalty"] * self.hands[seat].count("4C")
                assert self.expect("scored", seat)["text"].endswith(f"total {self.totals[seat]}")
        state, totals = self.state, self.totals
        assert (self.events, state.is_over, state.length, state.scores) == ([], True, self.rounds, totals)
        for seats, end in ((state.winners, min), (state.losers, max)):
            assert seats == [seat for seat in self.seats if totals[seat] == end(totals)]

    def deal(self):
        self.hands = [list(self.expect("dealt", seat)["hand"]) for seat in self.seats]
        deck, players = DECK * self.state.config.decks, len(self.seats)
        dealt = len(deck) - (len(deck) % players if self.rules["leftover"] == "aside" else 0)
        sizes = Counter((self.rounds - 1 + card) % players for card in range(dealt))
        assert [len(hand) for hand in self.hands] == [sizes[seat] for seat in self.seats]
        assert Counter(card for hand in self.hands for card in hand) <= Counter(deck)
        self.places, self.piles = [SUITS[seat % 4] for seat in self.seats], []

    def fitting(self, rank):
        return [pile for pile in self.piles if RANK[pile[-1]] % 13 + 1 == rank]

    def cards_by_move(self, seat):
        """Each legal move, with the card that it would lay."""
        moves = {}
        for card in sorted(self.hands[seat], key=lambda card: SUITS.find(card[-1]) if card[0] == "A" else card != "4C"):
            if card[0] == "A" and card[1] in self.places:
                moves.setdefault(OPEN, card)
            elif self.fitting(RANK[card]):
                moves.setdefault(RANK[card], card)
        return moves

    def race(self):
        """Gives the finisher, if there is one."""
        reaches, started, self.clock = {}, {}, 0

        def ask(seats, may_wait):
            seat = self.asked("reach", seats)
            moves = [Reach(move, pile) for move in sorted(self.cards_by_move(seat)) for pile in (SMALLEST, LARGEST)]
            moves += [WAIT] * may_wait
            if self.chance.random() < 0.2:
                assert set(self.state.legal_moves()) == set(moves)
            self.events = list(self.state.apply(move := self.chance.choice(moves)))
            self.expect("waited" if move == WAIT else "reached", seat)
            if move != WAIT:
                reaches[seat], started[seat] = move, self.clock
            return seat

        while True:
            able = {seat for seat in self.seats if seat not in reaches and self.cards_by_move(seat)}
            to_ask = set(able)
            while to_ask:
                to_ask.remove(ask(to_ask, True))
            if not reaches and not able:
                assert self.rules["leftover"] == "aside"
                self.expect("blocked", None)
                return None
            if not reaches:
                ask({self.expect("was_forced", self.events[0]["seat"])["seat"]} & able, False)
            seat = self.landing(started)
            self.land(seat, reaches.pop(seat))
            if not self.hands[seat]:
                return self.expect("finished", seat)["seat"]

    def land(self, seat, reach):
        card = self.cards_by_move(seat).get(reach.move)
        event = self.expect("laid" if card else "missed", seat)
        if card:
            self.hands[seat].remove(card)
            if reach.move == OPEN:
                self.places.remove(card[1])
                self.piles.append([])
            fitting = self.piles[-1:] if reach.move == OPEN else self.fitting(reach.move)
            pile, size = self.piles[pile_in(event)], (min if reach.pile == SMALLEST else max)(map(len, fitting))
            assert (event["cards"], len(pile)) == ([card], size)
            pile.append(card)
        assert sorted(event["hand"]) == sorted(self.hands[seat])

    def slap(self, finisher):
        """Gives the cards that each seat takes."""
        free = dict(enumerate([*map(len, self.piles), *[1] * len(self.places)]))
        taken, aims, started, self.clock = {}, {}, {}, 0

        def aim(seats):
            seat, view = self.asked("slap", seats), self.state.view
            assert sorted(map(view.looks, range(view.piles))) == sorted(free.values())
            self.events = list(self.state.apply(choice := self.chance.randrange(view.piles)))
            aims[seat], started[seat] = pile_in(self.expect("aimed", seat)), self.clock
            assert free[aims[seat]] == view.looks(choice)

        if finisher is not None:
            aim({finisher})
            taken[finisher] = free.pop(aims.pop(finisher))
            self.expect("took", finisher)
        while free:
            while idle := set(self.seats) - aims.keys() - taken.keys():
                aim(idle)
            seat = self.landing(started)
            pile = aims.pop(seat)
            self.expect("took" if pile in free else "too_late", seat)
            if pile in free:
                taken[seat] = free.pop(pile)
        return taken


def pile_in(event):
    return int(re.search(r"pile (\d+)", event["text"])[1]) - 1


@pytest.mark.slow
def test_every_round_follows_the_rules():
    met = set()
    for seed in range(30):
        chance = random.Random(seed)
        reactions = [chance.choice([0.2, 0.6, 2]) for _ in range(chance.randint(2, 9))]
        rules = {
            "target": chance.randint(1, 40),
            "penalty": chance.randint(0, 20),
            "leftover": chance.choice(["deal", "aside"]),
            "reaction_floor": chance.choice([0, 0.5, 0.99]),
        }
        specs = [f"random:reaction={reaction}" for reaction in reactions]
        state = simulator.new_game("abroasta", specs, decks=chance.choice([None, None, 3]), rules=rules, seed=seed)
        referee = Referee(state, reactions, chance)
        referee.play()
        met |= referee.met
    assert met >= {"waited", "was_forced", "missed", "finished", "blocked", "too_late"}
