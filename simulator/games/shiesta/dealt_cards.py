"""What `--keep-deals` stores of a deal: each seat's count of each rank in its three zones, before any swap."""

from numpy import ndarray

from simulator.games.shiesta.deal import deal
from simulator.games.shiesta.ranks import NAMES, RANKS
from simulator.games.shiesta.state import State
from simulator.jit.compiling import compiled
from simulator.kernel.bags import copies
from simulator.kernel.bits import index

DEALT_CARDS = tuple(f"{zone}_{NAMES[rank]}" for zone in ("hand", "face_up", "face_down") for rank in RANKS)
_LOWEST, _RANKS = int(RANKS[0]), len(RANKS)


@compiled
def count_dealt(state: State, counts: ndarray) -> None:
    """Deal, and count each seat's cards in the order of DEALT_CARDS."""
    deal(state)
    for seat in range(len(counts)):
        player = state.players[index(seat)]
        for column in range(_RANKS):
            counts[seat, column] = copies(player.hand, _LOWEST + column)
            counts[seat, _RANKS + column] = copies(player.row, _LOWEST + column)
        for place in range(player.face_down_size):
            counts[seat, 2 * _RANKS + player.face_down[index(place)] - _LOWEST] += 1
