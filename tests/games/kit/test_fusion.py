"""The rewriting of a game's methods keeps their meaning, and allocates no list where a set will do."""

import ast
import itertools

import pytest

from simulator.games.kit.engine import MOVES
from simulator.strategies.syntax import tree_of
from simulator.strategies.translation.runtime import RUNTIME
from tests.games.kit.playing import Plain, write_game

HELPERS = """
LOW = (1, 2, 3)
def deal(self):
    self.deal_out(self.hand, 6)
def red(self, seat):
    return [card for card in self.hand[seat] if card.suit in (HEARTS, DIAMONDS)]
@property
def is_empty(self):
    return not self.pile
def worth(self, card, factor=2):
    return factor * card.suit
def apply(self, seat, move):
    self.move(self.hand[seat].top, self.hand[seat], self.pile)
def moves(self, seat):
    hand = self.hand[seat]
"""

FUSED = [
    "return [card for card in hand if card.rank > 9] or [PASS]",
    "return hand.of_suit(0) + hand.of_rank(2) or hand",
    "return [PASS] if self.is_empty else [*hand.of_suit(1), hand.top]",
    "return self.red(seat) or [PASS]",
    "high = [c for c in hand if c.rank > 9]; low = [c for c in hand if c.rank in self.LOW]; return high or low or hand",
    "some = self.red(seat)\nif not some or hand.top in some: return hand\nreturn [c for c in some if c.suit] or some",
    "out = []\nfor c in hand:\n    if c.suit: out.append(c)\nout += [PASS]; out.extend(self.pile); return out",
    "return sorted([a for a in hand for b in hand if a < b])",
    "return [max(hand, key=self.worth)]",
]
# A set would give other moves than these lists do.
NOT_FUSED = [
    "some = [c for c in hand] + [PASS]; return some if len(some) > 5 else [PASS]",
    "some = [hand.top, hand[0]]; return [some[0]] if self.is_empty else some",
    "some = [hand[0]]; alias = some; alias.append(PASS); return some",
    "some = [hand[0]]; alias = some; some.append(PASS); return alias",
    "some = [hand[0]]; both = some or [hand.top]; some += [PASS]; return both",
    "some = [c for c in hand]; some.pop(); return some",
    "some = [hand.top, hand.top]; return some if sum(1 for c in some) == 2 else [PASS]",
    "ranks = [c.rank for c in hand]; return [c for r in ranks for c in hand.of_rank(r)]",
]


@pytest.mark.parametrize("code", FUSED + NOT_FUSED)
def test_rewritten_moves_are_the_same(code):
    game = Plain(write_game(HELPERS + "".join(f"    {line}\n" for line in code.splitlines())))
    functions = game.game.methods.rewritten[MOVES].own_functions
    for function in functions:
        function.__globals__.update(RUNTIME)
    for _ in itertools.islice(game.at_random(), 9):
        assert list(functions[0](game.table, game.seat)) == game.moves() == sorted(set(game.table.moves(game.seat)))
    nodes = [node for function in functions for node in ast.walk(tree_of(function.__code__))]
    assert any(isinstance(node, ast.List | ast.ListComp) for node in nodes) == (code in NOT_FUSED)
