"""Shiesta's cards as a page draws them."""

from collections import Counter
from collections.abc import Iterable, Iterator

from simulator.games.shiesta.narration import UNKNOWN, cards_in, ranks_of
from simulator.games.shiesta.position_text import known_zones
from simulator.games.shiesta.ranks import names_of
from simulator.games.shiesta.state import CLOCKWISE, State
from simulator.inputs.text import counted
from simulator.kernel.bags import size_of
from simulator.kernel.shown_zones import ShownZone

_ZONES = "hand", "face up", "face down"


def shown_zones(state: State, viewer: int) -> Iterator[ShownZone]:
    """Yield the middle of the table, and then each seat's cards."""
    centre = state.centre
    yield ShownZone("stock", hidden=("?",) * bool(centre.stock_size), note=counted(centre.stock_size, "card"))
    yield ShownZone("pile", cards=tuple(cards_in(centre.pile)), by_arrival=True)
    yield ShownZone("burnt", note=counted(size_of(centre.gone), "card"))
    if state.match.players > 2:
        yield ShownZone("seat order", note="1→2→3" if centre.direction == CLOCKWISE else "3→2→1")
    for seat in range(state.match.players):
        if place := state.match.seats[seat].place:
            yield ShownZone("went out", seat, note="first" if place == 1 else f"in place {place}")
            continue
        for name, ranks, as_known in zip(
            _ZONES, _true_zones(state, seat), known_zones(state, viewer, seat), strict=True
        ):
            known = [rank for rank in as_known if rank != UNKNOWN]
            hidden = (Counter(ranks) - Counter(known)).elements() if known else ranks
            yield ShownZone(name, seat, tuple(names_of(known)), tuple(names_of(hidden)))


def _true_zones(state: State, seat: int) -> list[Iterable[int]]:
    """Return a seat's hand and its two rows. In the midst of its swap they are as dealt."""
    player, swap = state.players[seat], state.swap
    hand, row = player.hand, player.face_up if state.centre.turn else player.row
    if swap.places_left and seat == state.match.seat:
        hand, row = swap.dealt_hand, swap.dealt_row
    return [ranks_of(hand), ranks_of(row), player.face_down[: player.face_down_size][::-1]]
