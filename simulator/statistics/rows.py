"""A row for each game of a chunk, as the engine leaves them."""

from dataclasses import dataclass

import numpy as np

# The columns of `outcomes`. Winners and losers are bit sets of seats. An unfinished game has a length of 0,
# and neither winners nor losers unless its rules give them, as playing out does.
LENGTH, WINNERS, LOSERS = 0, 1, 2

# The last column of `details`: the order of going out, from 1, or 0. The game's counters come before it.
PLACE = 12


@dataclass(frozen=True)
class Rows:
    """The results of some games, in arrays whose first axis is the game."""

    seated: np.ndarray  # by game and seat: the entrant
    scores: np.ndarray  # by game and seat
    outcomes: np.ndarray
    details: np.ndarray  # by game and seat; empty unless details were asked for

    @classmethod
    def blank(cls, games: int, players: int, with_details: bool = False) -> "Rows":
        """Return unset rows for an engine to fill."""
        shape = games, players
        details = np.empty((games * with_details, players, PLACE + 1), np.int32)
        return cls(np.empty(shape, np.int8), np.empty(shape, np.int32), np.empty((games, 3), np.int64), details)

    def __len__(self) -> int:
        return len(self.outcomes)
