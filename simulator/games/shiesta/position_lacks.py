"""What the hands of a typed position have shown that they lack: the option `--lacks`, read and written."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from simulator.errors import BadInput, quoted
from simulator.games.shiesta.determinization import never_in_pile
from simulator.games.shiesta.engine import onlook
from simulator.games.shiesta.inference import MOST_RULED_OUT, ranks_ruled_out, unseen_in_hand
from simulator.games.shiesta.narration import UNKNOWN, ranks_of, read_cards, write_cards
from simulator.games.shiesta.ranks import RANKS
from simulator.games.shiesta.state import SETS_OF_RANKS, Player, State
from simulator.inputs.text import counted
from simulator.kernel.bags import copies, copy_bag, new_bag, take_all

_ME = "me"
_PART = re.compile(rf"(?P<who>{_ME}|[0-9]{{1,3}})\s*(\?(?P<cards>[0-9]{{1,3}}))?\s*:(?P<ranks>.*)", re.I | re.S)


def read_lacks(state: State, seats: Sequence[int], text: object) -> None:
    """Rule out the ranks that a text such as "1: 9 J; 2 ?3: K" names. `seats` are in turn, from the one advised."""
    parts = [part.strip() for part in str(text).split(";") if part.strip()]
    for part in parts:
        if not (found := _PART.fullmatch(part)) or not (ranks := read_cards(found["ranks"])) or UNKNOWN in ranks:
            raise BadInput(f"{quoted(part)} must be the number of an --other, a colon and ranks, as in '1: 9 J Q'.")
        is_mine = found["who"].lower() == _ME
        if not is_mine and not 1 <= int(found["who"]) < len(seats):
            raise BadInput(f"There is no --other number {found['who']}. They count from 1, and you are {_ME}.")
        player = state.players[seats[0 if is_mine else int(found["who"])]]
        unseen = unseen_in_hand(player)
        if (cards := int(found["cards"] or unseen)) > unseen:
            raise BadInput(f"{quoted(part)} is about more than the {counted(unseen, 'unseen card')} of that hand.")
        for rank in ranks:
            player.ruled_out.count[rank] = max(copies(player.ruled_out, rank), min(cards, MOST_RULED_OUT))
    if not _holds_what_is_left(state.players[seats[0]]):
        raise BadInput("Your own hand has cards that it is said to lack. Name those that were seen in --seen.")
    if parts and not _can_be_dealt(state, seats):
        raise BadInput("The cards that are not named are too few to fill the hands without these ranks.")


def _can_be_dealt(state: State, seats: Sequence[int]) -> bool:
    """Return whether each set of ranks has as many unseen cards as must be of those ranks (Hall's condition)."""
    view, places = onlook(state, seats[0]), Counter({never_in_pile(state): state.centre.unknown_in_pile})
    for player in map(state.players.__getitem__, seats[1:]):
        places.update(ranks_ruled_out(player.ruled_out, place) for place in range(unseen_in_hand(player)))
    sets = np.arange(SETS_OF_RANKS) << RANKS.start
    supply = sum((sets >> rank & 1) * view.unseen(rank) for rank in RANKS)
    demand = sum((state.rules.ranks & ~excluded & ~sets == 0) * count for excluded, count in places.items())
    return bool(np.all(demand <= supply))


def _holds_what_is_left(player: Player) -> bool:
    """Return whether a hand's unseen cards can be put in an order that agrees with what is ruled out."""
    unseen = new_bag()
    copy_bag(unseen, player.hand)
    take_all(unseen, player.seen)
    earliest = sorted(copies(player.ruled_out, rank) for rank in ranks_of(unseen))
    return all(place >= first for place, first in enumerate(earliest))


def write_lacks(state: State, seats: Sequence[int]) -> str:
    """Return the text from which `read_lacks` rules out what this state does."""
    parts = []
    for place, seat in enumerate(seats):
        ruled_out = state.players[seat].ruled_out
        for cards in sorted(set(ruled_out.count) - {0}, reverse=True):
            ranks = write_cards(rank for rank in RANKS if copies(ruled_out, rank) == cards)
            parts.append(f"{place or _ME} ?{cards}: {ranks}")
    return "; ".join(parts)
