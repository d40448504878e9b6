"""Abroasta's cards as a page draws them."""

from collections.abc import Iterator

from simulator.games.abroasta.narration import cards_in
from simulator.games.abroasta.ranks import MOVE_NAMES
from simulator.games.abroasta.state import REACH, State, top_of
from simulator.inputs.text import counted
from simulator.kernel.bits import has
from simulator.kernel.shown_zones import ShownZone

_SUITS = "♠♦♥♣"


def shown_zones(state: State, viewer: int) -> Iterator[ShownZone]:
    """Yield each pile with its top card, the free starter places, and each seat's hand and total."""
    centre, progress, is_race = state.centre, state.progress, state.progress.phase == REACH
    for pile in range(state.match.players):
        is_open = pile < centre.piles
        size = counted(centre.pile_size[pile], "card") if is_open or not is_race else "not open"
        taken = "" if is_race or has(progress.free_piles, pile) else ", taken"
        top = (MOVE_NAMES[top_of(state, pile)],) if is_open else ()
        yield ShownZone(f"pile {pile + 1}", cards=top, note=size + taken)
    if is_race and any(centre.free_places):
        yield ShownZone("free places", note="".join(map(str.__mul__, _SUITS, centre.free_places)))
    for seat, player in enumerate(state.players[: state.match.players]):
        hand = tuple(cards_in(player))
        yield ShownZone("hand", seat, *((hand, ()) if seat == viewer else ((), hand)))
        yield ShownZone("total", seat, note=str(state.match.seats[seat].score))
