"""A row for each game of a chunk, as the engine leaves them."""

from dataclasses import dataclass

import numpy as np

# The columns of `outcomes`. Winners and losers are sets of seats. An unfinished game has a length of 0,
# and neither winners nor losers unless its rules give them, as playing out does.
LENGTH, WINNERS, LOSERS = 0, 1, 2


@dataclass(frozen=True)
class Rows:
    seated: np.ndarray  # by game and seat: the entrant
    scores: np.ndarray  # by game and seat
    outcomes: np.ndarray

    @classmethod
    def blank(cls, games: int, players: int) -> "Rows":
        shape = games, players
        return cls(np.empty(shape, np.int8), np.empty(shape, np.int32), np.empty((games, 3), np.int64))

    def __len__(self) -> int:
        return len(self.outcomes)
