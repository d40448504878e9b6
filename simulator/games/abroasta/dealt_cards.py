"""What `--keep-deals` stores of a deal: each seat's hand in the first round, with a suit only where it matters."""

import numpy as np
from numpy import ndarray

from simulator.games.abroasta.cards import clear_centre, deal
from simulator.games.abroasta.ranks import ACE, FOUR, KING, MOVE_NAMES, SUIT_LETTERS
from simulator.games.abroasta.state import CLUB_FOUR, FIRST_ACE, State
from simulator.jit.compiling import compiled
from simulator.kernel.bits import index

_NAMES = (
    {FIRST_ACE + suit: f"A{letter}" for suit, letter in enumerate(SUIT_LETTERS)}
    | {rank: MOVE_NAMES[rank] for rank in range(ACE + 1, KING + 1)}
    | {CLUB_FOUR: "4C"}
)
DEALT_CARDS = tuple(f"hand_{name}" for name in _NAMES.values())
_CARD_TYPES = np.array(list(_NAMES))


@compiled
def count_dealt(state: State, counts: ndarray) -> None:
    """Deal the first round, and count each seat's cards in the order of DEALT_CARDS."""
    state.centre.round = 1
    clear_centre(state.centre, len(counts))
    deal(state)
    for seat in range(len(counts)):
        held = state.players[index(seat)].count
        for column, card in enumerate(_CARD_TYPES):
            counts[seat, column] = held[index(card)] - (card == FOUR) * held[CLUB_FOUR]  # which its rank counts too
