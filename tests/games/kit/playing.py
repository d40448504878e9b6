"""Loading small games, and playing them in plain Python, so that nothing needs compiling."""

import random
import textwrap

from simulator.games import find_game
from simulator.games.game import new_state
from simulator.games.table_config import read_config
from simulator.kernel.match import OVER, start_streams
from tests.helpers import ROOT, write

EXAMPLES = ROOT / "examples" / "games"

_USUAL = {
    "deal": "def deal(self):\n    self.deal_out(self.hand, 3)",
    "moves": "def moves(self, seat):\n    return self.hand[seat]",
    "apply": (
        "def apply(self, seat, move):\n    self.move(move, self.hand[seat], self.pile)\n"
        "    if not self.hand[seat]:\n        self.finish([len(cards) for cards in self.hand])"
    ),
}


def write_game(body="", before="", name="game.py"):
    """Write a game whose class starts with this body, and has the usual zones and methods unless that gives them."""
    body = textwrap.dedent(body).strip("\n")
    parts = ['hand = Zone(per_seat=True, seen_by="owner")\npile = Zone(seen_by="all", ordered=True)', body]
    parts += [text for method, text in _USUAL.items() if f"def {method}(" not in body]
    members = textwrap.indent("\n".join(parts), "    ")
    return write(
        name, f"from simulator.games.kit import *\n{textwrap.dedent(before)}\nclass Trial(CardGame):\n{members}\n"
    )


class Plain:
    """One deal of a game in a file, whose engine runs as plain Python."""

    def __init__(self, file, players=3, decks=None, rules=None, deal=1):
        self.game = find_game(file)
        self.config = read_config(self.game, players, decks, rules, None)
        self.steps, self.state = self.game.steps, new_state(self.game, self.config)
        self.table = self.game.table_of(self.state)
        start_streams(self.state.match, deal)
        self.steps.reset(self.state)
        self.advance()

    def advance(self):
        self.state.match.decision = self.steps.advance(self.state)

    @property
    def is_over(self):
        return self.state.match.decision == OVER

    @property
    def seat(self):
        return self.state.match.seat

    @property
    def scores(self):
        return [seat.score for seat in self.state.match.seats[: self.config.players]]

    def view(self, seat, state=None):
        return self.steps.onlook(state or self.state, seat)

    def moves(self):
        return list(self.steps.decisions[0].look(self.state).moves)

    def apply(self, move):
        assert move in self.moves()
        self.steps.decisions[0].apply(self.state, move)
        self.advance()

    def at_random(self, seed=0):
        """Play to the end, and yield each move just before it is made."""
        chance = random.Random(seed)
        while not self.is_over:
            yield (move := chance.choice(self.moves()))
            self.apply(move)
